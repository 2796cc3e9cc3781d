# An operation whose result is larger than all the memory that is left raises, and does not end the process.
# test: balas-only
# test: once
SIZE = 128 << 20

def rest(_ = 1, *rest, _) = rest

def attempt_each(operand, operations)
  GC.start
  operations.split(/\n| ; /).each do |source|
    child = fork do
      Process.setrlimit(:AS, File.read("/proc/self/status")[/VmSize:\s*(\d+)/, 1].to_i * 1024 + (16 << 20))
      # The first result may fit in the reserve.
      [operand, operand].map(&eval("->(x) { [(#{source}), x] }"))
      puts "#{source}: returned"
    rescue NoMemoryError
      exit!(0)
    end
    puts "#{source}: #{$?.to_s[/\d+ (.*)/, 1]}" unless Process.wait2(child).last.success?
  end
  puts "tried a huge #{operand.class}"
end

$stdout.sync = true
attempt_each(("a" * SIZE << "b ").tap(&:ascii_only?), <<~'RUBY')
  x[1..-2] ; x.byteslice(1..-2) ; x.dup.slice!(1..-2) ; x.chop ; x.strip ; x.partition("b") ; x.split("b") ; x.lines("b")
  x.match(/b/).pre_match ; x =~ /b/ && $` ; x.inspect ; x.dump ; x.upcase ; x.to_sym ; "a".count(x) ; Regexp.new(x) ; Regexp.union(x)
  x.unpack("a*") ; x.unpack("H*") ; x.unpack("m") ; [x].pack("m") ; [x].pack("M") ; Marshal.dump(x) ; Float(x) ; Time.now.strftime(x)
  File.basename(x) ; Object.const_get(x) ; Class.new.attr(x) ; Encoding.find(x) ; "a".encode(x) ; Encoding::Converter.new("UTF-8", "EUC-JP").convert(x)
RUBY
attempt_each([1] * (SIZE / 8), <<~'RUBY')
  x.sort ; x.max(2) ; x.compact ; x.sample(x.size) ; x[(1..).step(1)] ; x.dup.concat(x) ; x.dup[0, 1] = x ; x - [2]
  rest(*x) ; rest(1, *x) ; (_, *y = x; y << 1) ; "" % x
RUBY
attempt_each((1..SIZE / 48).to_h { [it, it] }.freeze, <<~'RUBY')
  x.dup.tap { it[0] = 1 } ; x.dup.tap(&:shift) ; x.merge(1 => 2) ; x.reject { true } ; x.transform_values { 1 } ; x.dup.rehash
RUBY
