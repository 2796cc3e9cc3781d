require "pump"
require_relative "fixtures/show"

Thread.report_on_exception = false

# A thread that has dispatched three events and waits for a fourth.
def waiting
  done = Queue.new
  thread = Thread.new { pump_events(3) { |event| event.tap { done << event } } }
  3.times { done.pop }
  Thread.pass until thread.status == "sleep"
  thread
end

p [pump_events(100) { |event| event == 100 ? (break :done) : event }, $total]
show { pump_events(5) { |event| event < 3 ? event : "text" } }
p $total
p [waiting.kill.value, $total]
show { waiting.tap { it.raise IOError, "stopped" }.join }
p waiting.wakeup.tap { GC.start }.join(0.01)

trap("USR1") { throw :signalled, :by_signal }
p catch(:signalled) { pump_events(1) { Thread.new { sleep 0.01; Process.kill(:USR1, $$) } && 1 } }

p Array.new(4) { Thread.new { texts = []; with_progress(200) { texts << it.to_s }; texts.sum(&:to_i) } }.map(&:value)
p with_progress(2) { |outer| with_progress(2) { |inner| p [outer, inner] } }
p with_progress(9) { break it if it == 4 }
show { with_progress(9) { raise KeyError, "step #{it}" if it == 2 } }
first, second = Array.new(2) { enum_for(:with_progress, 3) }
p first.next, second.next, first.next, first.next, second.next
show { first.next }
