require "calls"
require_relative "fixtures/show"

def leave_by_return(log) = protecting(log) { return :returned }

5.times do
  show { scan(1, 2, size: 3) }
  show { scan(1, 2, 3, 4, 5, size: 6, color: 7) {} }
  show { scan(1, size: 3) }
  show { scan(1, 2, color: 3) }
  show { scan(1, 2, size: 3, shape: 4) }
  show { nine(*1..9) { |*all| all } }
  show { nine(1) }
  show { nine(*1..9) }
  show { count_to(3).then { [it.size, it.map { |n| n * n }, it.next] } }
  show { count_to(10) { |n| break n if n > 4 } }
  show { find_in(1..) { it * it > 50 } }

  local, list, options = "mine", [*1..40], { key: 1 }
  overwrite(local)
  overwrite(*list)
  overwrite(**options)
  overwrite(local, key: local)
  p [local, list.sum, options]

  log = []
  show { ensuring(log) { :fine } }
  show { ensuring(log) { raise "through ensure" } }
  show { rescuing { raise EOFError } }
  show { rescuing { raise "not handled" } }
  show { protecting(log) { raise "through protect" } }
  show { catch(:out) { protecting(log) { throw :out, :thrown } } }
  show { protecting(log) { break :broken } }
  show { leave_by_return(log) }
  p log, $!
end

custom = Class.new(StandardError) { def initialize(text) = super(text.upcase) }
Custom = custom
show { refuse(Custom) }
show { refuse(IOError) }
show { fail_with_errno }

class Host
  prepend Loud
  def greet(name) = "#{yield} #{name}"
end
p Host.new.greet("you") { "hello" }
