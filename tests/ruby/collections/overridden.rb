# Core methods do not notice what a program does to the methods that they have no reason to call.
class Array
  %i[each map map! any? all? each_index initialize].each { |name| define_method(name) { |*| raise name.to_s } }
end

p [1].zip([2]), (1..2).zip([2]), (1..2).zip(3..3), [1].product([2]), (1..2).chain(3..4).to_a, (1..2).cycle(2).to_a
p({ a: 1 }.merge({ a: 2 }) { 3 }, { a: 1 }.fetch_values(:a), Set[1].merge([2]), Struct.new(:a).new(1).each_pair.to_a)
[1, 2].combination(1) { p it }.permutation { p it }

pairs = Class.new do
  include Enumerable

  def each = yield(1, 2)
  def select = raise("select")
  def find = raise("find")
end
p pairs.new.find_all(&->(a, b) { a < b }), pairs.new.detect(&->(a, b) { a < b })

inner = proc { 1 }
def inner.call = raise("call")
p (inner >> :succ.to_proc).call
