# Runs each fuzzing target on its seeds with some bytes changed. `cargo xtask soak fuzz` does it guided by coverage.
# test: balas-only
# test: gc-stress 500
require_relative "fixtures/targets"

random = Random.new(1)
Target::ALL.sort.each do |name, target|
  results = Array.new(400) do
    input = target.seeds.sample(random:).dup
    random.rand(3).times do
      other = target.seeds.sample(random:)
      piece = random.rand(2).zero? ? random.bytes(1) : other.byteslice(random.rand(other.size), random.rand(1..6))
      input.bytesplice(random.rand(input.size + 1), random.rand(3), piece)
    end
    target.call(input)
  end
  puts "#{name}: accepts some inputs" if results.any? { it && !it.is_a?(Class) }
end
