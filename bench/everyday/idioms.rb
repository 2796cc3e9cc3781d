# Small pieces of ordinary Ruby: Enumerable chains, value objects, dynamic calls, hashes, strings and exceptions.

def measure(label)
  result = nil
  times = Array.new(Integer(ENV.fetch("BENCH_ROUNDS", 25))) do
    start = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
    result = yield
    Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - start
  end
  puts "#{label} #{result}"
  $stderr.puts "time #{label} #{times.min}"
end

NUMBERS = (1..1000).to_a.freeze
WORDS = NUMBERS.map { |n| "word#{n * 7919 % 251}" }.freeze
TABLE = NUMBERS.first(100).to_h { |n| [:"key#{n}", n] }.freeze
Pair = Struct.new(:left, :right)
Money = Data.define(:amount, :currency)

class Vector
  attr_reader :x, :y

  def initialize(x, y)
    @x = x
    @y = y
  end

  def +(other) = Vector.new(x + other.x, y + other.y)
end

class Ghost
  def method_missing(name, value) = name == :double ? value * 2 : super
  def respond_to_missing?(name, _) = name == :double
end

class Base
  def weight = 1
  def total(extra) = weight + extra
end

KINDS = Array.new(8) { |n| Class.new(Base) { class_eval("def weight = #{n}; def total(extra) = super + 1") }.new }.freeze

def options(size:, scale: 2, offset: 0) = size * scale + offset
def count_all(*values) = values.size
def forward(...) = options(...)
def relay(*values, &block) = count_all(*values, &block)
def bounds(n) = [n - 1, n + 1]

def classify(value)
  case value
  when Integer then 1
  when String then 2
  when :a, :b, :c then 3
  else 4
  end
end

def unwrap(value)
  case value
  in [first, _] then first
  in { amount: } then amount
  in Integer => n then n
  end
end

measure("map_select_sum") { 200.times.sum { NUMBERS.map { |n| n * 3 }.select { |n| n.odd? }.sum } }
measure("symbol_blocks") { 200.times.sum { NUMBERS.select(&:even?).map(&:succ).size } }
measure("inject") { 200.times.sum { NUMBERS.inject(0) { |sum, n| sum + n } + (1..1000).inject { |a, b| a ^ b } } }
measure("with_index") { 100.times.sum { NUMBERS.each_with_index.map { |n, i| n * i }.last + NUMBERS.map.with_index { |n, i| n + i }.last } }
measure("min_by_sort_by") { 50.times.sum { NUMBERS.min_by { |n| (n - 400).abs } + NUMBERS.sort_by { |n| n * 31 % 97 }.size } }
measure("group_by_tally") { 50.times.sum { WORDS.group_by { |word| word.size }.size + WORDS.tally.size } }
measure("hash_each") { 1000.times.sum { total = 0; TABLE.each { |_, value| total += value }; total } }
measure("hash_map") { 500.times.sum { TABLE.map { |_, value| value }.size + TABLE.select { |_, value| value > 50 }.size } }
measure("hash_count") { 100.times.sum { counts = Hash.new(0); WORDS.each { |word| counts[word] += 1 }; counts.size } }
measure("hash_literal") { 100_000.times.sum { |n| { id: n, name: :x, size: 2 }[:size] } }
measure("small_objects") { sum = Vector.new(0, 0); 200_000.times { |n| sum += Vector.new(n, 1) }; sum.x }
measure("struct") { 100_000.times.sum { |n| Pair.new(n, 1).right } }
measure("data") { 50_000.times.sum { |n| Money.new(amount: n, currency: :eur).amount } }
measure("keywords") { 200_000.times.sum { |n| options(size: n, offset: 1) } }
measure("forwarding") { 100_000.times.sum { |n| forward(size: n) + relay(n, n) } }
measure("multiple_values") { 200_000.times.sum { |n| low, high = bounds(n); high - low + [low, high].max } }
measure("megamorphic") { 200_000.times.sum { |n| KINDS[n & 7].total(n) } }
measure("send") { names = %i[x y]; point = Vector.new(1, 2); 200_000.times.sum { |n| point.send(names[n & 1]) } }
measure("method_missing") { ghost = Ghost.new; 100_000.times.sum { |n| ghost.double(n) } }
measure("lambda") { add = ->(a, b) { a + b }; 200_000.times.inject(0) { |sum, n| add.call(sum, n) } }
measure("case_when") { values = [1, "s", :c, 2.0]; 200_000.times.sum { |n| classify(values[n & 3]) } }
measure("case_in") { values = [[1, 2], { amount: 2 }, 3]; 100_000.times.sum { |n| unwrap(values[n % 3]) } }
measure("interpolation") { 100_000.times.sum { |n| "item #{n}: #{WORDS[n % 1000]}".size } }
measure("append") { out = +""; 200_000.times { |n| out << WORDS[n % 1000] << " " }; out.size }
measure("globals") { $count = 0; 200_000.times { $count += 1 }; $count }
measure("rescue") { 10_000.times.sum { |n| (n.odd? ? raise(ArgumentError, "no") : 1) rescue 2 } }
measure("loop_break") { 2000.times.sum { n = 0; loop { n += 1; break n if n == 100 } } }
