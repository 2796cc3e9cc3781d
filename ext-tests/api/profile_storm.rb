# Every sample must be a stack that the program can really have. STORM_SAMPLES makes the run longer.
# test: gc-stress 2000
require "profile_storm"

SAMPLES = Integer(ENV.fetch("STORM_SAMPLES", 1500))

# Each method here, and those of them that may call it.
CALLERS = {
  leaf: %i[middle], middle: %i[arithmetic fibers threads churn], fib: %i[fib recursion], garbage: %i[collecting],
  thrower: %i[thrower raising], changing: %i[churn],
  **%i[arithmetic recursion collecting raising fibers threads churn].to_h { [it, [it, :storm]] }
}.freeze

class Work
  def leaf(x) = 3.times { x = (x * 31 + 7) % 1009 } && x
  def middle(count) = count.times.sum { |i| leaf(i) + leaf(i + 1) }
  def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
  def garbage(i) = { name: "item #{i}" << "!", parts: [i, i * 0.5, 1e100 * i].push(i).map { it.to_s } }
  def thrower(depth) = depth == 0 ? Integer("x") : thrower(depth - 1)

  def arithmetic = middle(2000)
  def recursion = fib(17)
  def collecting = Array.new(500) { garbage(it) }

  def raising
    50.times do
      thrower(5)
    rescue ArgumentError
      catch(:out) { [1, 2].each { throw :out } }
    end
  end

  def fibers
    all = Array.new(8) { Fiber.new { 20.times { Fiber.yield middle(20) } } }
    21.times { all.each(&:resume) }
  end

  def threads = Array.new(3) { Thread.new { 5.times { middle(200) && Thread.pass } } }.each(&:join)

  def churn
    Work.class_eval("def changing(x) = x + #{rand(9)}")
    400.times { changing(it) + middle(2) }
  end

  def storm(name)
    set_interval(40)
    send(name) while sample_count < SAMPLES
  ensure
    set_interval(0)
  end
end

# For each piece of work, a method that its samples must reach.
{ arithmetic: :leaf, recursion: :fib, collecting: :garbage, raising: :thrower, fibers: :middle, threads: :threads,
  churn: :churn }.each do |name, expected|
  stacks = []
  names_in = ->(stack) { stack.filter_map { |label, _| label[/\AWork#(\w+)/, 1]&.to_sym } }
  20.times do
    Work.new.storm(name)
    stacks.concat(take_samples)
    break if stacks.any? { names_in[it].include?(expected) }
  end
  chains = stacks.map(&names_in)
  impossible = chains.flat_map { it.each_cons(2).to_a }.uniq.reject { |inner, outer| inner == outer || CALLERS[inner]&.include?(outer) }
  leaf_lines = stacks.flatten(1).filter_map { |label, line| line if label == "Work#leaf" }.uniq
  p [name, chains.any? { it.include?(expected) }, impossible, leaf_lines - [Work.instance_method(:leaf).source_location[1]]]
end

# A thread that waits for IO still runs the jobs that its signal handler puts off.
reader, _writer = IO.pipe
jobs_before = job_count
set_interval(1000)
IO.select([reader], nil, nil, 0.2)
set_interval(0)
p job_count - jobs_before > 5, take_samples.count { it.dig(0, 0) == "IO.select" } > 5
