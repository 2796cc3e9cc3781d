# test: options -r./fixtures/watch_scripts
# A debugger that `-r` loaded sets its first breakpoint on this event.
puts "running"
