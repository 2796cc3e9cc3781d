# A panic, like `rb_bug`, prints where the program was and aborts. Nothing unwinds, in C++ or in Ruby.
# test: balas-only
require "panic"

def crash(name)
  send(name)
ensure
  $stderr.puts "ensure ran"
end

%i[use_invented_id give_up].each do |name|
  report, writer = IO.pipe
  child = fork do
    Process.setrlimit(:CORE, 0)
    $stderr.reopen(writer)
    crash(name)
  end
  writer.close
  heading, description, *rest = report.readlines(chomp: true)
  puts heading.sub(/at \S+\.rs:\d+:\d+: .+/, "at PLACE: MESSAGE"), description == RUBY_DESCRIPTION, rest
  puts Signal.signame(Process.wait2(child).last.termsig)
end
