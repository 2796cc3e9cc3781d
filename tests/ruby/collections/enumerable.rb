class Rows
  include Enumerable

  def each
    yield
    yield 1
    yield 2, 3
    yield [4, 5]
  end
end

rows = Rows.new
p rows.to_a, rows.map { |first| first }, rows.map { |*all| all }, rows.select { it }, rows.each_with_index.to_a
p rows.first(2), rows.each_slice(3).to_a, rows.each_cons(3).to_a, rows.zip(1..), rows.count { |_, second| second }

[[3, 1, 4, 1, 5], [3, 1, 4, 1, 5].each, 1..5].each do |numbers|
  p [numbers.inject(:+), numbers.inject(10) { _1 * _2 }, numbers.sum { it / 2.0 }, numbers.tally, numbers.group_by(&:odd?)]
  p [numbers.partition(&:even?), numbers.flat_map { [it, [it]] }, numbers.filter_map { it * 2 if it > 2 }, numbers.minmax]
  p [numbers.max_by { -it }, numbers.sort_by { -it }, numbers.each_with_object([]) { _2.unshift(_1) }, numbers.cycle.first(7)]
  p [numbers.chunk(&:odd?).to_a, numbers.slice_when { _1 > _2 }.to_a, numbers.slice_before(4).to_a, numbers.grep(2..4)]
end

# An Array's own `each` is honoured.
p Class.new(Array) { def each(&) = reverse_each(&) }[1, 2, 3].inject { |a, b| a * 10 + b }
p %w[ab cd].grep(/(.)d/) { $1 }, 5.clamp(..3), "b".between?("a", "c")

# A lambda gets values that were yielded together as several arguments.
second = ->(_, index) { index }
p(%i[min_by max_by minmax_by drop_while].map { %w[a b].each_with_index.public_send(it, &second) })
p %w[a b].each_with_index.max_by(1, &second), %w[a b].each_with_index.grep(Array, &second)

pairs = Enumerator.new { it.yield(1, 2) }
pairs.cycle(2, &->(a, b) { p [b, a] })
pairs.each_entry(&->(a, b) { p [b, a] })
