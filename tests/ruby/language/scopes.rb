# Flip-flops, `for`, `it` and eval reach the right scope.
def ranges = (1..8).select { |n| true if (n == 2)..(n == 4) }
p ranges, ranges

for a, (b, *c) in [[1, [2, 3]]] do last = a end
p [a, b, c, last]
p [[1, 2]].map { for n in it do; end; [it, n] }

scope = binding
scope.eval("fresh = 1")
scope.local_variable_set(:other, 2)
p scope.eval("[fresh, other, a]"), defined?(fresh)

class Parent
  def call(*args, **options) = [args, options, block_given?]
end
class Child < Parent
  def call(a, b = 2, *rest, z, k: 3, **more)
    a = :changed
    [1].map { super }
  end

  def forward(...) = eval("call(...)")
end
p Child.new.forward(1, 2, 3, 4, extra: 5) {}
p 3.times.map { |n| /#{n}/o }

# A singleton class sees the constants of its object only when it is written inside it.
class Keeper
  KEPT = 1
  class << self
    p KEPT
  end
end
class << Keeper
  p defined?(KEPT)
end
p Keeper.instance_eval("defined?(KEPT)")
