# A fiber is woken through its scheduler even while the scheduler's hook is inside `Fiber.blocking`.
class Scheduler
  attr_accessor :before_sleep

  def initialize = @ready = []
  def fiber(&) = Fiber.new(&).tap(&:resume)
  def block(*) = Fiber.yield
  def unblock(_, fiber) = @ready << fiber
  def io_wait(*) = raise(NotImplementedError)
  def fiber_interrupt(fiber, error) = fiber.raise(error)
  def close = @ready.each(&:resume)

  def kernel_sleep(*)
    Fiber.blocking { before_sleep.call }
    Fiber.yield
  end
end

mutex, condition = Mutex.new, ConditionVariable.new
Thread.new do
  Fiber.set_scheduler(Scheduler.new.tap { it.before_sleep = -> { Thread.new { condition.signal }.join } })
  Fiber.schedule { mutex.synchronize { condition.wait(mutex) }; p :woken }
end.join
p :done
