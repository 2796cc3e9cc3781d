class String
  def each_byte
    return Primitive.enumerator(self, :each_byte) { Primitive.string_bytesize(self) } unless defined?(yield)

    index = 0
    while (byte = Primitive.string_getbyte(self, index))
      yield byte
      index += 1
    end
    self
  end

  def each_char
    return Primitive.enumerator(self, :each_char) { Primitive.string_length(self) } unless defined?(yield)

    text = Primitive.string_dup(self)
    at = 0
    while (width = Primitive.string_char_width(text, at)) > 0
      yield Primitive.string_char_at(text, at, width)
      at += width
    end
    self
  end

  def each_codepoint
    return Primitive.enumerator(self, :each_codepoint) { Primitive.string_length(self) } unless defined?(yield)

    text = Primitive.string_dup(self)
    at = 0
    while (width = Primitive.string_char_width(text, at)) > 0
      yield Primitive.string_code_at(text, at)
      at += width
    end
    self
  end

  def each_grapheme_cluster(&block)
    return Primitive.string_each_grapheme(self, block) if block

    Primitive.enumerator(self, :each_grapheme_cluster) { Primitive.string_grapheme_count(self) }
  end

  def upto(last, exclusive = Primitive.undefined, &block)
    return Primitive.enumerator(self, :upto, last, exclusive) unless block

    Primitive.string_upto(self, last, Primitive.is_undefined(exclusive) ? false : exclusive, block)
  end

  def unicode_normalize(form = :nfc)
    Primitive.unicode_normalizer.normalize(self, form)
  end

  def unicode_normalize!(form = :nfc)
    replace(Primitive.unicode_normalizer.normalize(self, form))
  end

  def unicode_normalized?(form = :nfc)
    Primitive.unicode_normalizer.normalized?(self, form)
  end
end

# The standard library fills this in on first use.
module UnicodeNormalize
end
