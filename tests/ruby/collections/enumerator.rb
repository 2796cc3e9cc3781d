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
