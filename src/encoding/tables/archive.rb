# frozen_string_literal: true

# Writes the container that archive.rs reads: a count, a directory of (name start, name end, data start, data end),
# then the bytes. Numbers are 32-bit little-endian. Equal contents are stored once.
def write_archive(file, entries)
  body = "".b
  start = 4 + (16 * entries.size)
  spans = Hash.new { |known, bytes| known[bytes] = [start + body.bytesize, start + (body << bytes).bytesize] }
  directory = entries.flat_map { |name, data| spans[name.b] + spans[data.b] }
  File.binwrite(File.join(__dir__, file), [entries.size, *directory].pack("V*") + body)
end

def character(code, encoding)
  text = code.chr(encoding)
  text if text.valid_encoding?
rescue RangeError
  nil
end

def pattern(source, encoding, options = 0)
  Regexp.new(source.dup.force_encoding(encoding), Regexp::FIXEDENCODING | options)
end

def unicode?(encoding) = !encoding.dummy? && encoding.name.match?(/\A(UTF|CESU)/)
