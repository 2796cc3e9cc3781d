# CRuby's variables for the size of stacks make recursion deeper.
# test: once
# test: standard-library
require "rbconfig"

def deepest(variables, place)
  program = "def down(n) = n == 0 ? 0 : 1 + down(n - 1); p((#{place} rescue $!.class))"
  IO.popen([variables, RbConfig.ruby, "--disable-gems", "-e", program], &:read)
end

threads = { "RUBY_THREAD_VM_STACK_SIZE" => (200 << 20).to_s }
puts deepest(threads, "down(1_500_000)"), deepest(threads, "Thread.new { down(1_500_000) }.value")
puts deepest({ "RUBY_FIBER_VM_STACK_SIZE" => (30 << 20).to_s }, "Fiber.new { down(200_000) }.resume")
