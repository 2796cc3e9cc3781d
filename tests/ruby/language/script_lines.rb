lines = ->(callable) { RubyVM::InstructionSequence.of(callable).script_lines }
p RubyVM.keep_script_lines, lines.(eval("proc { }"))

p(RubyVM.keep_script_lines = 1, RubyVM.keep_script_lines)
source = +"def kept\r\n  proc { 'é' }\nend"
eval(source)
source.clear
p lines.(method(:kept)), lines.(kept), lines.(kept).map(&:encoding).uniq
p RubyVM::InstructionSequence.compile("1\n2\n").script_lines

RubyVM.keep_script_lines = false
p lines.(kept).size, lines.(eval("proc { }"))
