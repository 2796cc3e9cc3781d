# frozen_string_literal: true

# Answers the questions of reference.rs, one a line. Encodings are indexes and bytes are hexadecimal.

ENCODINGS = Encoding.list
CTYPES = %w[alpha blank cntrl digit graph lower print punct space upper xdigit word alnum ascii].freeze
DECORATORS = [0, *%i[XML_TEXT XML_ATTR_CONTENT XML_ATTR_QUOTE CRLF_NEWLINE CR_NEWLINE LF_NEWLINE UNIVERSAL_NEWLINE]
  .map { Encoding::Converter.const_get(:"#{it}_DECORATOR") }].freeze
RECOVERY = [0, Encoding::Converter::INVALID_REPLACE | Encoding::Converter::UNDEF_REPLACE,
            Encoding::Converter::UNDEF_HEX_CHARREF].freeze

def hex(text) = text.unpack1("H*")
def text(encoding, digits) = [digits].pack("H*").force_encoding(ENCODINGS[encoding.to_i])

def names(index)
  encoding = ENCODINGS[index.to_i]
  [*encoding.names - %w[locale external filesystem], encoding.dummy?, encoding.ascii_compatible?,
   Encoding::Converter.asciicompat_encoding(encoding) || "-"]
end

def chars(...)
  text(...).chars.map { it.valid_encoding? ? "#{hex(it)}=#{it.ord}" : hex(it) }
end

def graphemes(...) = text(...).grapheme_clusters.map(&:bytesize)

def cases(...)
  text = text(...)
  [[], [:ascii], [:turkic]].product(%i[upcase downcase capitalize swapcase]).push([[:fold], :downcase])
    .map do |options, method|
    hex(text.send(method, *options))
  rescue ArgumentError
    "invalid"
  end
end

def source(ascii, encoding) = encoding.ascii_compatible? ? ascii.dup.force_encoding(encoding) : ascii.encode(encoding)

def ctypes(...)
  text = text(...)
  CTYPES.map { text.scan(Regexp.new(source("[[:#{it}:]]", text.encoding), Regexp::FIXEDENCODING)).size }
end

def path(from, to)
  Encoding::Converter.search_convpath(ENCODINGS[from.to_i], ENCODINGS[to.to_i]).map(&:last)
rescue Encoding::ConverterNotFoundError
  []
end

# Feeds the pieces in turn, going on after every error, and lists each stop.
def convert(from, to, recovery, decorator, limit, *pieces)
  options = RECOVERY[recovery.to_i] | DECORATORS[decorator.to_i]
  converter = Encoding::Converter.new(ENCODINGS[from.to_i], ENCODINGS[to.to_i], options)
  stops = []
  pieces.each_with_index do |piece, index|
    input = text(0, piece)
    flags = index + 1 < pieces.size ? Encoding::Converter::PARTIAL_INPUT : 0
    100.times do
      outcome = converter.primitive_convert(input, output = String.new(capacity: 256), nil, limit.to_i.nonzero?, flags)
      _, source, target, bytes, again = converter.primitive_errinfo
      stops << "#{outcome}:#{hex(output)}:#{input.bytesize if converter.convpath.one?}#{":#{source}:#{target}:#{hex(bytes)}:#{hex(again)}" if source}"
      break if %i[finished source_buffer_empty].include?(outcome)
    end
  end
  stops
end

$stdin.each_line(chomp: true) { puts send(*it.split(",", -1)).join(" ") }
