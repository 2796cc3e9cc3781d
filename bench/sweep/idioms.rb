# Syntax and idioms of applications, and operations of classes that the other lists leave out.

require_relative "../sweep"
require "stringio"
require "strscan"

Warning[:experimental] = false

SETUP = <<~'RUBY'
  a = Array.new(n) { |i| i * 7919 % 1009 }; words = a.map { "word_#{it}" }; mixed = a.map { [it, it.to_s, it / 3.0, nil, :"s#{it}"][it % 5] }; bigs = a.map { it << 70 }; times = a.map { Time.at(it, in: "Z") }
  records = a.each_with_index.map { |v, i| { id: i, name: "n#{v}", tags: [:a, :b], meta: { score: v } } }; keys = records.map { it.slice(:name) }; points = a.map { Point.new(it, 1) }; grid = Array.new(n / 8) { a.first(8) }
  options = { a: 1, b: 2, c: 3 }; h = words.each_with_index.to_h; by_point = points.to_h { [it, 1] }; by_pair = a.to_h { [[it, "x"], 1] }; by_float = a.to_h { [it * 1e-320, 1] }; ranges = a.map { it..it + 3 }; objects = a.map { Node.new(it) }
  text = words.each_slice(4).map { "#{it.join(" ").capitalize}.\n" }.join; accented = text.tr("o", "ö"); binary = Random.new(1).bytes(n * 8); html = "<a href='x'>&</a> " * n; camel = "ActiveRecordHTTPBase::FooBar"; dna = "acgt" * n; node = Node.new(1); buffer = IO::Buffer.new(n * 8)
RUBY
Point = Data.define(:x, :y)

module Loud
  def describe = "#{super}!"
end

module Doubling
  refine(Integer) { def double = self * 2 }
end

class Node
  prepend Loud
  attr_reader :value

  def initialize(value) = @value = value
  def describe = "node"
  def to_s = "node #{value}"
  def inspect = to_s
  def ==(other) = other.is_a?(Node) && secret == other.secret
  alias eql? ==
  def hash = [self.class, value].hash
  def coerce(number) = [number, value]
  def to_ary = [1, 2]
  def to_proc = ->(v) { v }
  def deconstruct_keys(_) = { value: }
  def collect(*all, **named, &block) = all.size + named.size
  def forward(...) = collect(...)
  ruby2_keywords def legacy(*all) = collect(*all)
  def each_twice = block_given? ? (yield 1; yield 2, 3) : to_enum(:each_twice)
  def memo = @memo ||= value
  def retrying(tries = 0) = begin; raise "no" if (tries += 1) < 3; rescue; retry; end

  protected def secret = value

  using Doubling
  def doubled = value.double
end

Sweep.run(SETUP, DATA.read)

