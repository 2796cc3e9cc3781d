# The common operations of collections, strings and numbers.

require_relative "../sweep"

SETUP = <<~RUBY
  a = Array.new(n) { |i| i * 7919 % 1009 }; b = a.rotate(n / 3); sorted = a.sort; f = a.map { |x| x / 7.0 }
  words = a.map { |x| "w\#{x}" }; pairs = words.each_with_index.map { |w, i| [:"\#{w}_\#{i}", i] }; nested = a.each_slice(2).to_a
  h = pairs.to_h; hs = pairs.to_h { |k, v| [k.to_s, v] }; key = pairs.last[0]; name = key.to_s; set = a.to_set; other = b.first(n / 2).to_set
  s = words.join(" "); u = s.tr("w", "é"); up = s.upcase; padded = "  \#{s}\\n"; lines = words.join("\\n"); copy = s + ""; r = (1..n)
  big = 7**(n * 4); small = n * 31; x = n / 7.0; q = Rational(n, 7); z = Complex(n, 2); t = Time.utc(2020, 1, 2) + n; digits = big.to_s
  bytes = a.pack("N*"); dumped = Marshal.dump([a, hs]); object = Object.new; row = Row.new(1, 2); point = Point.new(1, 2)
RUBY
Row = Struct.new(:left, :right)
Point = Data.define(:x, :y)

Sweep.run(SETUP, DATA.read)

