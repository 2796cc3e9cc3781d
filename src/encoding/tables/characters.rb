# frozen_string_literal: true

# Writes ctype.bin, properties.bin and case.bin from the answers of the Ruby that runs it, which must be the reference.

require "rbconfig"
require_relative "archive"

$VERBOSE = nil
CTYPES = ['\n', *%w[alpha blank cntrl digit graph lower print punct space upper xdigit word alnum ascii]
  .map { "[[:#{it}:]]" }].freeze
JAPANESE_PROPERTIES = %w[hiragana katakana han latin greek cyrillic].freeze

# Characters in code order. Whatever lies between two neighbours is no character, or is like them.
class Sample
  attr_reader :encoding, :codes

  def initialize(encoding, candidates, last_code)
    @encoding = encoding
    @last_code = last_code
    @text = String.new(encoding:)
    @index_at = {}
    @codes = candidates.filter_map do |code|
      text = character(code, encoding) or next
      @index_at[@text.bytesize] = @index_at.size
      @text << text
      code
    end
    @index_at[@text.bytesize] = @codes.size
  end

  def matches(regexp) = @text.scan(regexp)

  def ranges(source)
    bounds = []
    @text.scan(pattern("#{source}++", encoding)) do
      first, after = Regexp.last_match.byteoffset(0).map { @index_at.fetch(it) }
      bounds << @codes[first] << (after == @codes.size ? @last_code : @codes[after - 1])
    end
    bounds.pack("V*")
  end
end

# The empty and the private planes are uniform up to their last two code points.
plane_edges = [*4..13, 15, 16].flat_map { |plane| [0, 0xFFFD, 0xFFFE, 0xFFFF].map { (plane << 16) + it } }
UNICODE = Sample.new(Encoding::UTF_8, [*0..0x3FFFF, *0xE0000..0xE1000, *0xEFFFD..0xEFFFF, *plane_edges].sort, 0x10FFFF)
SAMPLES = Encoding.list.map do |encoding|
  next UNICODE if unicode?(encoding)

  encoding = Encoding::US_ASCII if encoding.dummy?
  next Sample.new(encoding, 0..255, encoding == Encoding::US_ASCII ? 127 : 255) if
    encoding == Encoding::US_ASCII || character(255, encoding)

  three_bytes = character(0x8FA1A1, encoding) ? (0x8FA1A1..0x8FFEFE) : []
  Sample.new(encoding, [*0..255, *(0x8140..0xFEFF).select { it & 0xFF >= 0x40 }, *three_bytes], 0xFFFFFFFF)
end

ctypes = Hash.new { |known, sample| known[sample] = CTYPES.map { ["", sample.ranges(it)] } }
write_archive("ctype.bin", SAMPLES.flat_map { ctypes[it] })

def property?(name, encoding)
  pattern("\\p{#{name}}", encoding)
rescue RegexpError
  false
end

# Ruby has no list of property names, so try every word in its library.
library = File.join(RbConfig::CONFIG["libdir"], RbConfig::CONFIG["LIBRUBY_SO"])
names = File.binread(library).scan(/(?<=\0)[a-z][a-z0-9=.]{0,60}(?=\0)/n).uniq.select { property?(it, "UTF-8") }
properties = names.map { [it, UNICODE.ranges("\\p{#{it}}")] }
SAMPLES.reject { it == UNICODE }.each do |sample|
  JAPANESE_PROPERTIES.select { property?(it, sample.encoding) }.each do |name|
    properties << ["#{sample.encoding.name}/#{name}", sample.ranges("\\p{#{name}}")]
  end
end
write_archive("properties.bin", properties.uniq(&:first).sort)

def case_table(rows) = rows.sort.map { |code, codes| [code, *codes, 0, 0].first(4).pack("V4") }.join

def mapping(texts, base = :itself.to_proc)
  case_table(texts.filter_map { |text| [text.ord, yield(text).codepoints] if yield(text) != base.call(text) })
end

# The classes of characters that match each other under /i, by what they fold to.
def fold_classes(sample, texts)
  return texts.group_by { it.downcase(:fold) } if sample == UNICODE

  # Outside Unicode only single bytes, and the Latin, Greek and Cyrillic rows of JIS X 0208, have case.
  rows = property?("hiragana", sample.encoding) ? [0, 0x82, 0x83, 0x84, 0xA3, 0xA6, 0xA7] : [0]
  texts = texts.select { rows.include?(it.ord >> 8) && it.ord >= 0x41 }
  all = texts.join
  classes = texts.map do |text|
    regexp = Regexp.new(Regexp.escape(text), Regexp::IGNORECASE)
    [text, regexp.match?("ss") && !regexp.match?("s") ? ["ss"] : all.scan(regexp) | [text]]
  end
  classes.group_by { |_, same| same.find { it != it.upcase } || same.max }.transform_values { it.map(&:first) }
end

# The order is that of `Table` in case.rs.
cases = Hash.new do |known, sample|
  texts = sample.codes.map { it.chr(sample.encoding) }
  texts.select! { it.upcase != it || it.downcase != it || it.downcase(:fold) != it || it.match?(/\p{Cased}/) } if
    sample == UNICODE
  mapped = sample == UNICODE ? texts : texts.select { it.bytesize == 1 }
  methods = %i[upcase downcase capitalize swapcase]
  classes = fold_classes(sample, texts)
  folds = classes.flat_map { |folded, same| (same - [folded]).map { [it.ord, folded.codepoints] } }
  variants = classes.values.select { it.size > 1 }.flat_map { |same| same.map { [it.ord, (same - [it]).map(&:ord)] } }
  known[sample] = [
    *methods.map { |method| mapping(mapped) { it.send(method) } },
    mapping(mapped) { it.downcase(:fold) },
    *methods.map { |method| mapping(mapped, method.to_proc) { it.send(method, :turkic) } },
    case_table(folds), case_table(variants)
  ].map { ["", it] }
end
write_archive("case.bin", SAMPLES.flat_map { cases[it] })
