# What version 0.1.0 stored still loads. Never regenerate the data below.
Pair = Struct.new(:left, :right)
Point = Data.define(:x)

class Custom
  attr_reader :loaded

  def marshal_dump = [1]
  def marshal_load(parts) = @loaded = parts
end

stored, binary = DATA.read.split("\n\n").map { it.unpack1("m") }
*values, custom = Marshal.load(stored)
p values, values.grep(String).map(&:encoding), values.last.default, custom.loaded
# CRuby cannot read the bytecode binary.
p defined?(Balas) ? RubyVM::InstructionSequence.load_from_binary(binary).eval : 42
__END__
BAhbGWkGbCsLAAAAAAAAAAAAAAEAZggxLjVJIgfDqQY6BkVUIgb/SSIG6QY6
DWVuY29kaW5nIg9JU08tODg1OS0xOgZzewZJIgZrBjsAVFsHaQZpB1M6CVBh
aXIHOglsZWZ0aQY6CnJpZ2h0aQdTOgpQb2ludAY6BnhpCG86ClJhbmdlCDoJ
ZXhjbEY6CmJlZ2luaQY6CGVuZGkHVToNUmF0aW9uYWxbB2kHaQZVOgxDb21w
bGV4WwdpAGkISXU6CVRpbWUNIIARgEDiUQAKOg1uYW5vX251bWkCFQM6DW5h
bm9fZGVuaQY6DXN1Ym1pY3JvIgd4kDoLb2Zmc2V0aQIgHDoJem9uZTBJLwZh
AQY7AEZvOghTZXQGOgpAaGFzaH0GaQZURm86EVJ1bnRpbWVFcnJvcgc6CW1l
c2dJIgZ4BjsAVDoHYnQwYwtTdHJpbmdDOglIYXNofQBpClU6C0N1c3RvbVsG
aQY=

WUFSQgBCQUxBUwEECFsHWwtJIgo2ICogNwY6BkVUSSIPPGNvbXBpbGVkPgY7
AEZACGkGewY6GmZyb3plbl9zdHJpbmdfbGl0ZXJhbDA6Dzxjb21waWxlZD4w
