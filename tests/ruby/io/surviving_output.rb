# What a program has written is in its file, pipe and standard output however it ends; and a write that fails raises.
# test: once
RUBY = File.readlink("/proc/self/exe")
Dir.chdir(ENV.fetch("SCRATCH"))

def run(source, **redirections)
  Process.wait(spawn(RUBY, "--disable-gems", "-e", source, out: "out", err: "err", **redirections))
  $?.exitstatus || Signal.signame($?.termsig)
end

WRITES = 'file = File.open("file", "w"); file.print "f"; print "o"; $stderr.print "e"'.freeze
[
  "", "exit 3", "exit!", "abort", "raise 'a'", "throw :a", "def a = a; a", "raise Interrupt", "raise SignalException, 'HUP'",
  "Process.kill(:TERM, $$); sleep", "Process.kill(:TERM, $$); loop {}", "Process.kill(:KILL, $$); sleep",
  "trap(:TERM) { exit 4 }; Process.kill(:TERM, $$); sleep", "trap(:TERM, 'SYSTEM_DEFAULT'); Process.kill(:TERM, $$); sleep",
  "at_exit { print 1; file.print 1; raise 'a' }", "at_exit { print 1; file.print 1; exit! }",
  "Thread.new { begin; sleep; ensure; print 1; file.print 1; end }; sleep 0.05", "Thread.new { exit }.join; print 1",
  "ObjectSpace.define_finalizer(Object.new, proc { print 1; file.print 1 })", "file = nil; GC.start", "Queue.new.pop",
  "Process.wait(fork {}); print 1", "Process.wait(fork { print 1; file.print 1 }); print 2; file.print 2",
  "Process.wait(fork { print 1; file.print 1; exit! })", "Process.wait(fork { print 1; file.print 1; raise 'a' })",
  "Thread.new { Process.wait(fork { print 1; file.print 1 }) }.join", "system 'printf 1'; print 2", "print `printf 1`",
  "$stdout.reopen('out', 'a'); print 1", "$stdout = file; print 1", "$stdout.dup.print 1; print 2",
  "exec 'printf 1'", "$stdout.flush; file.flush; exec 'printf 1'", "(exec 'missing' rescue print 1); exit!",
  "file.reopen('file', 'a'); later = File.open('file', 'a'); later.print 2; file.print 1",
  "copy = $stdout.dup; $stdout.flush; copy.print 2; print 1", "file.set_encoding('iso-2022-jp'); file.print 0x3042.chr('utf-8')",
  "print 'a' * 20_000; file.print 'a' * 20_000; print 1; file.print 1; exit!"
].each do |ending|
  status = run("#{WRITES}; #{ending}")
  out, file = %w[out file].map { File.read(it).sub(/a{100,}/) { "(#{$&.size} bytes)" } }
  puts "#{ending} => #{[status, out, file, File.read("err")[0]].inspect}"
end

def attempt(name)
  yield
  puts "#{name}: no error"
rescue SystemCallError, IOError => error
  puts "#{name}: #{error.class}"
end

def broken_pipe = IO.pipe.tap { it.first.close }.last.tap { it.sync = false }

{ "full disk" => -> { File.open("/dev/full", "w") }, "closed pipe" => -> { broken_pipe } }.each do |kind, open|
  {
    buffered: ->(io) { io.write("a") }, large: ->(io) { io.write("a" * 100_000) }, several: ->(io) { io.write("a" * 100_000, "b") },
    flush: ->(io) { (io << "a").flush }, close: ->(io) { (io << "a").close }, sync: ->(io) { io.sync = true; io.puts(1) },
    lines: ->(io) { 10_000.times { io.puts(it) } }, syswrite: ->(io) { io.syswrite("a") }, nonblock: ->(io) { io.write_nonblock("a") },
    fsync: ->(io) { (io << "a").fsync }, dup: ->(io) { (io << "a").dup }, reopen: ->(io) { (io << "a").reopen("file", "w") },
    copy_stream: ->(io) { IO.copy_stream(RUBY, io) }, marshal: ->(io) { Marshal.dump("a" * 100_000, io) }
  }.each do |name, action|
    io = open.call
    attempt("#{kind}, #{name}") { action.call(io) }
    attempt("  then close") { io.close }
  end
  ["print 1", "print 1; $stdout.flush", "loop { puts 1 }", "p 1", "(print 'a' * 100_000) rescue exit 7"].each do |source|
    io = open.call
    puts "#{kind} as stdout, #{source} => #{run(source, out: io)} #{File.read("err")[/Errno::\w+/]}"
    io.close
  end
end
attempt("File.write") { File.write("/dev/full", "a") }
attempt("File.open with a block") { File.open("/dev/full", "w") { it.print "a" } }
puts run("Process.setrlimit(:FSIZE, 5); trap(:XFSZ, 'IGNORE'); File.write('file', '12345678') rescue exit 7"), File.read("file")
