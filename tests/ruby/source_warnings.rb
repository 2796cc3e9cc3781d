# test: once
# The project's own Ruby, tests apart, compiles without a warning under -w.

$stderr = $stdout
$VERBOSE = true
Dir.chdir("#{__dir__}/../..")
%w[bench builtins examples src].each do |folder|
  sources = Dir["#{folder}/**/*.rb"]
  sources.each { RubyVM::InstructionSequence.compile_file(it) }
  puts "#{folder} #{sources.empty? ? "has no Ruby" : "checked"}"
end
