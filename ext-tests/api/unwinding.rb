require "unwinding"
require_relative "fixtures/show"

def leave_early = sort_numbers([2, 1]) { return :returned }

p sort_numbers([3, 1, 2]) { |left, right| left > right }
show { sort_numbers([1, nil]) {} }
show { sort_numbers([2, 1]) { raise KeyError, "in the block" } }
show { sort_numbers([2, 1]) { sort_numbers([:inner]) {} } }
show { sort_numbers([2, 1]) }
p sort_numbers([2, 1]) { break open_guards }, leave_early, catch(:out) { sort_numbers([2, 1]) { throw :out, :thrown } }
p Thread.new { sort_numbers([2, 1]) { Thread.current.kill } }.value

fiber = Fiber.new { sort_numbers([2, 1]) { Fiber.yield open_guards } }
p fiber.resume
show { fiber.raise IOError, "into the fiber" }

show { with_cleanup(-> { p :cleaned }) { raise KeyError, "first" } }
show { with_cleanup(-> { raise IOError, "second" }) { raise KeyError, "first" } }
p with_cleanup(-> { GC.start }) { break "kept".dup }
p $!, open_guards
