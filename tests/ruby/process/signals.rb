reader, writer = IO.pipe
p trap("USR1") { |number| writer.puts(Signal.signame(number)) }
child = fork { Process.kill("USR1", Process.ppid) }
p reader.gets
Process.wait(child)

child = fork do
  at_exit { puts $!.class }
  writer.puts
  sleep
end
reader.gets
Process.kill("TERM", child)
p Process.wait2(child).last.termsig
