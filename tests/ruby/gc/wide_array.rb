# More objects wait to be traced than the collector's list holds.
# test: once
count = 2_300_000
wide = Array.new(count) { [[it]] }
2.times do
  GC.start
  Array.new(count / 4) { [[-1]] }
end
p wide.sum { it[0][0] } == (0...count).sum
