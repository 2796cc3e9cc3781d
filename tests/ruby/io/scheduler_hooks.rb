# A scheduler's optional hooks carry every read, write and close of a non-blocking fiber.
Warning[:experimental] = false

class Scheduler
  attr_reader :calls
  attr_accessor :failure

  def initialize
    @calls = []
    @ready = []
  end

  def fiber(&) = Fiber.new(&).tap(&:resume)
  def block(*) = Fiber.yield
  def unblock(_, fiber) = @ready << fiber
  def kernel_sleep(*) = pass
  def fiber_interrupt(*) = nil
  def io_wait(_, events, _) = pass && events
  def close = (@ready.shift.resume until @ready.empty?)

  def io_read(io, buffer, length, offset)
    @calls << [:read, length, offset, buffer.locked?]
    return failure if failure

    text = Fiber.blocking { raw(io, "r").read_nonblock([buffer.size, 4].min, exception: false) }
    text == :wait_readable ? -Errno::EAGAIN::Errno : buffer.set_string(text.to_s)
  end

  # Three bytes at a time, and other fibers run in between.
  def io_write(io, buffer, length, offset)
    @calls << [:write, length, offset, buffer.readonly?]
    return failure if failure

    pass
    Fiber.blocking { raw(io, "w").syswrite(buffer.get_string(0, [buffer.size, 3].min)) }
  end

  def io_pread(_, buffer, from, length, offset) = (@calls << [:pread, from, length, offset]) && buffer.set_string("at")
  def io_pwrite(_, buffer, from, length, offset) = (@calls << [:pwrite, from, length, offset]) && buffer.size
  def io_close(descriptor) = (@calls << [:close, descriptor.class]) && false

  private

  def raw(io, mode) = IO.for_fd(io.fileno, mode, autoclose: false)

  def pass
    @ready << Fiber.current
    Fiber.yield
    true
  end
end

def scheduled
  results = []
  scheduler = Scheduler.new
  Thread.new do
    Fiber.set_scheduler(scheduler)
    yield results, scheduler
  end.join
  p results, scheduler.calls.uniq.sort_by(&:inspect)
end

scheduled do |results|
  reader, writer = IO.pipe
  Fiber.schedule { results.push(reader.gets, reader.read(5), reader.read) }
  Fiber.schedule { writer.write("first line\n") && writer.syswrite("abcdef") && writer.print("the rest") || writer.close }
end

scheduled do |results, scheduler|
  Fiber.schedule do
    path = File.join(ENV.fetch("SCRATCH"), "file")
    File.open(path, "w+") do |file|
      file << "ab" << "c"
      file.flush.rewind
      results.push(file.sysread(2), file.readpartial(3), file.pread(2, 5), file.pwrite("xyz", 7))
      scheduler.failure = -Errno::EIO::Errno
      file.read
    rescue SystemCallError => error
      results.push(error.class, Fiber.blocking { File.read(path) })
    end
  end
end

scheduled do |results, scheduler|
  Fiber.schedule do
    reader, writer = IO.pipe
    results.push(reader.read_nonblock(9, exception: false), writer.write_nonblock("abcdef"), reader.read_nonblock(9))
    scheduler.failure = -Errno::EAGAIN::Errno
    reader.read_nonblock(9)
  rescue IO::WaitReadable => error
    results << error.class
  end
end
