# test: gc-stress 500
# Long multibyte strings remember offsets and share tails. Whatever the order of reads and writes, they must agree
# with an Array of their characters.
seed = 1
random = ->(limit) { (seed = (seed * 1_103_515_245 + 12_345) % 2**31) / 256 % limit }

%w[UTF-8 Shift_JIS UTF-16LE].each do |encoding|
  alphabet = %w[a b あ ソ 漢].map { it.encode(encoding) }
  chars = Array.new(400) { alphabet[random[5]] }
  text = chars.join
  wrong = 1500.times.count do
    at = random[chars.size]
    char = alphabet[random[5]]
    case random[9]
    when 0 then text << char; chars << char
    when 1 then text[at] = char; chars[at] = char
    when 2 then text.slice!(0); chars.shift
    when 3 then text.insert(at, char); chars.insert(at, char)
    when 4 then text = text[1..]; chars.shift
    when 5 then text.bytesplice(0, chars[0].bytesize, char); chars[0] = char
    end
    at = random[chars.size]
    text.size != chars.size || text[at] != chars[at] || text[-at, 2] != chars[-at, 2].join ||
      text.index(char, at) != chars.drop(at).index(char)&.+(at) || text.rindex(char, at) != chars[..at].rindex(char)
  end
  p [encoding, wrong, text == chars.join]
end

text = "é#{"a" * 300}"
p text.ascii_only?, text[1..].ascii_only?, text.byteslice(1..).valid_encoding?
copy = text.dup
text.setbyte(2, 0xff)
p text.valid_encoding?, copy.valid_encoding?, text.size

# Many near misses lie between the end and the match.
p [0, 15, 16, 17, 40].map { |misses| "xabxab#{"cb" * misses}".then { [it.rindex("ab"), it.rindex("zb"), it.rindex("")] } }
