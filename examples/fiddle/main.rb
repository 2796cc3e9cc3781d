# Ruby calling C through Fiddle: with strings, with a callback, and into Balas's own C API.
require "fiddle"

include Fiddle::Types

def c_function(name, parameters, result, **) = Fiddle::Function.new(Fiddle::Handle::DEFAULT[name], parameters, result, **)

# C gets the String's own bytes, and may write to them.
puts c_function("strlen", [VOIDP], SIZE_T).call("grüße")
buffer = "\0" * 16
c_function("strcpy", [VOIDP, CONST_STRING], VOIDP).call(buffer, "from C")
puts buffer.unpack1("Z*")

compare = Fiddle::Closure::BlockCaller.new(INT, [VOIDP, VOIDP]) { |a, b| a[0] <=> b[0] }
letters = +"balas"
c_function("qsort", [VOIDP, SIZE_T, SIZE_T, VOIDP], VOID).call(letters, letters.bytesize, 1, compare)
puts letters

# The C API needs the global lock. A VALUE is turned into its object at once, so that the collector sees it.
VALUE = UINTPTR_T
def ruby_function(*) = c_function(*, need_gvl: true)

text = Fiddle.dlunwrap(ruby_function("rb_str_new", [VOIDP, LONG], VALUE).call("grüße", 7))
p text, text.encoding

utf8 = ruby_function("rb_enc_find", [CONST_STRING], VOIDP).call("UTF-8")
ruby_function("rb_enc_associate", [VALUE, VOIDP], VALUE).call(Fiddle.dlwrap(text), utf8)
p text.encoding, text.size
puts Fiddle.dlunwrap(ruby_function("rb_enc_str_new", [VOIDP, LONG, VOIDP], VALUE).call("größe", 7, utf8))
