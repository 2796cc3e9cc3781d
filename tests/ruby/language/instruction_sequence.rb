# Compiled code runs, describes itself and survives a round trip through a String.
code = RubyVM::InstructionSequence.compile("def twice(n)\n  n * 2\nend\ntwice(21)", "twice.rb", nil, 5)
p code.eval, code.path, code.label
code.each_child { p _1.label, _1.first_lineno, _1.trace_points }
binary = code.to_binary("extra")
p RubyVM::InstructionSequence.load_from_binary(binary).eval, RubyVM::InstructionSequence.load_from_binary_extra_data(binary)
p RubyVM::InstructionSequence.of(method(:twice)).label, RubyVM::InstructionSequence.of(method(:puts))
p RubyVM::InstructionSequence.compile("'a'.frozen?", nil, nil, 1, frozen_string_literal: true).eval
