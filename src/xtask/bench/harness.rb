# What a ruby-bench benchmark expects of `require "harness"`, reporting as `cargo xtask bench` reads it.

module BenchHarness
  WARM_UP_SECONDS = Float(ENV.fetch("BENCH_WARM_UP_SECONDS", 3))
  MEASURED_SECONDS = Float(ENV.fetch("BENCH_MEASURED_SECONDS", 2))
  MINIMUM_ITERATIONS = 3

  module_function

  def cpu_time = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)

  # The CPU time of each iteration, over at least `seconds`.
  def iterate(seconds)
    times = []
    deadline = cpu_time + seconds
    until times.size >= MINIMUM_ITERATIONS && cpu_time >= deadline
      start = cpu_time
      yield
      times << cpu_time - start
    end
    times
  end

  # Plain data counts by value. Other objects count by class, since their `inspect` holds addresses.
  def describe(result, depth = 0)
    return result.class.name.to_s if depth > 4

    case result
    when Array then result.map { |item| describe(item, depth + 1) }.join(",")
    when Hash then describe(result.to_a, depth)
    when String, Symbol, Numeric, Range, true, false, nil then result.inspect
    else result.class.name.to_s
    end
  end

  def digest(result) = describe(result).each_byte.inject(0) { |sum, byte| (sum * 257 + byte) % 1_000_000_007 }
end

# Runs are compared, so their random data must be the same, and what the set-up prints (timings, often) must not count.
srand(1)
BenchHarness::OUTPUT = $stdout.dup
$stdout.reopen(File::NULL)

def run_benchmark(_iterations_hint = nil, ractor_args: nil, **, &block)
  # A benchmark that can share its work among Ractors first takes their number.
  iteration = ractor_args ? -> { block.call(0, *ractor_args) } : block
  $stdout.flush.reopen(BenchHarness::OUTPUT)
  # The first result, because the number of iterations differs between runs.
  puts "result #{BenchHarness.digest(iteration.call)}"
  # What an iteration prints would differ in the same way.
  $stdout.flush.reopen(File::NULL)
  BenchHarness.iterate(BenchHarness::WARM_UP_SECONDS, &iteration)
  times = BenchHarness.iterate(BenchHarness::MEASURED_SECONDS, &iteration).sort
  $stderr.puts "time iteration #{times[times.size / 2]}"
  $stderr.puts "peak #{File.read("/proc/self/status")[/^VmHWM:\s*(\d+)/, 1]}"
end

def make_shareable(object, copy: false) = object

# Gems come from RUBYLIB or the installed ones; nothing is fetched.
def use_gemfile(**) = nil
