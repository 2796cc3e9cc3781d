# Compiled code notices what changes under it, even while it is running.
$VERBOSE = nil
RATE = 2

class Meter
  def unit = 1
  def cost = unit * RATE
end

def run(meter) = Array.new(12) { |turn| yield meter if turn == 9; meter.cost }.last(4)

p run(Meter.new) {}
p run(Meter.new) { Meter.const_set(:RATE, 7) }
p run(Meter.new) { Meter.class_eval { def unit = 0.5 } }
p run(Meter.new) { Meter.prepend(Module.new { def unit = super * 4 }) }
p run(Meter.new) { |meter| meter.define_singleton_method(:unit) { 100 } }

def peek(name)
  secret = 10
  found = send(name)
  found.local_variable_set(:secret, 20) if Binding === found
  secret + 1
end
10.times { peek(:itself) }
p peek(:binding)

def meddle(turn, &block) = (block.binding.local_variable_set(:x, 2**70) if turn == 9)
def victim(turn)
  x = 1.5
  meddle(turn) {}
  x + 1
end
p Array.new(11) { victim(it) }.last(3)

def last_match(text) = (text =~ /(\d+)/; $1)
p Array.new(10) { last_match(it < 8 ? "a#{it}" : "none") }

def add(a, b) = a + b
10.times { add(it, 1) }
class Integer
  def +(other) = 42
end
p add(1, 2), 3.times.to_a
