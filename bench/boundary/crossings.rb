# Each way of crossing between Ruby and C, through one binary on both rubies.
require "crossings"

class Counter
  def initialize = @total = 0
  def step(total) = total + 1
end

# The loop is in a method of its own, called many times, so that both JITs compile it.
def measure(label, thousands, body)
  eval <<~RUBY
    def thousand_#{label}(counter)
      sum = i = 0
      #{body}
      sum
    end
  RUBY
  counter, name = Counter.new, :"thousand_#{label}"
  100.times { send(name, counter) }
  start = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
  result = thousands.times.sum { send(name, counter) }
  warn "time #{label} #{Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - start}"
  puts "#{label} #{result}"
end

def repeated(expression) = "sum += #{expression} while (i += 1) <= 1000"

measure :fixed_arguments, 20_000, repeated("C.fixed(i, 2)")
measure :optional_arguments, 20_000, repeated("C.optional(i)")
measure :keyword_arguments, 2_000, repeated("C.keyword(i, scale: 2)")
measure :funcall, 5_000, "sum = C.call_back(counter, 1000)"
measure :yield, 5_000, "C.yield_each(1000) { |n| sum += n }"
measure :strings, 3_000, repeated("C.make_string.bytesize")
measure :arrays, 3_000, repeated("C.make_array(i).size")
measure :hashes, 2_000, repeated("C.make_hash(i)")
measure :typed_data, 3_000, repeated("C.make_data(i)")
measure :instance_variables, 5_000, repeated("C.bump(counter)")
measure :raise_and_protect, 300, repeated("C.raise_and_protect(i)")
measure :releasing_the_lock, 2_000, repeated("C.unlock(i)")
