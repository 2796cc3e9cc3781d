require "event_loop"

# What `Init_` defines belongs to the extension's file.
places = [Object.const_source_location(:EventLoop), *%i[VERSION EVALUATED].map { EventLoop.const_source_location(it) }]
p places.map { |path, line| [File.basename(path), line] }

# A loop that defers signals does not go to sleep on one that has already come.
begin
  Thread.handle_interrupt(SignalException => :never) do
    p EventLoop.waited?
    Thread.current.raise(Interrupt)
    p EventLoop.waited?
  end
rescue Interrupt => error
  p error.class
end
p EventLoop.waited?
