def attempt
  p yield
rescue StandardError => e
  p e
end

set = Set[1, 2, 3]
p set | [4], set & (2..9), set - [1], set ^ [3, 4], set <=> Set[1], set.add?(1), set.disjoint?([7]), set === 2
p set == Set[3, 2, 1], { set => :found }[Set[3, 2, 1]], Set[set, Set[Set[9]]].flatten, set.dup.map! { it / 2 }
p set.classify(&:odd?), Set[1, 2, 4, 5, 9].divide { |a, b| (a - b).abs == 1 }, (1..3).to_set { it * 2 }
p Set.new.compare_by_identity.merge([+"a", +"a"]).size, Set.new.tap { it << it }
attempt { set.each { set << 9 } }
attempt { set.dup.freeze.delete(1) }
attempt { Set.new(1) }
