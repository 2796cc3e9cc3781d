# The less common operations of collections, text, numbers and times.

require_relative "../sweep"

SETUP = <<~'RUBY'
  a = Array.new(n) { |i| i * 7919 % 1009 }; b = a.reverse; f = a.map { |x| x / 7.0 }; words = a.map { |x| "w#{x}" }; twins = words.map(&:dup)
  symbols = words.map(&:to_sym); nested = a.each_slice(2).to_a; rows = nested.map { Row.new(*it) }; versions = a.map { Version.new(it) }
  h = a.each_with_index.to_h { |v, i| [i, v] }; hs = h.transform_keys { "k#{it}" }; hs2 = hs.transform_keys(&:dup); set = (0...n).to_set; half = (0...n / 2).to_set
  s = words.join(" "); u = s.tr("w", "é"); j = s.tr("w", "語"); sjis = j.encode("Shift_JIS"); wide = u.encode("UTF-16LE"); latin = u.encode("ISO-8859-1"); broken = u.b.tr("1", "\xff".b).force_encoding("UTF-8")
  quoted = u.dump; base64 = [s].pack("m0"); hex = s.unpack1("H*"); doubles = f.pack("G*"); numbers = f.map(&:to_s); md = /(?<word>w\d+) (?<next>w\d+)\z/.match(s); list = List.new(a)
  big = 7**(n + 30); odd = 3**(n + 50); small = n * 31; x = n / 7.0; q = Rational(n, 7); z = Complex(n, 2); t = Time.utc(2020, 1, 2) + n; local = Time.at(t.to_i, 5, :millisecond); zoned = t.getlocal("+09:00")
  row = Row.new(1, n); point = Point.new(1, n); random = Random.new(1); graph = Marshal.dump([rows, versions, symbols, f]); stamp = Marshal.dump(t)
RUBY
Row = Struct.new(:left, :right)
Options = Struct.new(:width, :height, keyword_init: true)
Point = Data.define(:x, :y)

class Version
  include Comparable
  attr_reader :number

  def initialize(number) = @number = number
  def <=>(other) = number <=> other.number
  def inspect = "v#{number}"
end

class List
  include Enumerable

  def initialize(items) = @items = items
  def each(&) = @items.each(&)
end

Sweep.run(SETUP, DATA.read)

