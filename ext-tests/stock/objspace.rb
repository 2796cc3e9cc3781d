require "objspace"
require "json"
require "stringio"

p ObjectSpace.memsize_of(nil), ObjectSpace.memsize_of("x" * 5000) > 5000, ObjectSpace.memsize_of(Array.new(1000)) > 8000
p ObjectSpace.memsize_of(StringIO.new) > ObjectSpace.memsize_of(Object.new)
p ObjectSpace.memsize_of_all(String) < ObjectSpace.memsize_of_all
p JSON.parse(ObjectSpace.dump("a\n\"b\"".freeze)).slice("type", "frozen", "bytesize", "value", "encoding")
p JSON.parse(ObjectSpace.dump([1, 2])).slice("type", "length"), ObjectSpace.dump(:name), ObjectSpace.dump(nil)
