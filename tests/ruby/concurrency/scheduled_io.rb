# Reading, writing and sleeping in non-blocking fibers, on one thread, under a scheduler with only the required hooks.

class Scheduler
  def initialize = (@readers, @writers, @ready = {}, {}, [])
  def fiber(&) = Fiber.new(blocking: false, &).tap(&:resume)
  def block(*) = Fiber.yield || true
  def unblock(_blocker, fiber) = @ready << fiber

  def kernel_sleep(_seconds = nil)
    @ready << Fiber.current
    Fiber.yield
  end

  def io_wait(io, events, _timeout)
    (events.anybits?(IO::READABLE) ? @readers : @writers)[io] = Fiber.current
    Fiber.yield
    events
  end

  def close
    until [@readers, @writers, @ready].all?(&:empty?)
      readable, writable = IO.select(@readers.keys, @writers.keys, nil, @ready.empty? ? nil : 0)
      readable&.each { @readers.delete(it).resume }
      writable&.each { @writers.delete(it).resume }
      @ready.slice!(0..).each(&:resume)
    end
  end
end

Thread.new {
  Fiber.set_scheduler(Scheduler.new)
  reader, writer = IO.pipe
  sizes = Queue.new
  Fiber.schedule { p sizes.pop }
  Fiber.schedule do
    p reader.gets, reader.readpartial(1), reader.getc
    sizes << reader.read.size
  end
  Fiber.schedule do
    sleep 1000
    writer.puts "first"
    # More than a pipe holds, so the writer must wait for the reader.
    writer.write("x" * 1_000_000)
    writer.close
  end
  puts "scheduled"
}.join
