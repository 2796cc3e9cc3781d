# The system knows a thread by its name too.
comm = ->(thread) { File.read("/proc/self/task/#{thread.native_thread_id}/comm").chomp }
thread = Thread.new { sleep }
thread.name = "early"
Thread.pass until thread.stop?
p comm[thread]
thread.name = "a name that is too long"
p comm[thread]
p Thread.new { Thread.current.name = "own"; comm[Thread.current] }.value
