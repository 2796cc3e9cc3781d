# Closing an IO interrupts the fibers that wait for it, and returns once they have left the scheduler's hook.

class Scheduler
  def initialize = @jobs = []
  def fiber(&) = Fiber.new(&).tap(&:resume)
  def block(*) = Fiber.yield
  def kernel_sleep(*) = Fiber.yield
  def unblock(_, fiber) = @jobs << -> { fiber.resume if fiber.alive? }
  def fiber_interrupt(fiber, error) = @jobs << -> { fiber.raise(error) if fiber.alive? }
  def close = (@jobs.shift.call until @jobs.empty?)

  def io_wait(_, events, timeout)
    return events if timeout == 0

    puts "waiting with a timeout of #{timeout.inspect}"
    Fiber.yield
  end
end

Thread.new do
  Fiber.set_scheduler(Scheduler.new)
  reader, writer = IO.pipe
  reader.timeout = 5
  Fiber.schedule { reader.wait_readable(0) }
  # The table of waiting fibers must outlast them.
  GC.start
  Array.new(1000) { { it => it } }
  2.times do
    Fiber.schedule do
      reader.wait_readable
    rescue IOError => error
      p [error.message, reader.closed?, reader.close]
    end
  end
  Fiber.schedule { p [:closed, reader.close, writer.close] }
end.join
