require "own_random"
require_relative "fixtures/show"

Plain, Real, Future = 3.times.map { |kind| Class.new(Counter) { const_set(:KIND, kind) } }

[0, 42, -42, 2**32 + 5, 2**70 + 1].each do |seed|
  generator = Plain.new(seed)
  GC.start
  p [generator.seed, seed_words(generator), generator.rand, generator.rand(100), generator.rand(2**40), generator.rand(2**80)]
  p [generator.rand(1.0..2.0), generator.bytes(6), generator.random_number(5..9), (1..6).to_a.shuffle(random: generator)]
end

fresh = Plain.new
p seed_words(fresh), fresh.bytes(8) == Plain.new(fresh.seed).bytes(8), Plain.allocate.seed
p Real.new(1).rand, Real.new(1).rand(2.0..4.0)
show { Future.new(1) }
show { Plain.new(1).bytes(-1) }
p real(0, 0), real(2**32 - 1, 2**32 - 1), real(123_456_789, 987_654_321)

srand(7)
reset_seed
p srand == 7