__END__
a.union(b)  a.difference(b, [1])  words - twins  words & twins  words == twins  words.eql?(twins)  words <=> twins  nested.uniq  nested.sort  nested.max  nested.hash.class  nested.inspect
words.max  words.min(2)  f.minmax  f.inspect  f.join(" ")  symbols.sort  symbols.join  a.sum(0.0)  a.sum(0r)  a.inject(1, :|)  f.inject(:+)  a.values_at(1..3)
a[(0..).step(2)]  a.fetch_values(0, 1)  nested.rassoc(-1)  nested.flatten(1)  a.dup.rotate!  a.dup.reverse!  a.dup.sort!  a.dup.uniq!  a.dup.compact!  a.dup.fill { it }  a.dup.select!(&:odd?)  a.dup.sort_by! { -it }
a.dup.slice!(1, 2)  a.dup.pop(2)  a.dup.replace(b)  a.dup.tap { it[1..2] = 0 }  a.sample(3, random:).size  a.shuffle(random:).size  a.all?(Integer)  words.any?(/z/)  a.one?(-1)  a.rindex { it < 0 }  a.zip(b) { it }
a.first(3).repeated_permutation(2).to_a  a.first(3).repeated_combination(2).to_a  a.first(4).product(b.first(4))  a.cycle(2) { it }  a.min(3) { |v, w| w <=> v }  a.max_by(3) { -it }  a.minmax { |v, w| w <=> v }  a.to_set
versions.sort  versions.max  versions.include?(Version.new(-1))  versions[0].clamp(versions[1], versions[1])  versions[0] < versions[1]  versions.sort_by(&:number)  rows.sort_by { [it.left, it.right] }  rows.uniq  rows.tally.size
words.sort_by(&:size)  words.sort_by(&:itself)  words.group_by(&:size)  words.tally  words.map(&:upcase)  words.each_with_index.to_h  a.each_slice(2).map(&:sum)  a.each_cons(2).map { |v, w| w - v }  a.each_with_index.select { |v, i| v > i }
a.map.with_index { |v, i| v + i }  a.select.with_index { |_, i| i.odd? }  a.each_with_index.max_by { |v, _| v }  a.each_index.select { a[it].odd? }  a.reverse_each.first(2)  a.each.with_object([]).to_a.size  a.slice_before(&:odd?).to_a  a.slice_after(7).to_a
list.to_a  list.map { it + 1 }  list.select(&:odd?)  list.include?(-1)  list.first  list.first(3)  list.min  list.minmax  list.sum  list.sort  list.count  list.inject(:+)  list.each_slice(2).to_a  list.each_cons(2).to_a
list.zip(a)  list.all? { it >= 0 }  list.find { it < 0 }  list.find_index(-1)  list.uniq  list.tally  list.each_with_index.to_a  list.reverse_each { it }  list.grep_v(1..9)  list.drop(2)  list.lazy.map { it }.to_a
(1..).lazy.select(&:even?).map { it * 2 }.first(n)  a.lazy.reject(&:odd?).take(3).to_a  a.lazy.flat_map { [it, it] }.uniq.to_a  a.lazy.zip(b).drop(1).first(2)  a.lazy.filter_map { it }.with_index.to_a  a.lazy.size
Enumerator.produce(1) { it + 1 }.take(n)  (a.each + b).to_a  Enumerator.product(a, [1, 2]).count  a.each.size  a.to_enum.then { |e| loop { e.next } }.size  a.each.peek  1.step(by: 2).first(n)  (1..n).step(2).sum  (1..n).each_slice(4).to_a  n.times.map { it }
hs == hs2  hs.eql?(hs2)  hs >= hs2  hs.inspect  hs.dup.rehash  hs.dup.update(hs2)  hs.dup.compare_by_identity.size  hs.dup.clear  hs.dup.delete_if { |_, v| v.odd? }  hs.dup.transform_values!(&:succ)  hs.transform_keys(&:to_sym)  hs.fetch_values("k1", "k2")
hs.assoc("k1")  hs.rassoc(-1)  hs.filter_map { |k, v| k if v.odd? }  hs.each_with_index.map { |(_, v), i| v + i }  hs.each_with_object({}) { |(k, v), to| to[v] = k }  hs.partition { |_, v| v.odd? }  hs.all? { |_, v| v >= 0 }  hs.flat_map { |k, v| [k, v] }
hs.max_by { |_, v| v }  hs.inject(0) { |sum, (_, v)| sum + v }  hs.first(2)  hs.to_proc.call("k1")  { **hs, "x" => 1 }  Hash[nested]  Hash.new(0).tap { |counts| words.each { counts[it] += 1 } }  Hash.new { |to, k| to[k] = [] }.tap { |to| a.each { to[it % 9] << it } }.size
set ^ half  set.disjoint?(half)  set > half  set.map { it }  set.select(&:odd?)  set.dup.delete_if(&:odd?)  set.classify(&:odd?).size  set.hash.class  set.inspect  set.dup.merge(a)  set.dup.subtract(a)  set.sum  set.min  set.first  set.join(",")  words.to_set
(1..n).minmax  (1..n).last(3)  (1..n).first(3)  (1..n).count  (1..n).bsearch { it >= 5 }  (0.0..n).bsearch { it >= 5 }  (1..n).inject(:+)  (1..n).overlap?(3..4)  (1..n).hash.class  (1..n).to_s  (1..n) === x  ("a".."zz").include?("q")  ("a".."z").cover?("q")  (1.0..n).step(0.5).to_a  (t..t + 9).cover?(t)
s.each_grapheme_cluster.count  u.grapheme_clusters  u.unicode_normalize(:nfd)  j.reverse  j.chars  j.center(n * 9, "語")  j[-2]  j[n, 3]  j.rindex("語")  j.index("語", n)  j.count("語")  j.delete("語")  j.squeeze  j.succ  j.inspect  j.ord  j.chop  j.split("語")  j.gsub("語", "x")  j.scan(/./)
u.downcase  u.swapcase  u.capitalize  u.downcase(:fold)  u.casecmp?(u)  s.casecmp(s)  u.each_char { it }  u.each_codepoint { it }  u.byteindex("zz")  u.byterindex("zz")  u.rindex(/é/)  u.start_with?(/é/)  u.partition(/ /)  u.unpack("U*")  a.pack("U*")  quoted.undump  u + s  u.dup.tap { it[n] = "x" }
j.encode("Shift_JIS")  j.encode("EUC-JP")  sjis.encode("UTF-8")  wide.encode("UTF-8")  latin.encode("UTF-8")  u.encode("ISO-8859-1")  s.encode("US-ASCII")  u.encode("US-ASCII", undef: :replace)  u.encode(xml: :text)  s.encode(crlf_newline: true)
sjis.size  sjis.chars.size  sjis.reverse  sjis.index("zz")  wide.size  wide.inspect  broken.scrub  broken.size  broken.inspect  broken.encode("UTF-16LE", invalid: :replace)  Encoding.find("utf-8")  Encoding.compatible?(s, u)  Encoding::Converter.new("UTF-8", "UTF-16BE").convert(u)  233.chr("UTF-8")  65.chr
s.tr_s("0-9", "x")  s.tr("^0-9", "_")  s.delete("0-4", "^2")  s.count("w")  s.squeeze(" ")  s.split(" ", 3)  s.split("")  s.split(/(\d) /)  s.split { it }  s.each_line(" ", chomp: true).to_a  s.rjust(n * 9, "ab")  s.delete_suffix("x")  s.rstrip  s.chomp("1")  s.chr  s.dup.clear  s.dup.concat("a", "b")  s.dup.bytesplice(1, 2, "x")
s.gsub(/(w)(\d)/, '\2\1')  s.gsub(/(?<digit>\d)/, '<\k<digit>>')  s.gsub(/\s+/, "")  s.gsub(/\b\w/) { $&.upcase }  s.sub(/\d+\z/, "")  s.scan(/(w)(\d+)/)  s.scan("w1")  s.match?(/W\d{5}/i)  s.index(/\d{4}x/)  u.match?(/\p{Upper}/)  s[/w(\d)/, 1]  "a".upto("zz").count  "ff".hex  "777".oct  "zz".to_i(36)
md.captures  md.named_captures  md[:word]  md.pre_match  md.offset(1)  md.values_at(1, 2)  md.deconstruct_keys(nil)  md.inspect  Regexp.new("w(\\d+)-#{n}")  /#{small}x/.source  /a.b/i.to_s  /a/ == /a/  :name.inspect  :"two words".inspect  :name.upcase  :name.succ  :name[1, 2]  :name.start_with?("n")  :"k#{small}"
base64.unpack1("m0")  s.unpack1("H*")  [hex].pack("H*")  s.unpack1("B*")  [s].pack("M")  [s].pack("u")  f.pack("G*")  doubles.unpack("G*")  a.pack("w*")  a.pack("s>*")  s.unpack("C*")  s.unpack("a2 n A3 @1 C")  [1, 2, "ab"].pack("nCZ*")  s.unpack1("N", offset: 2)
format("%d", small)  format("%-12s|%8s", "a", :b)  format("%x %o %b", small, small, small)  format("%e %g", x, x)  format("%10.4f", x)  format("%<a>d %{b}", a: 1, b: 2)  format("%p %c", nil, 65)  format("%s", u)  format("%d", big)  "%.1f%%" % x  small.to_s.rjust(9, "0")  small.to_s.reverse.scan(/\d{1,3}/).join(",")
numbers.map(&:to_f)  numbers.map { Float(it) }  f.map(&:to_s)  1e300.to_s  Float("x", exception: false)  Integer("ff", 16)  Integer("x", exception: false)  x.ceil(1)  x.floor(2)  x.round(half: :even)  x.truncate  x.next_float  x.rationalize(0.01)  x.hash.class  x.clamp(0.0..1.0)  x.div(2)  x.nan?  x.to_c  x <=> big  x.coerce(2)
Math.sin(x)  Math.exp(2.5)  Math.log(x, 2)  Math.log2(big)  Math.cbrt(x)  Math.gamma(5.5)  Math.erf(x)  Math.frexp(x)  small.lcm(84)  small.ceildiv(7)  small.remainder(7)  small[3]  small.floor(-2)  small.to_s(16)  small.to_r  small.allbits?(3)  small.pow(small, 1_000_003)  2**70  small**-1  small**0.5  (small << 60) >> 58  small * 0x5851f42d4c957f2d & 0xffffffffffffffff
big - odd  big * 12_345  big * odd  big.divmod(odd)  big.gcd(odd)  big.pow(2)  7**n  big.pow(5, odd)  big >> 9  big | odd  -big  big.to_f  big.to_s(16)  big.hash.class  big.bit_length  Integer.sqrt(big)  big.fdiv(odd)  big == odd  big[70]  big.even?
Rational(small, 12)  Rational("3/4")  "1.25".to_r  q - 1  q / q  q**2  q <=> 1  q == q  q + 0.5  q.floor  q.to_s  q.hash.class  q.rationalize(Rational(1, 100))  Rational(big, odd).class  Complex(1, 2)  Complex("1+2i")  z + z  z / z  z**2  z * 1.5  z.conj  z.arg  z.to_s  z == z  Complex.polar(2, 0.5)
random.rand.class  random.rand(100).class  random.rand(1..6).class  random.rand(1.0..2.0).class  random.bytes(n).size  random.rand(big).class.class  rand(10).class  Random.new_seed.class  random.dup.class
Time.utc(2020, 5, 6, 7, 8, 9)  Time.local(2020, 5, 6)  Time.new(2020, 5, 6, 7, 8, 9, "+02:00")  Time.new("2020-05-06 07:08:09 +02:00")  Time.at(x)  Time.at(n, in: "Z")  Time.now.to_f.class  Time.now.hour.class  (t + 86_400).wday  t - 0.5  t.to_a  t.to_s  t.to_r  t.to_f  t.hash.class  t == t  t > local
local.inspect  local.month  local.yday  local.zone  local.usec  local.utc_offset  local.round  local.getutc  t.getlocal  zoned.iso8601(3)  zoned.strftime("%a, %d %b %Y %H:%M:%S %z")  local.strftime("%-d %B %y %I:%M %p %L %j %U")  t.ctime  t.deconstruct_keys([:year])  t.monday?  Process.clock_gettime(Process::CLOCK_MONOTONIC).class
row.hash.class  row.eql?(row.dup)  row.inspect  row.each { it }  row.each_pair { |_, v| v }  row.dig(:left)  row.values_at(0)  row.members  row.dup.tap { it[:left] = 2 }  row["left"]  Options.new(width: 1, height: n)  point == Point.new(1, n)  point.hash.class  point.inspect  (point in { x: 1, y: Integer })  (row in [1, _])  (a in [*, -1, *])
Marshal.dump([rows, versions, symbols, f]).size  Marshal.load(graph)  Marshal.dump(words).size  Marshal.dump(t).size  Marshal.load(stamp)  Marshal.load(Marshal.dump(big))  Marshal.load(Marshal.dump(u))  Marshal.load(Marshal.dump(set))
