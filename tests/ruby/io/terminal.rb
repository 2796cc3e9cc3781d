# A raw terminal that demands no byte answers a read with nothing, at once or after its time limit.
# test: once
require "io/console"
require "pty"

PTY.open do |keyboard, terminal|
  p terminal.getch(min: 0), terminal.getch(min: 0, time: 0.1)
  terminal.raw(min: 0, time: 20) do
    reader = Thread.new { terminal.getc }
    Thread.pass until reader.stop?
    keyboard.print "a"
    p reader.value
  end
  p terminal.raw(min: 0) { [terminal.read, terminal.gets] }
end