__END__
node.describe  node.doubled  node.forward(1, 2, a: 1)  node.legacy(1, a: 1)  node.collect(*a)  node.collect(**options)  node.collect(1, *a, 2, **options, d: 4)  node.collect(**h)  node.each_twice.to_a  node.each_twice.map { |v, w| w }  node.retrying  1 + node  a.map(&node)  (v, w = node; v)  [*a, *words]  (v, *w, y = a; w)
mixed.count { case it when Integer then 1 when String, Symbol then nil when nil then 2 end }  words.count { case it when "a", "b" then 1 when /7\z/ then 2 end }  a.count { case it when 0..9 then 1 when 10...99 then nil else 2 end }  records.count { it in { name: String, meta: { score: 5.. } } }  objects.count { it in { value: 1 | 2 } }  grid.count { it in [Integer, *, 0] }  a.select { true if (it == 0)..(it == 7) }
mixed.map(&:to_s)  mixed.inspect  mixed.join("-")  mixed.compact.uniq  mixed.group_by(&:class)  mixed.grep(Numeric)  mixed.hash.class  mixed.map { "#{it}" }  mixed.sort_by(&:to_s).size  mixed.tally  mixed.count(nil)  mixed.index(:none)  mixed - [nil]  mixed.map(&:dup)  mixed.all?(&:frozen?)  bigs.sum  bigs.sort  bigs.uniq  bigs.map(&:to_s)  times.sort  times.max  times.uniq.size  times.group_by(&:min).size
objects.uniq.size  objects.include?(Node.new(-1))  objects.to_set.size  objects.join  objects.inspect  objects == objects.map(&:dup)  (objects - objects.first(3)).size  objects.flatten.size  objects.sum(&:value)  objects.map(&:memo)  points.uniq  points.map(&:to_h)  points.sort_by(&:x).size  points.count { by_point[it] }  a.count { by_pair[[it, "x"]] }  a.count { by_float[it * 1e-320] }  ranges.uniq  ranges.any?(5000)  ranges.flat_map(&:to_a)
records.map { it.merge(x: 1) }  records.map { it.dig(:meta, :score) }  records.map { it.except(:meta) }  records.map { it.transform_keys(&:to_s) }  records.map(&:dup)  records.sort_by { [-it[:meta][:score], it[:id]] }  records.inspect  records == records.map(&:dup)  keys.uniq  records.to_h { [it[:id], it] }  records.map { it.values_at(:id, :name) }  records.inject(:merge)  Marshal.load(Marshal.dump(records))  records.map { it.reject { |_, v| v.nil? } }  records.map { it.fetch(:none) { 0 } }
grid.transpose  grid.map(&:sum)  grid.map(&:reverse)  grid.each_with_index.flat_map { |row, y| row.each_index.map { [it, y] } }  grid.inject { |v, w| v.zip(w).map(&:sum) }  grid.map { it.join(",") }  grid.to_h { |k, *v| [k, v] }  grid.sort  grid.max_by(&:max)  grid.map { it.each_cons(2).all? { |v, w| v <= w } }  grid.map { it.each_slice(2).to_a }  grid.map { it.minmax }  grid.map { it.sort.reverse }  grid.map { it.rotate.first(3) }  grid.product([1]).size
h.sort_by { |k, v| [-v, k] }.first(3)  h.min_by(2) { |_, v| v }  h.each_slice(2).count  h.each_with_index.to_a  h.zip(a)  h.group_by { |k, _| k.size }.transform_values(&:size)  h.select { |k, _| k.end_with?("1") }.keys  h.each_pair.count  h.each_value.sum  h.keys.each_with_index.to_h  h.reverse_each.first  h.uniq { |_, v| v % 3 }  h.each_cons(2).count  h.chunk { |_, v| v.even? }.count  h.take_while { |_, v| v >= 0 }  h.lazy.map { |k, _| k }.first(2)  h.find_index { |_, v| v < 0 }  h.none? { |_, v| v < 0 }  h.sum { it[1] }  h.map { |k, v| "#{k}=#{v}" }.join("&")
words.map { it.split("_").map(&:capitalize).join }  words.map { it.tr("_", "-") }  words.map { it.sub(/\d+/) { |v| v.reverse } }  words.map { it[0].upcase + it[1..] }  words.map { it.chars.sort.join }  words.map { it.center(20, "*") }  words.map { it.delete("^0-9").to_i }  words.map { it.unpack1("a4") }  words.map(&:succ)  words.map(&:to_sym).map(&:name)  words.map { it * 2 }  words.map { it.each_char.count { |c| c > "m" } }  words.map { it.scan(/\d/).sum(&:to_i) }  words.map(&:freeze).map(&:-@)  words.map { it.encode("UTF-8").b }  words.map { it =~ /(\d+)/ && $1 }  words.map { /(?<v>\d+)/.match(it)[:v] }  words.map { it.ljust(12) + "|" }  words.map { "%-12s" % it }  words.max_by(&:length)  words.sort { |v, w| v.casecmp(w) }.size
camel.gsub(/([A-Z]+)([A-Z][a-z])/, '\1_\2').gsub(/([a-z\d])([A-Z])/, '\1_\2').tr("-", "_").downcase  camel.split("::").last  html.gsub(/[&<>']/, "&" => "&amp;", "<" => "&lt;", ">" => "&gt;", "'" => "&#39;")  html.gsub(/<.*?>/, "")  html.scan(/href='([^']*)'/)  html.dup.gsub!("&", "and")  html.dup.sub!(/x/, "y")  text.gsub(/^/, "\t")  text.gsub(/(.{1,20})(\s+|\z)/, "\\1\n")  text.lines.map(&:strip)  text.downcase.scan(/\w+/).tally  text.split(/\W+/)  text.split("\n")  text.each_line.with_index.map { |v, i| "#{i}: #{v}" }  text.each_line("").count
accented.gsub(/[^[:ascii:]]/, "?")  accented.scan(/\p{L}+/)  accented.match?(/WÖRD_x/i)  accented.split  accented.strip  accented.lines  accented.tr("a-zö", "A-ZÖ")  accented.each_char.select { it == "ö" }.size  accented.chars.tally  accented.bytes.sum  accented.to_sym.size  accented.unicode_normalized?  accented.b.include?("\xff".b)  accented.codepoints.pack("U*")  accented.ascii_only?  accented.sum  accented[-5..]  accented.dup.insert(n, "x")  accented.dup.slice!(n..)  accented.rpartition(/\s/)  dna.each_char.each_cons(3).count  dna.reverse.tr("acgt", "tgca")  dna.count("gc")  dna.scan(/.../)
binary.inspect  binary.dump  binary.bytes.pack("C*")  binary.unpack("Q*")  binary.unpack("v*")  binary.each_byte.map { it ^ 1 }  binary.bytes.map { "%02x" % it }.join  binary.dup.force_encoding("UTF-8").scrub("?")  binary.reverse  binary.count("\0-\x1f")  binary.index("\0\0\0")  binary.split("\0")  binary.chars  binary.upcase  binary.tr("\x80-\xff".b, "?")  binary.gsub(/[^a-z]/n) { "%%%02X" % it.ord }  binary.encode("UTF-8", "Windows-1252", undef: :replace)  binary.bytes.map(&:chr).join  a.pack("L<*").unpack("L<*")
buffer.set_value(:U32, 0, n)  buffer.get_value(:f64, 8)  buffer.get_string(0, 8)  buffer.set_string(binary)  buffer.clear(1).size  buffer.slice(0, 8).size  buffer.each(:U8).count  buffer.values(:u16).size  buffer.dup.xor!(IO::Buffer.for("ab")).size  StringIO.new(text).each_line.count  StringIO.new.tap { |io| words.each { io.print(it, "\n") } }.string  StringScanner.new(text).then { |v| [v.scan(/(\w+)_(\d+)/), v[2], v.rest] }
a.map { it.digits.sum }  a.map { it.to_s(2).count("1") }  a.map { (it / 7.0).round(2) }  a.map { it.fdiv(3).to_s }  a.map { it.divmod(7) }  a.map { it.clamp(5, 50) }  a.map { Math.sqrt(it).floor }  a.map { it.gcd(360) }  a.sum { Rational(1, it % 9 + 1) }  a.map { it.to_f**2 }  a.map { Complex(it, 1).abs2 }  a.map { [it, 5].max }  a.map { it.pow(3) % 7 }  a.map { -it.abs.pred }  a.inject(0) { |v, w| (v * 31 + w) % 2**64 }  a.inject(14_695_981_039_346_656_037) { |v, w| (v ^ w) * 1_099_511_628_211 & 2**64 - 1 }  a.map { it.step(it + 2).to_a }  a.map { (it..it + 2).sum }  a.map { it.to_f.to_i.chr rescue nil }.size
Ractor.make_shareable(records.map(&:dup)).size  Ractor.shareable?(words)  Ractor.current[:v] = 1  ObjectSpace.define_finalizer(Object.new, Kernel.method(:Integer)).size  TracePoint.new(:call) { 1 }.class  Comparable.instance_method(:<).bind(1).call(2)  $counter = ($counter || 0) % 2 * 0  ARGV.class  __dir__.class  Symbol.all_symbols.class  srand(1).class  sleep(0).class  trap("USR2", "DEFAULT").class  nil.to_a + nil.to_s.chars  Float::MAX.to_i.bit_length  Encoding.default_external.name  Encoding.name_list.class
