# What a scheduler is built on: EAGAIN from IO::Buffer, interrupts when a stream closes, and `$!` when its thread fails.
Warning[:experimental] = false
p IO::Buffer.new(4).read(IO.pipe.tap { $writer = it.last }.first, 0) == -Errno::EAGAIN::Errno

class Scheduler
  def initialize = @ready = []
  def block(*) = Fiber.yield
  def unblock(_blocker, fiber) = @ready << -> { fiber.resume }
  def kernel_sleep(*) = Fiber.yield
  def io_wait(*) = Fiber.yield
  def io_pread(_io, buffer, from, length, offset) = p([buffer.size, from, length, offset]).size
  def fiber_interrupt(fiber, error) = @ready << -> { fiber.raise(error) }
  def run = (@ready.shift.call until @ready.empty?)
  def close = p([:closed, $!])
end

thread = Thread.new do
  Thread.current.report_on_exception = false
  scheduler = Fiber.set_scheduler(Scheduler.new)
  reader, _writer = IO.pipe
  Fiber.new { p IO::Buffer.new(8).pread(reader, 5, 2, 1) }.resume
  Fiber.new { p((reader.wait_readable rescue $!)) }.resume
  Fiber.new { reader.close }.resume
  scheduler.run
  raise KeyError, "the end"
end
p((thread.join rescue $!))
