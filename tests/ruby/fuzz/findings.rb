# The smallest inputs on which a fuzzer has told Balas from CRuby.
$VERBOSE = nil

def each_of(*inputs)
  inputs.each do |input|
    result = begin
      yield(input).inspect
    rescue StandardError => error
      error.class
    end
    puts "#{input.inspect}: #{result}"
  end
end

each_of(" ", "-", "") { it.to_i(1) }
each_of(".", "./2", "1e/2", "1e+/2", "1e", "1e9999/0") { [it.to_r, (Rational(it) rescue $!.class)] }
each_of("2e+", "1@2e-", "2e+i", "1\0") { [it.to_c, (Complex(it) rescue $!.class)] }
each_of(Rational(2**64 + 2049, 3), Rational(10**23, 10**22 + 1)) { [Float(it), it.to_f, Math.sqrt(it)] }
each_of("0x0_9", "0x01_9", "0x.", "-0x.p1", "0x.g") { Float(it) }
each_of("C@", "C@C", "@") { "ab".unpack(it) }

each_of("[a[d]-c]", "[a-[d]c]", "[a-[d]]", '[\d[d]-c]', "[[:a:b:]", "[[:alphab:c:]]", "[[:foo:]]", '[[:a\:]', "[[:#{"a" * 21}:]") do |source|
  %w([ : a b c d -).grep(Regexp.new(source))
end
each_of("a(?#\xff)", "\\\xe9".b) { Regexp.new(it).then { |regexp| [regexp.encoding, regexp.match?("é")] } }

each_of(
  "f\x07 1", "f\x0a0x1p3", "f\x091.e2", "f\x0b0.1\0\x99\x9a", "II\"\x06a\x06:\x06ET\x06:\x07@aT", "I:\x06\xa9\x06:\x06ET",
  "o:\x08Set\x00", "d:\x08Set0", "o:\nRange\x00", "o:\nRange\x08:\texclF:\nbegini\x06:\x08end\"\x06b",
  "[\x07\"\x06aI@\x06\x06:\x06ET", "S:\x11Process::Tms\xfa", "f\x09-0\0@", "Ic\x06\xe3\x06:\x06ET", "c\x06\xe3",
  "f\x08-0x", "Ic\x0bString\x06:\x07@a0", "[\x07c\x0bStringI@\x06\x06:\x06ET",
  "Im\x08a:\xff\x06:\x06ET", "IM\x06\xff\x06:\x06ET", "IM\x0bString\x06:\x06ET",
  "I0\x06:\x06%T", "e:\x0fComparableo:\nRange\b:\texclF:\nbegini\x06:\bendi\x06", "I/\a\\h\0\x06:\rencoding\"\x06Q", "I\"\x06a\x06:\rencoding\"\x06Q"
) { Marshal.load("\x04\b#{it}") }
each_of("e:\vKernelIf\x061\x06x", "Ie:\vKernelf\x061\x06x") { Marshal.load("\x04\b#{it}") }
each_of({ nano_num: 5 }, { nano_num: Float::INFINITY }, { nano_num: 5, nano_den: 0 }, { submicro: "\x12".b }, { year: 3000 }, { offset: 86_400 }) do |fields|
  variables = fields.flatten.map { Marshal.dump(it)[2..] }.join
  Marshal.load(["\x04\bIu:\tTime\r \x80\x11\x80\0\0\x10\0", fields.size + 5, variables].pack("a*Ca*"))
end

each_of({ xml: :attr }, { crlf_newline: true }) do |options|
  ["<é\n".encode("UTF-16LE").encode("UTF-32BE", **options).b, Encoding::Converter.new("UTF-8", "EUC-JP", **options)]
end
each_of("(a)(?(1+5)b)", "(a)(?(1-0)b)", "(a)(?(<1+5>)b)") { Regexp.new(it).match?("ab") }
each_of("\0<<", "\0<") { "".unpack(it) }
each_of(1, -2, 2, 3) { |group| (+"lo").then { [it.slice!(/(o)|(l)/, group), it] } }
each_of("\\uz", "\\u0061", "[\\u0061]") { Regexp.new(it.encode("UTF-16LE")).match("auzu0061".encode("UTF-16LE")).offset(0) }
each_of("a", "UTF-8") { Marshal.load(["\x04\bI\"\x06a\x06:\rencodingI\"", it.size + 6, it, "\0\x06;\0\"\rUTF-16LE"].pack("a*Ca*a*")).encoding }
