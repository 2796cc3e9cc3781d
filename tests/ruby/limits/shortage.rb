# A large allocation that does not fit raises where it is made, once, and however often it is tried.
# test: once
ROOM = 100 << 20
$stdout.sync = true

def with_little_memory(name)
  child = fork do
    Process.setrlimit(:AS, File.read("/proc/self/status")[/VmSize:\s*(\d+)/, 1].to_i * 1024 + ROOM)
    puts "#{name}: #{yield}"
  end
  puts "#{name}: failed" unless Process.wait2(child).last.success?
end

def refused?
  yield
  false
rescue NoMemoryError
  true
end

with_little_memory("just too large") do
  [-> { "a" * (ROOM + (8 << 20)) }, -> { Array.new(ROOM / 7) }].map { |make| Array.new(50) { refused?(&make) }.tally }
end

with_little_memory("keeping everything") do
  kept = []
  refusals = Array.new(200) { refused? { kept << "a" * (30 << 20) } }.count(true)
  [kept.size, refusals, Array.new(1000) { it.to_s }.size]
end

with_little_memory("a copy") do
  text = "a" * (ROOM * 2 / 3)
  %i[reverse upcase succ].map { |name| Array.new(30) { refused? { text.send(name) } }.tally }
end
