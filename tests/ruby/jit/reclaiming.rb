# Compiled code dies with its method, while code that is retired but still running survives a collection.
# test: gc-stress 500
$VERBOSE = nil
FACTOR = 1

def running(rounds)
  total = 0
  rounds.times do |round|
    total += FACTOR * round
    next unless round % 10 == 9

    Object.const_set(:FACTOR, round)
    GC.start
    20.times { |n| eval("->(x) { x * #{n} + #{round} }").then { |scale| 5.times { total += scale.(it) } } }
    GC.start
  end
  total
end

p running(40), Fiber.new { [1, 2].each { Fiber.yield running(10) } }.then { |fiber| [fiber.resume, GC.start, fiber.resume] }

Pair = Struct.new(:left, :right)
Named = Struct.new(:left, :right, keyword_init: true)
8.times { |n| p [Pair.new(n), Pair.new(n, 2).right, Pair.new(left: n), Named.new(right: n), (Pair.new(1, 2, 3) rescue $!.class)] }
