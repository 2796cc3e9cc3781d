def attempt
  p yield
rescue StandardError => e
  p e
end

p (1...4).to_a, ("a".."e").step(2).to_a, (:x..:z).to_a, (2**64..2**64 + 1).to_a, (1..).first(2), (..3).reverse_each.first(2)
p (1..10).sum, (1...10).last(2), (1...10).max, (1..3.5).size, (1..0).minmax, (1..).count, ("a".."aaa").step("a").to_a
p (1..5).cover?(2...6), (1..5).overlap?(5..), ("a".."z").include?("bb"), ("a".."z") === "bb", (1..2) == (1.0..2.0)
p (0..100).bsearch { it * it >= 50 }, (0..).bsearch { 1000 <=> it }, (0.0..10).bsearch { it * it >= 2 }
p nil..nil, (1..), ("a"..."b"), (1..2).frozen?
attempt { (1.5..2).each {} }
attempt { (1..).to_a }
attempt { Range.new(1, "a") }
attempt { ("a"..).include?("b") }
