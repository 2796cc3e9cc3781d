# Prints random patterns and subjects with this Ruby's answers, one case a line, for reference.rs.

$VERBOSE = nil
srand(Integer(ENV.fetch("BALAS_SEED", "1")))

CHARS = ["a", "a", "a", "b", "b", "c", "A", "B", "1", " ", "\n", "-", "é", "É", "あ"].freeze
CLASSES = %w(. . \\w \\W \\d \\s \\S \\h [ab] [^a] [a-c] [^\\n] [é-あ] [[:alpha:]] [[:^upper:]] [\\w&&[^a]] \\R \\X).freeze
ASSERTIONS = %w[^ $ \\A \\z \\Z \\b \\B \\G \\K].freeze
QUANTIFIERS = %w[* * + + ? ? *? +? ?? *+ ++ ?+ {2} {1,2} {,2} {2,} {1,3}? {2,30} {1,40}?].freeze
GROUPS = ["(", "(", "(", "(?:", "(?:", "(?:", "(?>", "(?=", "(?!", "(?i:", "(?m:", "(?a:"].freeze
ENCODINGS = %w[UTF-8 UTF-8 UTF-8 UTF-8 UTF-8 EUC-JP Shift_JIS ISO-8859-1 UTF-16LE UTF-32BE].freeze

def pattern(depth) = Array.new([1, 1, 1, 2, 3].sample) { Array.new(rand(1..3)) { term(depth) }.join }.join("|")

def term(depth)
  case rand(20)
  when 0 then ASSERTIONS.sample
  when 1 then "(?<#{%w[= !].sample}#{Array.new(rand(1..2)) { Array.new(rand(1..2)) { CHARS.sample }.join }.join("|")})"
  when 2..9 then atom(depth) + QUANTIFIERS.sample
  else atom(depth)
  end
end

def atom(depth)
  case rand(depth.zero? ? 28 : 42)
  when 0..17 then CHARS.sample
  when 18..26 then CLASSES.sample
  when 27 then ["\\1", "(?(1)a|b)", "\\g<1>", "(?~#{CHARS.sample}#{CHARS.sample})"].sample
  else "#{GROUPS.sample}#{pattern(depth - 1)})"
  end
end

def answer(source, subject, direction)
  regexp = Regexp.new(source, Regexp::FIXEDENCODING, timeout: 0.05)
  return "nil" unless direction == "forward" ? subject.index(regexp) : subject.rindex(regexp)

  Array.new($~.size) { |group| $~.byteoffset(group).map { it || -1 } }.join(",")
rescue Regexp::TimeoutError
  nil
rescue RegexpError
  "error"
end

4000.times do
  encoding = ENCODINGS.sample
  text = pattern(rand(3))
  # In single-byte encodings the reference forgets (?a) inside brackets.
  next if encoding == "ISO-8859-1" && text.include?("(?a")

  4.times do
    sample = Array.new(rand(9)) { CHARS.sample * [1, 1, 1, 1, 1, 1, 2, 9].sample }.join
    source, subject = [text, sample].map { it.encode(encoding, undef: :replace, replace: "z") }
    direction = rand(6).zero? ? "backward" : "forward"
    next unless (expected = answer(source, subject, direction))

    puts [encoding, source.unpack1("H*"), subject.unpack1("H*"), direction, expected, [text, sample].inspect].join("\t")
  end
end
