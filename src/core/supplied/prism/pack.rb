# `Prism::Pack.parse`, which later releases of the parser have dropped. It makes the standard library's classes.
require "prism/pack"

module Prism
  module Pack
    integers = { "C" => %i[AGNOSTIC_ENDIAN SIZE_8], "S" => %i[NATIVE_ENDIAN SIZE_16], "L" => %i[NATIVE_ENDIAN SIZE_32],
                 "Q" => %i[NATIVE_ENDIAN SIZE_64], "J" => %i[NATIVE_ENDIAN SIZE_P], "I" => %i[NATIVE_ENDIAN SIZE_INT] }
    ordered = { "n" => %i[BIG_ENDIAN SIZE_16], "N" => %i[BIG_ENDIAN SIZE_32], "v" => %i[LITTLE_ENDIAN SIZE_16],
                "V" => %i[LITTLE_ENDIAN SIZE_32] }
    floats = { "D" => %i[NATIVE_ENDIAN SIZE_64], "d" => %i[NATIVE_ENDIAN SIZE_64], "F" => %i[NATIVE_ENDIAN SIZE_32],
               "f" => %i[NATIVE_ENDIAN SIZE_32], "E" => %i[LITTLE_ENDIAN SIZE_64], "e" => %i[LITTLE_ENDIAN SIZE_32],
               "G" => %i[BIG_ENDIAN SIZE_64], "g" => %i[BIG_ENDIAN SIZE_32] }
    others = { "U" => :UTF8, "w" => :BER, "A" => :STRING_SPACE_PADDED, "a" => :STRING_NULL_PADDED,
               "Z" => :STRING_NULL_TERMINATED, "B" => :STRING_MSB, "b" => :STRING_LSB, "H" => :STRING_HEX_HIGH,
               "h" => :STRING_HEX_LOW, "u" => :STRING_UU, "M" => :STRING_MIME, "m" => :STRING_BASE64, "P" => :STRING_FIXED,
               "p" => :STRING_POINTER, "@" => :MOVE, "X" => :BACK, "x" => :NULL }

    # The type, signedness, byte order and size of each letter.
    LETTERS = integers.merge(ordered).transform_values { [:INTEGER, :UNSIGNED, *it] }
                      .merge(integers.to_h { |letter, shape| [letter.downcase, [:INTEGER, :SIGNED, *shape]] },
                             floats.transform_values { [:FLOAT, :SIGNED_NA, *it] },
                             others.transform_values { [it, :SIGNED_NA, :ENDIAN_NA, :SIZE_NA] })
    NATIVE_SIZES = { SIZE_16: :SIZE_SHORT, SIZE_32: :SIZE_LONG, SIZE_64: :SIZE_LONG_LONG, SIZE_INT: :SIZE_INT, SIZE_P: :SIZE_P }
    private_constant :LETTERS, :NATIVE_SIZES

    class << self
      def parse(version, variant, format)
        raise ArgumentError, "invalid version" unless version == :v3_2_0
        raise ArgumentError, "invalid variant" unless variant == :pack || variant == :unpack

        encoding = nil
        directives = String.new(format).b.scan(/(\s|#.*)|(.)([_!<>]*)(\*|\d*)/n).map do |filler, letter, modifiers, count|
          facts = if filler
                    [filler.start_with?("#") ? :COMMENT : :SPACE, :SIGNED_NA, :ENDIAN_NA, :SIZE_NA, :LENGTH_NA, 0]
                  else
                    [*shape(letter, modifiers), *length(variant, letter, count)]
                  end
          encoding = next_encoding(encoding || Encoding::US_ASCII, letter)
          source = (filler || letter + modifiers + count).force_encoding(Encoding::US_ASCII)
          Directive.new(version, variant, source, *facts)
        end
        Format.new(directives, encoding)
      end

      private

      def shape(letter, modifiers)
        type, signed, endian, size = LETTERS[letter] || raise(ArgumentError, "unsupported directive")
        has_order = false
        modifiers.each_char do |modifier|
          if modifier == "<" || modifier == ">"
            raise RangeError, "double endian" if has_order

            has_order = true
            endian = modifier == "<" ? :LITTLE_ENDIAN : :BIG_ENDIAN
          elsif type == :INTEGER && !"cCnNvV".include?(letter)
            size = NATIVE_SIZES.fetch(size, size)
          else
            raise RangeError, "bang not allowed"
          end
        end
        [type, signed, endian, size]
      end

      def length(variant, letter, count)
        raise RangeError, "pack length too big" if count.to_i >= 1 << 64
        return [:LENGTH_FIXED, count.empty? ? 1 : count.to_i] unless count == "*"
        return [:LENGTH_FIXED, letter == "u" ? 0 : 1] if "umM".include?(letter)
        return [letter == "@" ? :LENGTH_RELATIVE : :LENGTH_MAX, 0] if variant == :unpack || !"@xXP".include?(letter)

        [:LENGTH_FIXED, letter == "P" ? 1 : 0]
      end

      def next_encoding(encoding, letter)
        case letter
        when nil, "u", "m", "M" then encoding
        when "U" then encoding == Encoding::US_ASCII ? Encoding::UTF_8 : encoding
        else Encoding::BINARY
        end
      end
    end
  end
end
