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

class Legacy
  def _dump_data = content(self)
  def _load_data(number) = store(self, number)
end

p dump = Marshal.dump(store(Modern.new, 9))
copy = Marshal.load(dump)
p copy.class, content(copy)
