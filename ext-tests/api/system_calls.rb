require "system_calls"
require_relative "fixtures/show"

Dir.chdir(ENV.fetch("SCRATCH"))
$stdout.sync = true
def Warning.warn(message) = puts(message.sub(/.*warning: /, ""))

["a", "/", "//", "dir.d/name.tar.gz", "/a/.profile", "..x.y", "a.", "a/b.c//"].each { puts "#{it} #{name_parts(it)}" }

Dir.mkdir("globs") unless Dir.exist?("globs")
Dir.chdir("globs") do
  %w[a.txt b.txt .hidden stop tail].each { File.write(it, it) }
  fields = %i[dev ino mode nlink uid gid rdev size blksize blocks atime mtime ctime]
  p fields.reject { status_of("a.txt").send(it) == File.stat("a.txt").send(it) }, status_of("/dev/null").rdev_minor
  show { status_of("absent").size }
  p globbed("*.txt", 0), globbed("{b,a}.txt", 0), globbed("*", 0), globbed("*d*", File::FNM_DOTMATCH)
end

pipes = [IO.pipe, IO.pipe]
pipes[1][1].write("x")
puts readable(pipes[0][0], pipes[1][0])
ends = pipes.flatten.each { it.close_on_exec = false }
close_before_exec(ends[1].fileno, { ends[2].fileno => true, ends[3].fileno => false })
p ends.map(&:close_on_exec?)

file = File.open("finalized", "w") << "buffered"
p finalize(file), File.read("finalized")

p Process.wait2(try_spawn(["exit 3"]))[1].exitstatus
puts try_spawn(["no-such-program", "x"]), try_spawn(["true", { chdir: "absent" }])
p ["echo $((6 * 7)); exit 4", "  "].map { Process.wait2(shell(it))[1].exitstatus }

def ending(&) = Process.wait2(fork(&))[1].termsig
p(ending { trap(:TERM) {} and die_by(15) })
trap(:INT, "DEFAULT") # A background job inherits an ignored SIGINT.
p(ending { finalize_signals or Process.kill(:INT, $$) and sleep 5 })
reader, writer = IO.pipe
pid = fork do
  Process.setrlimit(:CORE, 0)
  $stderr.reopen(writer)
  fail_assertion
end
writer.close
p reader.read.b.scan(/here\.c:12|a == b|a is 34/).uniq, Process.wait2(pid)[1].termsig

set_title(5)
p File.read("/proc/self/cmdline")[/[^\0]*/]

File.write("feature.rb", 'p provided("feature")')
$LOAD_PATH << Dir.pwd
p provided("feature"), require("feature"), provided("feature")

p stack_words.positive?, wiped(+"secret")
