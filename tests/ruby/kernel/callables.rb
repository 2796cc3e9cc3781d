def full(a, b = 1, *c, d, e:, f: 2, **g, &h) = a
def add(a, b, c) = a + b + c

p method(:full).arity, method(:full).parameters, method(:full).inspect
p proc { |a, b = 1| }.then { [_1.arity, _1.parameters, _1.lambda?] }
p method(:add).curry[1][2][3], (method(:add).curry[1, 2] >> :to_s.to_proc).call(4)

# A core method written in Ruby passes for one written in C.
p [].method(:each).then { [_1.arity, _1.parameters, _1.source_location] }
p [].method(:length) == [].method(:length), Array.instance_method(:length) == Array.instance_method(:size)

class Ghost
  def respond_to_missing?(name, _) = name == :boo
  def method_missing(name, *rest) = [name, rest]
end
p Ghost.new.method(:boo).call(1), Kernel.instance_method(:class).bind_call(BasicObject.new)
