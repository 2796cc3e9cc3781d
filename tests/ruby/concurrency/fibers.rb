fibers = Array.new(50) do |id|
  Fiber.new do
    label = "fiber #{id}"
    label =~ /\d+/
    Fiber.yield
    [label, $~[0]]
  end
end
fibers.each(&:resume)
GC.start
p fibers.map(&:resume).last(2), fibers.none?(&:alive?), $~

root = Fiber.current
other = Fiber.new { |word| root.transfer(word.upcase) }
p other.transfer("over"), (other.resume rescue $!)

waiting = Fiber.new do
  Fiber.yield
rescue => error
  Fiber.yield error.message
ensure
  p :ensured
end
waiting.resume
p waiting.raise("stop"), waiting.kill.alive?

Fiber[:inherited] = 1
p Fiber.new { Fiber[:inherited] }.resume
