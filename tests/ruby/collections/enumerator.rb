def attempt
  p yield
rescue StandardError => e
  p e
end

letters = %w[a b].each
p letters, letters.size, letters.next, letters.peek, letters.next
attempt { letters.next }
p letters.rewind.next, %w[a b].map.with_index(1) { _1 * _2 }, 3.times.with_object(:x).to_a

mapper = [1, 2].map
p loop { mapper.feed(mapper.next * 10) }

fibonacci = Enumerator.produce([0, 1]) { |a, b| [b, a + b] }.lazy.map(&:first)
p fibonacci.select(&:even?).drop(1).take(4).to_a, fibonacci.take(3).size, fibonacci.zip(1..).with_index.first(2)
p (1..3).lazy.flat_map { [it, it] }.uniq, (1..).lazy.each_slice(2).first(2), (1..3).lazy.map { it * 2 }.eager.map { it + 1 }
p Enumerator.new { |out| out << 1 << 2; out.yield 3, 4 }.to_a, ([1].each + [2]).to_a, Enumerator.product(1..2, %i[a b]).to_a

p (1..10).step(3), (1..10).step(3).last(2), (1.0..2.0).step(0.5).to_a, ((1...10) % 3).size, 1.step(by: -2).first(3)

# Values that were yielded together stay apart until a lazy stage replaces them.
pairs = %i[a b].each_with_index.lazy
p [pairs.select { true }, pairs.drop(1), pairs.uniq, pairs.map { |*all| all }, pairs.zip(1..), pairs.with_index].map { it.map { |*all| all }.to_a }
seen = []
p (1..9).lazy.flat_map { (1..3).lazy.map { |n| seen.push(n).last } }.take(4).to_a, seen, (1..9).lazy.take(2).flat_map { [] }.to_a
p %w[ab cd].lazy.grep(/(b)/) { $1 }.to_a, (1..6).lazy.grep_v(2..3).drop_while(&:odd?).take_while { it < 6 }.compact.to_a
p loop.lazy.drop(2).take(5).drop(1).size, (1..3).lazy.reject { raise }.take(0).to_a
Enumerator.new { it.yield(key: 1) }.each { |key:| p key }

# An Enumerator reaches a private method, and leaving it early ends a Hash's iteration.
hidden_list = Class.new(Array) { private :each, :map, :each_with_index }.new(2, :a)
hidden_table = Class.new(Hash) { private :each, :each_key, :each_value }[a: 1, b: 2]
p %i[each map each_with_index].map { |name| hidden_list.enum_for(name).to_a }
5.times do |turn|
  p %i[each each_key each_value].map { |name| hidden_table.enum_for(name).first }
  hidden_table[turn] = turn
end
