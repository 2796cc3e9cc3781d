# The edges of the paths that handle many elements, or a whole table, at once.
# test: gc-stress 2000

TOP = 2**62 - 1
random = Random.new(3)
[1, 15, 16, 17, 64, 65, 200].each do |count|
  numbers = Array.new(count) { random.rand(-TOP..TOP) }
  lists = [numbers, numbers.sort, [TOP] * count, [-TOP - 1] * count, numbers + [0.5], numbers + [2**70] + numbers, [1r] + numbers]
  p lists.map { |list| [list.min, list.max, list.min(3), list.max(20), list.sum, list.grep_v(Float).sum(1/3r), list.inject(:+)] }.inspect.sum
  p (numbers.map { it >> 8 } + [0.1, 3, 0.2]).sum(0.5)
end
p [].inject(:+), [].inject(2, :+), [].sum(0r), [1, 2].sum(0r), [0.1, 1, 0.2].sum(0.0), [1, 2i].sum(0.0), [3, 1].max(5), [3, 1].min(0)
p %w[abcd abcde abc abce b].minmax, ["a", "a\0"].max, [1.5, 2, 0.5].max, ([1, "a"].dup.max rescue $!.message)
p (1..5).map { |n| (1..n).each_entry.minmax_by { it % 2 } }, [].each.minmax, [2, 1, 3].each.minmax { |a, b| b <=> a }

# A slice stays as it was, whether it was copied or shared.
source = (0...2000).to_a
slices = Array.new(40) { |at| source[at, 200].tap { source[at + 1] = -at } }
p slices.map(&:sum).sum, source == source.dup, source[0, 1000] == source[0, 1001]

[9, 16, 17, 100].each do |count|
  table = (0...count).to_h { ["k#{it}", it] }
  copy = table.dup
  copy.delete("k3")
  50.times { copy["new#{it}"] = it }
  p [table.size, table["k3"], copy["k3"], copy["k8"], copy.dup.keys.size, copy.values.sum, table.flatten.size]
end
p({ a: [1, [2]] }.then { [it.flatten, it.flatten(0), it.flatten(2)] })

[10, 70, 300].each do |count|
  object = Object.new
  count.times { object.instance_variable_set(:"@v#{it}", it) }
  copy = object.dup
  copy.instance_variable_set(:@v1, :changed)
  p [object.instance_variable_get(:@v1), copy.instance_variables.size, copy.instance_variable_get(:"@v#{count - 1}")]
end

# Leaving an iteration early allows new keys again.
def first_over(table, limit) = table.each { |key, value| table.each_value { return key if it + value > limit } }
table = { a: 1, b: 2 }
set = Set[1, 2]
400.times do |turn|
  found = [first_over(table, 2), table.each_key { break it }, table.any? { true }, table.first, set.first, set.intersect?(set)]
  table[turn] = 0
  set << -turn
  table.delete(turn)
  p found if turn % 399 == 0
end

p [[1, 10, 3], [10, 1, -3], [1, 1, 1], [2, 1, 1], [2, 1, 5], [-TOP, TOP, 1], [TOP, -TOP, -1], [0, 9, 3]].map { |first, last, step|
  [(first..last).step(step).size, (first...last).step(step).size]
}
p [0.0..10.0, 0.0...5.0, (-1.0..), (..9.0), -Float::INFINITY..Float::INFINITY, 5.0..5.0].map { |range|
  [range.bsearch { it >= 5 }, range.bsearch { false }, range.bsearch { true }, range.bsearch { 2.5 <=> it }]
}

# A cycle is found wherever it closes, however deep.
[0, 10, 15, 16, 17, 39].each do |target|
  levels = Array.new(40) { [] }
  levels.each_cons(2) { |outer, inner| outer << inner }
  levels.last << levels[target]
  p [levels[0].inspect.size, levels[0].hash == levels[0].hash]
end

object = Object.new
12.times { object.instance_variable_set(:"@v#{it}", it) }
p 11.downto(3).map { object.remove_instance_variable(:"@v#{it}") }
object.instance_variable_set(:@last, 0)
p object.instance_variables.map { object.instance_variable_get(it) }

# Pairs reach blocks of every shape, through Enumerable's shared code.
blocks = [proc { |a, b| [a, b] }, proc { |a,| a }, proc { |a| a }, proc { |a, b, c| c }, proc { |*a| a }, ->(a) { a }]
sources = [[[1, 2], [3], [], [4, 5, 6], 7].each_entry, { a: 1 }.each_entry, %i[a b].each_with_index]
p Array.new(150) { sources.product(blocks).map { |source, block| source.group_by(&block) rescue $!.class } }.uniq
