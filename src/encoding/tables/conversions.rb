# frozen_string_literal: true

# Writes conversions.bin, tries.bin and the small tables of the stateful conversions from the answers of the Ruby that
# runs it, which must be the reference. transcode/trie.rs gives the layout of a trie.

require_relative "archive"

UNDEFINED = 0
INVALID = 1
COPY = 2
NODE = 4 << 24
LONG = 5 << 24
COMPUTED = /\A(UTF-(16|32)|CESU|ISO-2022|CP5022)/
TRIES = "".b
OFFSETS = Hash.new { |known, bytes| known[bytes] = TRIES.bytesize.tap { TRIES << bytes } }

# How one output is held in 16 bits: the kind of node that takes it, and the number.
def narrow(output, to_utf8)
  return [nil, output] if [UNDEFINED, INVALID].include?(output)
  return unless output.is_a?(String)

  text = output.dup.force_encoding("UTF-8")
  return (text.size == 1 && text.ord.between?(2, 0xFFFF) ? [1, text.ord] : nil) if to_utf8
  return [2, output.ord] if output.size == 1 && output.ord > 1
  return [2, output.unpack1("n")] if output.size == 2 && output.ord > 0

  [output.ord, output.unpack1("xn")] if output.size == 3 && output.ord >= 0x80 && output.getbyte(1) > 0
end

def wide(output)
  return output if output.is_a?(Integer)

  output.size <= 3 ? (output.size << 24) | output.ljust(4, "\0").unpack1("V") : LONG | OFFSETS[output.size.chr.b + output]
end

def node(outputs, to_utf8)
  first = outputs.index { it != INVALID } || 0
  outputs = outputs[first..(outputs.rindex { it != INVALID } || 0)]
  narrowed = outputs.map { narrow(it, to_utf8) }
  kinds = narrowed.all? ? narrowed.filter_map(&:first).uniq : [0]
  kind = kinds.size > 1 ? 0 : kinds.first || 2
  entries = kind.zero? ? outputs.map { wide(it) }.pack("V*") : narrowed.map(&:last).pack("v*")
  NODE | OFFSETS[[first, outputs.size - 1, kind].pack("C3") + entries]
end

# Explores one conversion byte by byte.
class Explorer
  def initialize(from, to)
    @from = from
    @to = to
    @from_utf8 = from.name.match?(/\AUTF-?8/)
    @to_utf8 = to.name.match?(/\AUTF-?8/)
    @uniform = {}
  end

  def entry
    transparent = (0..127).all? { answer(it.chr.b) == COPY }
    [explore("".b), transparent ? 1 : 0].pack("VC")
  end

  private

  def answer(input)
    output = "".b
    case Encoding::Converter.new(@from, @to).primitive_convert(input.dup, output, nil, nil, partial_input: true)
    when :invalid_byte_sequence then INVALID
    when :undefined_conversion then UNDEFINED
    else output.b == input ? COPY : (output.b unless output.empty?)
    end
  end

  def explore(prefix)
    outputs = (0..255).map do |byte|
      next INVALID if @from_utf8 && !prefix.empty? && !byte.between?(0x80, 0xBF)
      next INVALID if @from == Encoding::GB18030 && prefix.size == 1 && byte.between?(0x30, 0x39)

      input = prefix + byte.chr.b
      output = answer(input) || subtree(input)
      @to == Encoding::GB18030 && output.is_a?(String) && output.size == 4 ? UNDEFINED : output
    end
    node(outputs, @to_utf8)
  end

  # Most blocks of Unicode are all undefined or all copied, and one of each shape is enough to explore.
  def subtree(prefix)
    return explore(prefix) unless @from_utf8 && prefix.size > 1

    missing = (prefix.ord >= 0xF0 ? 4 : 3) - prefix.size
    first = (prefix + ("\x80".b * missing)).unpack1("U")
    count = [0, 1, 2, 15].include?(first >> 16) ? 64**missing : 1
    block = [*first...first + count].pack("U*").force_encoding(@from)
    output = @to == Encoding::GB18030 && first > 0xFFFF ? "" : block.encode(@to, undef: :replace, replace: "").b
    return explore(prefix) unless output.empty? || output == block.b

    @uniform[[missing, output.empty?]] ||= explore(prefix)
  end
end

steps = Encoding.list.permutation(2).flat_map do |pair|
  Encoding::Converter.search_convpath(*pair)
rescue Encoding::ConverterNotFoundError
  []
end
conversions = steps.uniq.map do |from, to|
  computed = from == Encoding::UTF8_MAC || [from, to].any? { COMPUTED.match?(it.name) }
  [[from, to].map { Encoding.list.index(it) }.pack("C2"), computed ? "" : Explorer.new(from, to).entry]
end
write_archive("conversions.bin", conversions.sort)
File.binwrite(File.join(__dir__, "tries.bin"), TRIES)

BMP = [*0x80..0xD7FF, *0xE000..0xFFFF].map { it.chr("UTF-8") }

# Runs of (position among GB18030's four-byte characters, code point, length).
positions = BMP.filter_map do |text|
  a, b, c, d = text.encode("GB18030", undef: :replace).bytes
  [((((((a - 0x81) * 10) + b - 0x30) * 126) + c - 0x81) * 10) + d - 0x30, text.ord] if d
end
runs = positions.slice_when { |left, right| left.map(&:succ) != right }.map { [*it.first, it.size] }
runs << [189_000, 0x10000, 0x100000]

def compose(text) = text.encode("UTF-8", "UTF8-MAC")

# Rows of (character, mark, what they compose to).
compositions = BMP.flat_map do |text|
  [text.encode("UTF8-MAC").force_encoding("UTF-8"), text.unicode_normalize(:nfd)].filter_map do |parts|
    pair = compose(parts.chop) + parts[-1]
    pair.codepoints << compose(pair).ord if pair.size == 2 && compose(pair).size == 1
  end
end

full_width = (0xA1..0xDF).map { (0x8E00 + it).chr("CP51932").encode("CP50220").b[3, 2] }

write_archive("stateful.bin", [
  ["compositions", compositions.uniq.sort.flatten.pack("V*")],
  ["full-width katakana", full_width.join],
  ["gb18030 by code", runs.flatten.pack("V*")],
  ["gb18030 by position", runs.sort.flatten.pack("V*")]
])
