require "marshal_compat"
require_relative "fixtures/show"

cell = store(Cell.new, 42)
show { Marshal.dump(cell) }
define_compat(Cell)
p dump = Marshal.dump([cell, cell])
first, second = Marshal.load(dump)
p first.class, content(first), first.equal?(second)

class Subcell < Cell; end
copy = Marshal.load(Marshal.dump(store(Subcell.new, 7)))
p copy.class, content(copy)
show { Marshal.load("\x04\bo:\tCell\x00") }
show { define_compat(Integer) }
