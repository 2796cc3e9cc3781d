# Generated code is never writable and executable at once, and where executable memory is refused Balas interprets.
# test: balas-only
# test: once
require "code_memory"

def step(n) = n + 1

# Compiles methods, loops and a regexp, and then patches the running code.
def work
  total = 100_000.times.sum do |n|
    Object.define_method(:step) { |_| 2 } if n == 50_000
    step(n) + ("ab#{n}".match?(/b\d+7\z/) ? 1 : 0)
  end
  has_code = File.foreach("/proc/self/maps").any? { it.match?(/ r-xp 0+ 00:00 0 *$/) }
  puts "#{total}, #{has_code ? "with" : "without"} generated code"
end

def in_child
  child = fork do
    Process.setrlimit(:CORE, 0)
    yield
  end
  puts "killed by #{Signal.signame($?.termsig)}" if Process.wait2(child).last.signaled?
end

$VERBOSE = nil
in_child { die_of_writable_code; map_writable_code }
in_child { die_of_writable_code; work }
in_child { refuse_code; work }
