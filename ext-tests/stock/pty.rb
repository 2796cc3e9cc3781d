require "pty"

PTY.spawn("test -t 0 && echo terminal") do |reader, _writer, pid|
  p reader.gets, Process.wait2(pid).last.success?
end
begin
  PTY.spawn("no-such-program")
rescue SystemCallError => error
  p error.class
end
