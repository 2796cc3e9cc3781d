# The files named in ARGV, or else standard input, read as one stream.
#
# `@file` is the stream being read. `@state` is :unread before the first use, :reading while `@file` has more,
# :between when the next file is to be opened, and :stdin when there were no names.
argf = Class.new do
  include Enumerable

  def initialize(*argv)
    @argv, @state, @lineno = argv, :unread, 0
  end

  def initialize_copy(other)
    @argv = other.argv.dup
  end

  def argv = @argv
  def to_s = +"ARGF"
  alias inspect to_s

  def file
    Balas::Arguments.advance(self)
    @file
  end

  def filename
    Balas::Arguments.advance(self)
    @filename
  end
  alias path filename

  def to_io = file.to_io

  def to_write_io
    raise IOError, "not opened for writing" unless @output

    @state == :reading ? @output : @file
  end

  def fileno = Balas::Arguments.current(self, "no stream").fileno
  alias to_i fileno
  def pos = Balas::Arguments.current(self, "no stream to tell").pos
  alias tell pos
  def seek(*arguments) = Balas::Arguments.current(self, "no stream to seek").seek(*arguments)

  def pos=(position)
    Balas::Arguments.current(self, "no stream to set position").pos = position
  end

  def rewind
    file = Balas::Arguments.current(self, "no stream to rewind")
    @lineno -= file.lineno if Primitive.is_a(file, IO)
    file.rewind
  end

  def eof?
    Balas::Arguments.advance(self)
    @file.eof?
  end
  alias eof eof?

  def closed? = file.closed?

  def close
    Balas::Arguments.advance(self)
    Balas::Arguments.finish_file(self)
    @lineno = 0
    self
  end

  def skip
    Balas::Arguments.finish_file(self) if @state == :reading
    self
  end

  def lineno = @lineno

  def lineno=(number)
    @lineno = Primitive.set_last_line_number(number)
  end

  def binmode
    @binmode = true
    @file.binmode if @state == :reading
    self
  end

  def binmode? = @binmode ? true : false
  def inplace_mode = @suffix&.dup

  def inplace_mode=(suffix)
    @suffix = suffix ? File.path(suffix).freeze : nil
  end

  def external_encoding = @binmode ? Encoding::BINARY : @file&.external_encoding || Encoding.default_external
  def internal_encoding = @file ? @file.internal_encoding : Encoding.default_external

  def set_encoding(*encodings, **options)
    Balas::Arguments.current(self, "no stream to set encoding").set_encoding(*encodings, **options)
    @encodings = [encodings, options]
    self
  end

  def read(length = nil, buffer = nil)
    length &&= Primitive.io_to_int(length)
    buffer &&= Primitive.io_to_str(buffer).clear
    while Balas::Arguments.advance(self)
      part = @file.read(*length)
      buffer = buffer ? buffer << part : part if part
      if !part || !length
        break if @state == :stdin

        Balas::Arguments.finish_file(self)
      elsif (length -= part.bytesize) <= 0
        break
      end
    end
    buffer
  end

  def readpartial(length, buffer = nil)
    Balas::Arguments.partial(self, buffer, true) { |file, into| file.readpartial(length, *into) }
  end

  def read_nonblock(length, buffer = nil, exception: true)
    Balas::Arguments.partial(self, buffer, exception) { |file, into| file.read_nonblock(length, *into, exception:) }
  end

  def gets(*arguments, **options) = Primitive.set_last_line(Balas::Arguments.line(self, arguments, options))
  def readline(...) = gets(...) || raise(EOFError, "end of file reached")
  def getc = Balas::Arguments.first(self, &:getc)
  def getbyte = Balas::Arguments.first(self, &:getbyte)
  def readchar = getc || raise(EOFError, "end of file reached")
  def readbyte = getbyte || raise(EOFError, "end of file reached")

  def readlines(*arguments, **options)
    lines = []
    each_line(*arguments, **options) { lines << it }
    @state = :unread
    lines
  end
  alias to_a readlines

  def each_line(*arguments, **options)
    return Primitive.enumerator_with(self, :each_line, arguments, options, nil) unless defined?(yield)

    Balas::Arguments.each(self, :each_line, arguments, options) do |line|
      @lineno = Primitive.set_last_line_number(@lineno + 1)
      yield line
    end
  end
  alias each each_line

  def each_byte(&block)
    block ? Balas::Arguments.each(self, :each_byte, &block) : Primitive.enumerator(self, :each_byte)
  end

  def each_char(&block)
    block ? Balas::Arguments.each(self, :each_char, &block) : Primitive.enumerator(self, :each_char)
  end

  def each_codepoint(&block)
    block ? Balas::Arguments.each(self, :each_codepoint, &block) : Primitive.enumerator(self, :each_codepoint)
  end

  def write(*texts) = to_write_io.write(*texts)
  def print(*values) = to_write_io.print(*values)
  def puts(*values) = to_write_io.puts(*values)
  def putc(character) = to_write_io.putc(character)
  def printf(*values) = to_write_io.printf(*values)
