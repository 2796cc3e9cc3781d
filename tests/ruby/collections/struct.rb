def attempt
  p yield
rescue StandardError => e
  p e
end

Pair = Struct.new(:left, :right) { def sum = left + right }
pair = Pair.new(1, 2)
pair.left += 10
p pair, pair.sum, pair[-1], pair["left"], pair.to_h, pair == Pair[right: 2, left: 11], { pair => 1 }[pair.dup], pair.each_pair.to_a
attempt { Pair.new(1, 2, 3) }
attempt { pair[:middle] }
attempt { pair.dup.freeze.left = 0 }
p Pair.new.tap { it.left = it }

Point = Data.define(:x, :y) { def initialize(x:, y: 0) = super }
point = Point.new(1)
p point, point.with(y: 2), point.frozen?, point.eql?(Point[x: 1, y: 0]), (point in { x: 1 }), (point in [1, 1])
attempt { Data.define(:x, :y).new(1) }
attempt { Data.define(:x).new(x: 1, z: 2) }
