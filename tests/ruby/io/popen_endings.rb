# How the block of `popen` ends, in the child and in a killed thread.
$stdout.sync = true
begin
  IO.popen("-") { |pipe| pipe ? p(pipe.read) : raise("in the child") }
rescue RuntimeError
  puts "the child went on"
end

opened = Queue.new
reader = Thread.new { IO.popen(["sleep", "600"]) { |pipe| opened << pipe.pid and sleep } }
pid = opened.pop
p reader.kill.join.status
Process.kill(:KILL, pid)
