require "threads"
require "io/nonblock"
require_relative "fixtures/show"

reader, writer = IO.pipe
reader.nonblock = false
start_reading = -> { Thread.new { show { blocking_read(reader) } }.tap { Thread.pass until it.stop? } }

thread = start_reading.call
GC.start
writer << "x"
thread.join
start_reading.call.tap { it.raise(IOError, "interrupted") }.join
# A masked interrupt cuts the call short too, and is raised once the mask is gone.
masked = Thread.new { show { Thread.handle_interrupt(KeyError => :never) { show { blocking_read(reader) } } } }
Thread.pass until masked.stop?
masked.raise(KeyError, "masked")
masked.join

show { round_trip { |had_lock| [had_lock, round_trip { GC.start || :nested }] } }
show { round_trip { raise KeyError, "from the callback" } }
p in_thread(21).value
p accumulator.then { |fiber| [1, 10, 100].map { fiber.resume(it) } }

p describe(reader)
writer << "a\nb\n"
p describe(reader), reader.gets, describe(reader).first
show { describe(writer) }
show { describe(reader.tap(&:close)) }

$stdout = $stderr
followed = current_stdout.equal?($stderr)
$stdout = STDOUT
p followed
