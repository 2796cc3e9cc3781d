# Ruby calling C through the ffi gem: with strings and with callbacks.
require "ffi"

module LibC
  extend FFI::Library
  ffi_lib FFI::Library::LIBC

  callback :comparison, %i[pointer pointer], :int
  callback :thread_body, [:pointer], :pointer

  attach_function :strlen, [:string], :size_t
  attach_function :strstr, %i[string string], :string
  attach_function :qsort, %i[pointer size_t size_t comparison], :void
  attach_function :pthread_create, %i[pointer pointer thread_body pointer], :int
  attach_function :pthread_join, %i[ulong pointer], :int, blocking: true
end

puts LibC.strlen("grüße"), LibC.strstr("a balas ruby", "balas")

numbers = FFI::MemoryPointer.new(:int, 4).write_array_of_int([30, 10, 40, 20])
LibC.qsort(numbers, 4, numbers.type_size) { |a, b| a.read_int <=> b.read_int }
p numbers.read_array_of_int(4)

# The gem runs a callback from a thread of C's own in a Ruby thread.
greet = proc { |name| puts "hello from #{name.read_string}" }
thread, name = FFI::MemoryPointer.new(:ulong), FFI::MemoryPointer.from_string("a C thread")
LibC.pthread_create(thread, nil, greet, name)
LibC.pthread_join(thread.read_ulong, nil)
