# The libraries that Balas supplies have every public method and constant of CRuby's.
# test: once
%w[coverage objspace ripper].each { require it }
[Coverage, ObjectSpace, ObjectSpace::InternalObjectWrapper, Ripper, Ripper::Lexer, Ripper::Filter].each do |library|
  p library, library.singleton_methods.sort, library.constants(false).sort, library.public_instance_methods(false).sort
end
p Coverage.state
