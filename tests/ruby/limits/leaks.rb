# Whatever a program discards is reclaimed: memory in the last third of a run peaks within 5% of the middle third.
# `leaks.rb ROUNDS [PATTERN]` makes a longer run, and prints the peaks.
# test: balas-only
# test: once
class Subject
  def answer = 0
end

subject = Subject.new
ACTIVITIES = {
  "evals" => ->(n) { eval("[#{n}, :a, 'b#{n}', 1.5].map { |item| item }") },
  "redefinitions" => ->(n) { Subject.class_eval("def answer = #{n}") && subject.answer },
  "redefinitions of hot methods" => ->(n) { (n % 50).zero? && Subject.class_eval("def answer = #{n}") && 2000.times { subject.answer } },
  "define_method" => ->(n) { Subject.define_method(:other) { n } && subject.other },
  "Symbols" => ->(n) { "symbol#{n}".to_sym.then { [it.to_proc, subject.respond_to?(it), { it => 1 }] } },
  "missing methods" => ->(n) { subject.__send__(%i[send public_send method][n % 3], "missing#{n}") rescue NameError },
  "missing constants" => ->(n) { Subject.const_defined?("Missing#{n}") || Subject.const_get("Missing#{n}") rescue NameError },
  "Regexps" => ->(n) { /(?<digits>#{n})[a-z]+/.match("a#{n}b")[:digits] },
  "hot Regexps" => ->(n) { (n % 50).zero? && /#{n}\w+|b/.then { |regexp| 600.times { regexp.match?("ab") } } },
  "classes" => ->(n) { Class.new(Subject) { include Comparable; def answer = super }.new.answer },
  "singleton classes" => ->(n) { Subject.new.extend(Comparable).tap { def it.answer = 1 }.answer },
  "Structs" => ->(n) { (n % 4).zero? && Struct.new(:a, :b).new(n, n).a },
  "Bignums" => ->(n) { (n << 2000) * n },
  "threads" => ->(n) { (n % 10).zero? && Thread.new { n }.value },
  "fibers" => ->(n) { Fiber.new { Fiber.yield(n) }.resume }
}.freeze

def resident_kilobytes = File.read("/proc/self/status")[/VmRSS:\s*(\d+)/, 1].to_i

$VERBOSE = nil
$stdout.sync = true
third = Integer(ARGV.fetch(0, 30_000)) / 3
# A short run ends before the heap has reached its steady size, unless it collects by itself.
is_short = ARGV.empty?
ACTIVITIES.select { |name, _| name.match?(ARGV.fetch(1, "")) }.each do |name, activity|
  child = fork do
    _, middle, last = peaks = Array.new(3) do |part|
      (part * third...(part + 1) * third).each_slice(1000).map do |numbers|
        numbers.each(&activity)
        GC.start if is_short
        resident_kilobytes
      end.max
    end
    puts "#{name}: #{last <= middle * 1.05 ? "flat" : "grows"}#{" #{peaks} kB" unless is_short}"
  end
  puts "#{name}: #{$?}" unless Process.wait2(child).last.success?
end
