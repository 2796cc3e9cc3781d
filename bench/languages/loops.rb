# A billion turns of two nested loops, over Ranges, at the top level of a script.

start = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
u = Integer(ARGV.fetch(0, 40))
r = 7919
a = Array.new(10_000, 0)
(0...10_000).each do |i|
  (0...100_000).each do |j|
    a[i] += j % u
  end
  a[i] += r
end
puts a[r]
$stderr.puts "time loops #{Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - start}"
