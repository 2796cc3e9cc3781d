# A tenth of `loops.rb`'s work, written each of the other usual ways.

def now = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)

def report(label, start, sums)
  $stderr.puts "time #{label} #{now - start}"
  puts sums.sum
end

u = Integer(ARGV.fetch(0, 40))

start, a = now, Array.new(1000, 0)
1000.times { |i| 100_000.times { |j| a[i] += j % u } }
report("times", start, a)

outer, inner = (0...1000).to_a, (0...100_000).to_a
start, a = now, Array.new(1000, 0)
outer.each { |i| inner.each { |j| a[i] += j % u } }
report("array_each", start, a)

start, a = now, Array.new(1000, 0)
i = 0
while i < 1000
  j = 0
  while j < 100_000
    a[i] += j % u
    j += 1
  end
  i += 1
end
report("while", start, a)

start, a = now, Array.new(1000, 0)
i = 0
loop do
  j = 0
  loop do
    a[i] += j % u
    break if (j += 1) == 100_000
  end
  break if (i += 1) == 1000
end
report("loop", start, a)
