def attempt
  p yield
rescue StandardError => e
  p e
end

table = { a: 1, "b" => 2, [3] => nil, "c d": 4, :+ => 5, e?: 6 }
p table, table[[3]], table.compact.invert, table.slice(:a, :z), table.except(:a).keys, table.dig(:z, 1)
p table.select { |_, value| value&.even? }, table.transform_values(&:to_s), table.transform_keys({ a: :z }, &:to_s)
p table.merge({ a: 10 }, { a: 100 }) { |_, old, new| old + new }[:a], table.to_h { |key, value| [value, key] }
p table.map { |key, _| key }, table.each.first, table.min_by { |_, value| value.to_i }, table.any? { |pair| pair == [:a, 1] }
p({ a: 1, b: 2 } == { b: 2, a: 1 }, { a: 1, b: 2 }.hash == { b: 2, a: 1 }.hash, { a: 1 } < table, { 1 => 1 }.eql?({ 1 => 1.0 }))
attempt { table.fetch("x" * 80) }
attempt { table.each { table[:new] = 1 } }
attempt { table.each(&->(key, value) {}) }

table.each_key { table.delete(it) unless it == :a }
table[:new] = 1
p table

squares = Hash.new { |hash, n| hash[n] = n * n }
p squares[4], squares, squares.dup[5], squares.to_proc.call(6)

key = [1]
by_value = { key => :found }
key << 2
p by_value[key], by_value.rehash[key], by_value.compare_by_identity[[1, 2]]

# A key that leaves and returns goes to the back.
cache = (1..20).to_h { [it, it] }
100.times { cache[it % 3 + 1] = cache.delete(it % 3 + 1) }
p cache.keys

# A key that passes for another one finds it.
stand_in = Struct.new(:value) { def hash = value.hash; def eql?(other) = value.eql?(other) }
p [1, :a, "é", 1.5, 2**70, [1, "b"]].map { { it => true }[stand_in.new(it)] }
p [0.0, -0.0].tally, [-0.0, 0.0].tally

# An Enumerator goes through the name that made it.
p Class.new(Hash) { def each = raise }[a: 1].each_pair.to_a