__END__
a + b  a - b  a & b  a | b  a * 2  a == a.dup  a <=> sorted  a[1, n / 2]  a[1..]  a.dup  a.reverse  a.rotate(3)  a.sort  f.sort  words.sort
a.uniq  words.uniq  a.compact  nested.flatten  nested.transpose  a.zip(b)  a.first(5)  a.last(5)  a.take(n / 2)  a.drop(2)  a.min  a.max  f.max
a.minmax  a.max(3)  a.sum  f.sum  a.count(7)  a.include?(-1)  words.include?("x")  a.index(-1)  a.rindex(-1)  a.join(",")  words.join  a.inspect
a.hash.class  a.pack("N*")  a.values_at(0, 2, -1)  a.fetch(3)  nested.dig(1, 0)  pairs.assoc(key)  pairs.to_h  a.tally  a.product([1, 2]).size
a.dup.push(1, 2)  a.dup.unshift(1)  a.dup.shift  a.dup.insert(2, 1)  a.dup.delete_at(2)  a.dup.delete(7)  a.dup.fill(0)  a.dup.concat(b)  a.dup.clear
Array.new(n, 0)  Array.new(n) { it }  a.intersect?(b)  a.first(6).combination(2).count  a.first(4).permutation.count  a.shuffle.size  a.sample.class
a.each { it }  a.each_index { it }  a.reverse_each { it }  a.map { it + 1 }  a.select { it.odd? }  a.reject { it.odd? }  a.count { it > 5 }
a.all? { it >= 0 }  a.any? { it < 0 }  a.none? { it < 0 }  a.find { it < 0 }  a.find_index { it < 0 }  a.sort { |v, w| w <=> v }  a.sort_by { -it }
a.min_by { -it }  a.max_by { -it }  a.sum { it * 2 }  a.inject(:+)  a.inject { |v, w| v ^ w }  a.group_by { it % 3 }  a.partition { it.odd? }
a.flat_map { [it, it] }  a.filter_map { it if it.odd? }  a.each_slice(3).count  a.each_cons(2).count  a.each_with_index { |v, i| v + i }
a.each_with_object([]) { |v, list| list << v }  a.take_while { it >= 0 }  a.drop_while { it >= 0 }  a.chunk_while { |v, w| v < w }.count
a.slice_when { |v, w| v > w }.count  a.chunk { it.odd? }.count  a.uniq { it % 5 }  a.to_h { [it, 1] }  a.grep(1..100)  words.grep(/7/)  a.cycle.first(n)
a.lazy.map { it + 1 }.select { it.odd? }.first(n / 4)  a.each.with_index(1).map { |v, i| v * i }  sorted.bsearch { it >= 500 }  a.dup.delete_if { it.odd? }
a.dup.map! { it + 1 }  a.each_entry { it }  a.minmax_by { -it }  Enumerator.new { |y| a.each { y << it } }.to_a  a.each.then { |e| [e.next, e.next] }
h[key]  hs[name]  h.fetch(key)  h.key?(key)  h.value?(-1)  h.key(1)  h.keys  h.values  h.to_a  h.dup  h.merge(hs)  h.invert  h == h.dup  h.hash.class
h.inspect  h.slice(key)  h.except(key)  h.dig(key)  h.values_at(key)  h.compact  h.dup.delete(key)  h.dup.shift  h.flatten  h <= h  h.first  h.sort
h.each { |_, v| v }  h.each_key { it }  h.each_value { it }  h.map { |_, v| v }  h.select { |_, v| v.odd? }  h.reject { |_, v| v.odd? }  h.any? { |_, v| v < 0 }
h.transform_values { it + 1 }  h.transform_keys(&:to_s)  h.to_h { |k, v| [v, k] }  h.count { |_, v| v > 1 }  h.sum { |_, v| v }  h.min_by { |_, v| -v }
h.sort_by { |_, v| -v }  h.group_by { |_, v| v % 3 }  h.find { |_, v| v < 0 }  h.merge(h) { |_, v, w| v + w }  a.each_with_object({}) { |v, table| table[v] = 1 }
set.include?(7)  set | other  set & other  set - other  set.subset?(set)  set.dup << 1  set.dup << -1  Set.new(a)  set.to_a  set.each { it }  set == set.dup
r.to_a  r.sum  r.include?(5)  r.cover?(2..3)  r.size  r.max  r.each { it }  r.map { it * 2 }  r.step(2).to_a  r.select { it.odd? }  r.reverse_each { it }
("a".."z").to_a  n.times { it }  1.upto(n) { it }  n.downto(1) { it }  1.step(n, 3) { it }  0.0.step(n, 0.5) { it }
s + s  s * 3  s == copy  s <=> copy  s.dup << "x"  s.size  u.size  s[3]  u[n]  s[2, n]  u[2..]  s.byteslice(1, n)  s.hash.class  s.reverse  u.reverse  s.upcase
up.downcase  u.upcase  s.capitalize  s.swapcase  padded.strip  padded.lstrip  padded.chomp  s.chop  s.center(n * 9)  s.ljust(n * 9)  s.include?("zz")
s.index("zz")  s.rindex("zz")  u.index("zz")  s.start_with?("w0")  s.end_with?("x")  s.delete_prefix("w")  s.count("1-5")  s.delete("w")  s.squeeze
s.tr("0-9", "a-j")  u.tr("é", "e")  s.split  s.split("1")  s.split(/ /)  lines.lines  s.chars  u.chars  s.bytes  u.codepoints  s.each_char { it }
s.each_byte { it }  lines.each_line { it }  s.sub("w", "x")  s.gsub("w", "x")  s.gsub(/\d+/) { it.size.to_s }  s.gsub(/[12]/, "1" => "a", "2" => "b")
s.scan(/\d+/)  s.match?(/9 w9\d\d$/)  s =~ /zz/  s.match(/w(\d+) w(\d+)/)[2]  s[/\d{3}/]  s.partition(" ")  s.rpartition(" ")  s.inspect  u.dump  s.succ
name.to_sym  s.b  u.encode("UTF-16LE")  u.b.force_encoding("UTF-8").valid_encoding?  u.scrub  s.casecmp?(up)  s.sum  s.dup.insert(2, "x")  s.dup.prepend("x")
s.dup.slice!(1, 2)  s.dup.replace(up)  -name  bytes.unpack("N*")  [s].pack("m")  "#{small} #{name} #{x}"  format("%05d %s %.2f", small, name, x)
String.new(capacity: n) << s  digits.to_i  "12.5e3".to_f  Integer("123")  key.to_s  key.size  key <=> :a  key.to_proc.class  Regexp.escape(s)  Regexp.union(words.first(5))
small.to_s  small.to_s(2)  small.digits  small.pow(5, 1009)  small**3  small.gcd(84)  small.divmod(7)  small.fdiv(7)  small.bit_length  small.clamp(1, 9)
Integer.sqrt(small)  small.round(-1)  small.between?(1, 9)  big + big  big * big  big / small  big % 1009  big << 7  big & big  big.to_s  big <=> big + 1
x.to_s  x.round  x.round(2)  x.floor  x.divmod(2)  x**1.5  x % 2  x.to_r  Math.sqrt(x)  Math.log(x)  Math.atan2(x, 2)  Math.hypot(x, 2)  q + q  q * q  q.to_f
q.round(2)  z * z  z.abs  Random.new(1).rand(n)  rand.class  t + 60  t - t  t.year  t.to_i  t.strftime("%F %T")  t.iso8601  t <=> t  Time.at(n).utc  Time.now.class
Marshal.dump([a, hs])  Marshal.load(dumped)  object.dup.class  object.frozen?  object.respond_to?(:size)  object.is_a?(Comparable)  object.class.name
object.instance_variable_get(:@v)  object.instance_eval { 1 }  object.public_send(:nil?)  object.method(:nil?).call  object.tap { it }.class  Object.const_get(:Row)
row.to_a  row == row.dup  row.to_h  row[:left]  Row.new(1, n)  Point.new(x: 1, y: n)  point.with(x: 2)  point.to_h  catch(:done) { throw :done, n }
(Integer("x") rescue 0)  (raise "no" rescue 0)  RuntimeError.new("no").message  caller(0, 1).size  Fiber.new { 1 }.resume  Mutex.new.synchronize { 1 }
Queue.new.push(1).pop  proc { |v| v }.curry.call(1)  Class.new.class  eval("1 + 1")
