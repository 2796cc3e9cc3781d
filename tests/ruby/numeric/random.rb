[42, 2**100].each do |seed|
  random = Random.new(seed)
  p random.rand, random.rand(100), random.rand(2**70), random.rand(1..6), random.rand(1.0..2.0), random.bytes(5)
  p Marshal.load(Marshal.dump(random)).rand == random.dup.rand
end

srand(7)
p rand(10), rand(0), rand(1...1), Random.seed, Random.urandom(3).size
p((rand(false) rescue $!.class))
