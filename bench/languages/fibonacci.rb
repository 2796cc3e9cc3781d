# The sum of naive recursive fibonacci(i) for i below 40, at the top level of a script.

def fibonacci(n)
  return 0 if n == 0
  return 1 if n == 1

  fibonacci(n - 1) + fibonacci(n - 2)
end

start = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
limit = Integer(ARGV.fetch(0, 40))
sum = 0
(1...limit).each { |i| sum += fibonacci(i) }
puts sum
$stderr.puts "time fibonacci #{Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - start}"
