# A program can supply the code of the files that it loads.
path = File.join(ENV.fetch("SCRATCH"), "feature.rb")
File.write(path, "p :from_disk")
RubyVM::InstructionSequence.define_singleton_method(:load_iseq) { |file| $answer&.call(file) }
load path
$answer = ->(file) { RubyVM::InstructionSequence.compile("p [:rewritten, File.basename(__FILE__)]", file, file) }
p require(path), require(path), $LOADED_FEATURES.last.equal?(-$LOADED_FEATURES.last.dup)
$answer = ->(_) { :neither }
load path
