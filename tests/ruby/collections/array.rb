def attempt
  p yield
rescue StandardError => e
  p e
end

list = [3, 1, 4, 1, 5, 9, 2, 6]
p list[1, 3], list[2..], list[8, 1], list[9, 1], list[(6..).step(-2)], list[(1..).step(3)], list.values_at(0, 6..9, -1)
p list.dup.tap { it[2..4] = [0] }, list.dup.tap { it[10, 1] = :x }, list.dup.insert(-2, :a, :b), list.dup.tap { it.slice!(1, 4) }
p list.rotate(-3), list.dup.fill(6, 4) { it * it }, list.dup.fill(0, 2..3), list - [1, 9], list & [9, 1, 7], list | [7]
p list.sum, list.sum(0.0), [0.1] * 10 == Array.new(10, 0.1), ([0.1] * 10).sum, [1, 2r, 0.5].sum, [2**62, 2**62].sum
p list.min(3), list.max { |a, b| b <=> a }, list.minmax, list.sort.bsearch { it >= 4 }, list.uniq { it % 3 }
p [1, [2, [3, [4]]]].flatten(1), [[1, 2], [3, 4]].transpose, [1, 2].zip([3], 4..), [1, [nil, :b], "c"].join("-")
p [1, 2, 3].combination(2).to_a, [1, 2].repeated_combination(2).to_a, [1, 2, 3].permutation.size, [1, 2].product([3, 4])
attempt { list[-9] = 0 }
attempt { list.fetch(8) }
attempt { [1, "a"].sort }
attempt { [[1], [1, 2]].transpose }

# A block that leaves early, or resizes the array, loses nothing.
p list.dup.tap { |copy| copy.reject! { it == 5 ? break : it == 1 } }
p list.dup.then { |copy| copy.map { copy.pop } }

# An inconsistent comparison still gives a permutation.
fickle = Struct.new(:n) { def <=>(other) = (n * 7 + other.n) % 3 - 1 }
p Array.new(100) { fickle.new(it) }.sort.map(&:n).sort == (0...100).to_a

# Ties fall as they do in CRuby.
numbers = Array.new(60) { it * 37 % 61 }
p numbers.sort_by { it % 4 }, numbers.sort_by { (it % 3).to_s }, numbers.sort { _1 % 5 <=> _2 % 5 }
p numbers.max_by(7) { it % 4 }, numbers.min_by(7) { it % 9 }, numbers.minmax_by { it % 4 }

ring = [1]
ring << ring
p ring, ring == [1, ring], ring.hash == [1, ring].hash
attempt { ring.flatten }
attempt { ring.join }

p list.shuffle(random: Random.new(1)), [3, 12, 50].map { numbers.sample(it, random: Random.new(2)) }

repeats = [1, 1, 2]
attempt { repeats.uniq! { it == 2 ? raise("stop") : it } }
p repeats.dup, repeats.uniq!, repeats.uniq!
p Array.new(3000).combination(1400).size % 1_000_003, Array.new(3000).permutation(2001).size % 1_000_003
p Array.new(1) { caller_locations(1, 2).map(&:label) }, Array.new(1) { caller_locations(2, 1).map(&:label) }
