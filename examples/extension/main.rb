require "stats"

def collatz_steps(n)
  steps = 0
  until n == 1
    n = n.even? ? n / 2 : 3 * n + 1
    steps += 1
  end
  steps
end

# This loop is compiled, and calls Stats#<< in C from the compiled code.
stats = Stats.new
1.upto(300_000) { |n| stats << collatz_steps(n) }
puts "Collatz steps of #{stats.count} numbers: mean #{stats.mean.round(3)}, variance #{stats.variance.round(3)}"

begin
  Stats.new.variance
rescue RangeError => error
  puts "raised in C, rescued in Ruby: #{error.message}"
end
