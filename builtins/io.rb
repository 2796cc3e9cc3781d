class IO
  def each_byte
    return Primitive.enumerator(self, :each_byte) unless defined?(yield)

    while (byte = Primitive.io_next_byte(self))
      yield byte
    end
    self
  end

  def each_char
    return Primitive.enumerator(self, :each_char) unless defined?(yield)

    while (character = Primitive.io_next_character(self))
      yield character
    end
    self
  end

  def each_codepoint
    return Primitive.enumerator(self, :each_codepoint) unless defined?(yield)

    while (code = Primitive.io_next_codepoint(self))
      yield code
    end
    self
  end
end

module Kernel
  def test(command, file, other = Primitive.undefined)
    letter = Primitive.is_string(command) && !command.empty? ? command[0] : (Primitive.io_to_int(command) & 255).chr
    question = {
      "b" => :blockdev?, "c" => :chardev?, "d" => :directory?, "e" => :exist?, "f" => :file?, "g" => :setgid?,
      "G" => :grpowned?, "k" => :sticky?, "l" => :symlink?, "o" => :owned?, "O" => :owned?, "p" => :pipe?,
      "r" => :readable?, "R" => :readable_real?, "s" => :size?, "S" => :socket?, "u" => :setuid?, "w" => :writable?,
      "W" => :writable_real?, "x" => :executable?, "X" => :executable_real?, "z" => :zero?,
      "A" => :atime, "M" => :mtime, "C" => :ctime
    }[letter]
    raise ArgumentError, "unknown command '#{letter}'" unless question || "-=<>".include?(letter)

    given, expected = Primitive.is_undefined(other) ? 2 : 3, question ? 2 : 3
    raise ArgumentError, "wrong number of arguments (given #{given}, expected #{expected})" unless given == expected
    return File.__send__(question, file) if question
    return File.identical?(file, other) if letter == "-"

    File.exist?(file) && File.exist?(other) && (File.mtime(file) <=> File.mtime(other)) == "<=>".index(letter) - 1
  end
  module_function :test
end

class IO::Buffer
  def each(type = Primitive.undefined, start = Primitive.undefined, count = Primitive.undefined)
    return Primitive.enumerator(self, :each, type, start, count) unless defined?(yield)

    type = :U8 if Primitive.is_undefined(type)
    offset, step, count = Primitive.buffer_walk(self, type, start, count)
    while (count -= 1) >= 0
      yield offset, Primitive.buffer_value(self, type, offset)
      offset += step
    end
    self
  end

  def each_byte(start = Primitive.undefined, count = Primitive.undefined)
    return Primitive.enumerator(self, :each_byte, start, count) unless defined?(yield)

    offset, _, count = Primitive.buffer_walk(self, :U8, start, count)
    while (count -= 1) >= 0
      yield Primitive.buffer_value(self, :U8, offset)
      offset += 1
    end
    self
  end
end
