require "monitor"

monitor, log = Monitor.new, []
ready = monitor.new_cond
monitor.synchronize do
  monitor.synchronize { log << monitor.mon_owned? }
  thread = Thread.new { monitor.synchronize { log << :thread and ready.signal } }
  ready.wait
  thread.join
end
p log, monitor.mon_locked?
begin
  monitor.exit
rescue ThreadError => error
  p error
end
