# break and return out of inlined blocks run each ensure on the way, once and in order, whatever the clause does.
LOG = []
def guarded(name)
  yield
ensure
  LOG << name
end

def twice
  begin
    begin
      yield
    rescue KeyError
      LOG << :never
    ensure
      LOG << :inner
    end
  ensure
    LOG << :outer
  end
  :finished
end

def returns(n) = guarded(:a) { twice { return [n] if n.odd? } }
def breaks(n) = [guarded(:a) { twice { break n if n.odd? } }, twice { guarded(:b) { n }; break :out }]

def own_ensure(n)
  count = 0
  guarded(:a) { [1, 2].each { count += it; return count if n.odd? } }
  count
ensure
  LOG << count
end

def overriding(n)
  yield
ensure
  return :overridden if n % 3 == 0
  raise IOError, "in ensure" if n % 7 == 0
end

def overridden(n) = overriding(n) { return :kept }

def looping
  turns = 0
  while (turns += 1) < 4
    begin
      yield turns
    ensure
      next if turns < 3
    end
  end
  :finished
end

def cancelled(n) = looping { return it + n % 2 }

# The clause meets another type late, so compiled code leaves with the jump on its way.
def summing(step)
  yield
ensure
  3.times { LOG << step + it }
end

def late(n) = (kept = n * 0.5; summing(n < 580 ? 1 : 1.5) { kept += 1; break kept }.then { [it, kept] })
def late_return(n) = summing(n < 590 ? 1 : 2r) { guarded(:c) { return n } }

class Built
  attr_reader :steps
  def initialize
    yield
  ensure
    LOG << [@steps = 1].size
  end
end

def constructs(n) = Built.new { break :none if n.odd? }.then { Symbol === it ? it : it.steps }
def in_lambda(n) = -> { guarded(:l) { return n }; :no }.call

def in_rescue(n)
  raise KeyError
rescue KeyError
  guarded($!.class) { return $!.class }
end

TABLE = { a: 1, b: 2, c: 3 }
def searches(n) = [TABLE.find { |_, value| value > n % 3 }, TABLE.each { |key, _| break key }, TABLE[n] = 1, TABLE.delete(n)]

def sees_frame
  yield
ensure
  LOG << binding.local_variables << caller_locations(0, 2).map(&:base_label)
end

def seen(n) = sees_frame { return n % 2 }

%i[returns breaks own_ensure overridden cancelled late late_return constructs in_lambda in_rescue searches seen].each do |name|
  results = (0...600).map do |n|
    LOG.clear
    [(send(name, n) rescue $!.message), LOG.dup, $!]
  end
  puts "#{name} #{results.inspect.sum(32)}", results.last(2).inspect
end

# These blocks are called from native code, or too late, so they are not inlined.
def scanned(n) = guarded(:s) { "a b".gsub(/\w/) { return it if n.odd? } }
def cut(n) = [guarded(:s) { "a b".gsub(/\w/) { break it if n.odd? } }]
def orphan = proc { return it }
def keep(&block) = block
def returns_late(n) = orphan.call(n)
def breaks_late(n) = keep { break it }.call(n)

%i[scanned cut returns_late breaks_late].each do |name|
  p((0...900).map { |n| send(name, n) rescue [$!.message, $!.reason, $!.exit_value == n] }.tally)
end

# The call that such a jump ends may be in an inlined method, and may also fail in other ways.
def through(text, &) = text.gsub(/\w/, &).size

def mixed(n)
  found = through("a b") do
    break :broken if n % 5 == 0
    return :returned if n % 5 == 1
    raise KeyError if n % 5 == 2
    throw :out, :thrown if n % 5 == 3
    through(it) { break }.to_s
  end
  [found, n.odd?]
end

p((0...2000).map { |n| catch(:out) { mixed(n) rescue $!.class } }.tally)
turns = 0
turns += through("a") { break 2 } while turns < 9000
p turns
