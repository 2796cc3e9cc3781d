require_relative "fixtures/check"

# A scheduler whose every hook returns how it was called.
class Recorder
  %i[
    kernel_sleep yield block unblock scheduler_close process_wait address_resolve fiber_interrupt fiber
    io_wait io_select io_close io_read io_write io_pread io_pwrite
  ].each do |hook|
    define_method(hook) do |*given, **keywords|
      [hook, *given.map { IO::Buffer === it ? [it.get_string, it.readonly?, it.locked?] : it }, *keywords]
    end
  end
end

# One that notes each wait, and ends it at once.
class Watcher
  %i[block unblock kernel_sleep fiber_interrupt].each { |hook| define_method(hook) { |*| nil } }

  def io_wait(io, events, timeout)
    Checks.note "waits for #{[io.fileno, events, timeout]}"
    events
  end
end

Warning[:experimental] = false
Checks.run "scheduling"