end

module Balas
  # The steps that ARGF's methods share. They keep their state in the ARGF that they are given.
  module Arguments
    class << self
      def get(argf, name) = Primitive.argf_state(argf, name)
      def set(argf, name, value) = Primitive.set_argf_state(argf, name, value)

      # Opens the next file if that is due. False when there is nothing left.
      def advance(argf)
        names, state = get(argf, :argv), get(argf, :state)
        state = names.empty? ? :stdin : :between if state == :unread || state == :stdin
        set(argf, :state, state)
        if state == :stdin
          set(argf, :file, $stdin)
          set(argf, :filename, +"-")
        end
        while get(argf, :state) == :between
          return false if names.empty?

          open_file(argf, File.path(names.shift))
        end
        true
      end

      def open_file(argf, name)
        set(argf, :filename, name)
        file = name == "-" ? $stdin : File.new(name)
        if (suffix = get(argf, :suffix))
          return unless move_away(name, file, suffix)

          replace_file(argf, file)
        end
        file.binmode if get(argf, :binmode)
        encodings, options = get(argf, :encodings)
        file.set_encoding(*encodings, **options) if encodings
        set(argf, :file, file)
        set(argf, :state, :reading)
      end

      # Makes way for an edited copy. A file that cannot be moved is closed and skipped, with a warning.
      def move_away(name, file, suffix)
        return warn("Can't do inplace edit for stdio; skipping", uplevel: 0) if name == "-"

        suffix.empty? ? File.unlink(name) : File.rename(name, name + suffix)
      rescue SystemCallError => e
        step = suffix.empty? ? "remove #{name}" : "rename #{name} to #{name}#{suffix}"
        warn("Can't #{step}: #{SystemCallError.new(e.errno).message}, skipping file", uplevel: 0)
        file.close
      end

      # Sends standard output to a new file of the same name, mode and owner. It goes there until the next file is
      # replaced, since a program may read everything before it writes.
      def replace_file(argf, file)
        name, status = file.path, file.stat
        output = File.new(name, "w", status.mode & 0o777)
        begin
          output.chown(status.uid, status.gid)
        rescue Errno::EPERM
          # Only a privileged user may give a file away.
        end
        output.chmod(status.mode)
        output.binmode if get(argf, :binmode)
        previous = get(argf, :output)
        $stdout = set(argf, :output, output)
        previous&.close
      end

      def finish_file(argf)
        file = get(argf, :file)
        set(argf, :state, :between) unless get(argf, :state) == :stdin
        file.close unless Primitive.identical(file, $stdin) || file.closed?
      end

      def current(argf, problem) = advance(argf) ? get(argf, :file) : raise(ArgumentError, problem)

      # What the block gives for the first file that is not at its end.
      def first(argf)
        while advance(argf)
          result = yield get(argf, :file)
          return result if result || get(argf, :state) == :stdin

          finish_file(argf)
        end
      end

      def line(argf, arguments, options)
        line = first(argf) { |file| file.gets(*arguments, **options) }
        set(argf, :lineno, Primitive.set_last_line_number(get(argf, :lineno) + 1)) if line
        line
      end

      def each(argf, method, arguments = nil, options = nil)
        while advance(argf)
          file = get(argf, :file)
          is_skipped = false
          file.__send__(method, *arguments, **options) do |item|
            yield item
            break if (is_skipped = get(argf, :state) == :between || !Primitive.identical(file, get(argf, :file)))
          end
          break if get(argf, :state) == :stdin

          finish_file(argf) unless is_skipped
        end
        argf
      end

      def partial(argf, buffer, raises)
        buffer &&= Primitive.io_to_str(buffer).clear
        if advance(argf)
          part = begin
            yield get(argf, :file), buffer && [buffer]
          rescue EOFError
            nil
          end
          return part if part

          finish_file(argf)
          return buffer || +"" unless get(argf, :state) == :stdin || get(argf, :argv).empty?
        end
        raise EOFError, "end of file reached" if raises
      end
    end
  end
end

ARGF = Primitive.install_argf(argf)

module Kernel
  module_function

  def gets(*arguments, **options) = Primitive.set_last_line(Primitive.argf.gets(*arguments, **options))
  def readline(*arguments, **options) = Primitive.set_last_line(Primitive.argf.readline(*arguments, **options))
  def readlines(*arguments, **options) = Primitive.argf.readlines(*arguments, **options)
end
