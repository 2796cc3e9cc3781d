# test: balas-only
# test: options --enable-gems
# test: gc-stress 5000
require "fiddle"

include Fiddle::Types
VALUE = UINTPTR_T

def call(name, types, result, *arguments)
  Fiddle::Function.new(Fiddle::Handle::DEFAULT[name], types, result, need_gvl: true).call(*arguments)
end

def ask(name, result, object) = call(name, [VALUE], result, Fiddle.dlwrap(object))
def object(name, subject) = Fiddle.dlunwrap(ask(name, VALUE, subject))

samples = [nil, false, 1, 2**70, 1.5, 1e300, :name, +"text", [], {}]
p samples.map { ask("rb_type", INT, it) }, samples.map { object("rb_class_of", it) }
%w[TEST NIL_P FIXNUM_P INTEGER_TYPE_P FLOAT_TYPE_P SYMBOL_P SPECIAL_CONST_P OBJ_FROZEN].each do |name|
  puts "#{name}: #{samples.select { ask("RB_#{name}", BOOL, it) }}"
end
p call("RB_TYPE_P", [VALUE, INT], BOOL, Fiddle.dlwrap(samples.last), 8)
p Fiddle.dlunwrap(call("RB_LONG2NUM", [LONG], VALUE, 2**62)), ask("RB_NUM2LONG", LONG, samples[2])

["short", "long" * 100].each do |text|
  start, length = ask("RSTRING_PTR", VOIDP, text), ask("RSTRING_LEN", LONG, text)
  p [start[0, length] == text, ask("RSTRING_END", VOIDP, text).to_i - start.to_i]
end

[[1, 2], Array(1..100)].each do |array|
  call("RARRAY_ASET", [VALUE, LONG, VALUE], VOID, Fiddle.dlwrap(array), 1, Fiddle.dlwrap(:new))
  second = call("RARRAY_AREF", [VALUE, LONG], VALUE, Fiddle.dlwrap(array), 1)
  stored = %w[RARRAY_CONST_PTR rb_array_const_ptr].map { ask(it, VOIDP, array)[8, 8].unpack1("Q") }
  p [%w[RARRAY_LEN rb_array_len].map { ask(it, LONG, array) }, [second, *stored].map { Fiddle.dlunwrap(it) }]
end

hash, pointer, wide = { a: 1 }, Fiddle::Pointer.new(1234), "a".encode("UTF-16LE")
p ask("RHASH_SIZE", SIZE_T, hash), object("RREGEXP_SRC", /a+/)
p ask("RTYPEDDATA_P", BOOL, pointer), ask("RTYPEDDATA_TYPE", VOIDP, pointer).ptr.to_s
p %w[DATA_PTR RTYPEDDATA_GET_DATA].map { ask(it, VOIDP, pointer).ptr.to_i }

encoding = call("rb_enc_from_index", [INT], VOIDP, ask("RB_ENCODING_GET", INT, wide))
p({ name: CONST_STRING, mbminlen: INT, mbmaxlen: INT, asciicompat: BOOL }.map { |name, type| call("rb_enc_#{name}", [VOIDP], type, encoding) })

%w[RSTRING_PTR RARRAY_LEN RHASH_SIZE RREGEXP_SRC DATA_PTR].each do |name|
  ask(name, LONG, 1)
rescue TypeError => error
  puts error.message
end
