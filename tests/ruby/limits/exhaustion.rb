# Running out of memory raises, whatever used it up, and the program can go on once it has let go.
# `exhaustion.rb MEGABYTES [PATTERN]` sets how much memory there is.
# test: balas-only
# test: once
Pair = Struct.new(:left, :right)
Holder = Class.new { def initialize(held) = (@a = @b = @c = held) }

def hoard = (0..).inject(nil) { |kept, number| [yield(number), kept] }

def grow(value) = loop { value = yield(value) }

ACTIVITIES = {
  "objects" => -> { grow(nil) { Holder.new(it) } },
  "Structs" => -> { grow(nil) { Pair.new(it, 1.0e300) } },
  "Procs" => -> { grow(nil) { |last| -> { last } } },
  "short Strings" => -> { hoard { "item #{it}" } },
  "long Strings" => -> { hoard { "x" * 100_000 } },
  "Hashes" => -> { hoard { { a: it, "b" => it } } },
  "Symbols" => -> { hoard { :"symbol#{it}" } },
  "Bignums" => -> { hoard { (1 << 10_000) + it } },
  "large Bignums" => -> { (1 << 68_000_000).then { |large| hoard { -large + it } } },
  "Regexps" => -> { hoard { /a#{it}+|b/ } },
  "matches" => -> { hoard { "abc".match(/(b)/) } },
  "classes" => -> { hoard { Class.new { def a = 1 } } },
  "evals" => -> { hoard { eval("-> { [#{it}, 'a'] }") } },
  "exceptions" => -> { hoard { raise "a" rescue $! } },
  "threads" => -> { hoard { Thread.new { sleep } } },
  "fibers" => -> { hoard { Fiber.new { Fiber.yield }.tap(&:resume) } },
  "one Array" => -> { grow([1]) { it.concat(it) } },
  "one Hash" => -> { grow({}) { it[it.size] = 1; it } },
  "one Queue" => -> { grow(Queue.new) { it << 1 } },
  "one Bignum" => -> { grow(3) { it << it.bit_length } },
  "String#+" => -> { grow("a") { it + it } },
  "String#<<" => -> { grow(+"a") { it << it } },
  "interpolation" => -> { grow("a") { "#{it}#{it}" } },
  "Array#+" => -> { grow([1]) { it + it } },
  "splats" => -> { grow([1]) { [*it, *it] } },
  "join" => -> { grow("a") { [it, it].join } },
  "format" => -> { grow("a") { format("%s%s", it, it) } },
  "pack" => -> { grow("a") { [it, it].pack("a*a*") } },
  "gsub" => -> { grow("a") { "bb".gsub("b", it) } },
  "Marshal" => -> { grow("a") { Marshal.dump([it, it.dup]) } },
  "copies of a String" => -> { ("a" * (ROOM / 2)).then { |large| hoard { large.reverse.upcase } } },
  "copies of an Array" => -> { ([1] * (ROOM / 16)).then { |large| hoard { large.reverse } } },
  "read" => -> { File.read("/dev/zero") },
  "gets" => -> { File.open("/dev/zero", &:gets) },
  "Range#to_a" => -> { (1..2**40).to_a },
  "chars" => -> { ("a" * (ROOM / 8)).chars },
  "split" => -> { ("a " * (ROOM / 16)).split },
  "lines" => -> { ("a\n" * (ROOM / 16)).lines },
  "scan" => -> { ("a" * (ROOM / 8)).scan(/a/) },
  "bytes" => -> { ("a" * (ROOM / 2)).bytes },
  "unpack" => -> { ("a" * (ROOM / 2)).unpack("C*") },
  "Marshal.load" => -> { Marshal.load("\x04\b[\x04#{[ROOM / 16].pack("V")}#{"[\0" * (ROOM / 16)}") }
}.freeze

ROOM = Integer(ARGV.fetch(0, 64)) << 20
$stdout.sync = true
ACTIVITIES.select { |name, _| name.match?(ARGV.fetch(1, "")) }.each do |name, activity|
  child = fork do
    Process.setrlimit(:AS, File.read("/proc/self/status")[/VmSize:\s*(\d+)/, 1].to_i * 1024 + ROOM)
    errors = Array.new(2) do
      activity.call
    rescue NoMemoryError, FiberError => error
      (Thread.list - [Thread.current]).each(&:kill).each(&:join)
      error.class
    end
    GC.start
    puts "#{name}: #{errors.uniq.join(", ")}, and then #{Array.new(100_000) { it.to_s }.size} Strings"
  end
  puts "#{name}: #{$?.to_s[/\d+ (.*)/, 1]}" unless Process.wait2(child).last.success?
end
