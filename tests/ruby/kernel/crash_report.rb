# A segmentation fault prints where the program was, and aborts.
# test: balas-only
def crash = Process.kill(:SEGV, Process.pid)

report, writer = IO.pipe
child = fork do
  Process.setrlimit(:CORE, 0)
  $stderr.reopen(writer)
  crash
end
writer.close
heading, description, *backtrace = report.readlines(chomp: true)
puts heading.sub(/0x\h+/, "ADDRESS"), description == RUBY_DESCRIPTION, backtrace
puts Signal.signame(Process.wait2(child).last.termsig)
