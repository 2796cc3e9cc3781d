require "offloading"
require_relative "fixtures/show"

class Scheduler
  attr_writer :way

  %i[block unblock io_wait kernel_sleep fiber_interrupt].each { define_method(it) { |*| } }
  def blocking_operation_wait(operation) = @way.call(operation)
  def inspect = "scheduler"
end

Fiber.set_scheduler(scheduler = Scheduler.new)
p offload(1), schedulers_of(Thread.current), wait_for_cancelled(Object.new)

Fiber.new do
  p schedulers_of(Thread.current)
  [
    ->(operation) { Fiber.blocking { Thread.new { operation.call }.join } },
    ->(operation) { p [execute(operation), execute(operation), cancel(operation)] },
    ->(operation) { show { 2.times { Fiber.blocking { operation.call } } } },
    ->(_) { p :left_to_the_caller },
    ->(_) { raise "refused" }
  ].each do |way|
    scheduler.way = way
    show { offload(21) }
  end
  scheduler.way = ->(operation) { execute(operation) }
  puts wait_for_cancelled(scheduler)
  show { execute(Object.new) }
end.resume
