class Pathname
  VERSION = "0.4.0"
  SEPARATOR_PAT = %r{/}
  private_constant :SEPARATOR_PAT

  def self.getwd = new(Dir.getwd)
  def self.pwd = new(Dir.getwd)

  def self.glob(*arguments, **options)
    found = Dir.glob(*arguments, **options).map { new(it) }
    return found unless defined?(yield)

    found.each { yield it }
    nil
  end

  def initialize(path)
    path = path.to_path if !Primitive.is_string(path) && path.respond_to?(:to_path)
    text = String.try_convert(path) or raise TypeError, "Pathname.new requires a String, #to_path or #to_str"
    unless text.encoding.ascii_compatible?
      raise Encoding::CompatibilityError, "path name must be ASCII-compatible (#{text.encoding}): #{text.inspect}"
    end
    raise ArgumentError, "path name contains null byte" if text.b.include?("\0")

    Primitive.set_pathname_text(self, text.dup)
  end

  def path = Primitive.pathname_text(self)
  protected :path

  def freeze
    path.freeze
    super
  end

  def to_s = path.dup
  alias to_path to_s
  def inspect = "#<Pathname:#{path}>"
  def hash = path.hash
  def ==(other) = Primitive.is_a(other, Pathname) && other.to_s == path
  alias === ==
  alias eql? ==
  def <=>(other) = (path.b.tr("/", "\0") <=> other.to_s.b.tr("/", "\0") if Primitive.is_a(other, Pathname))

  def sub(*arguments, &block) = self.class.new(path.sub(*arguments, &block))

  def sub_ext(extension)
    old = File.extname(path)
    self.class.new((old.empty? ? path : path.rpartition(old).first) + extension)
  end

  def absolute? = path.start_with?("/")
  def relative? = !absolute?
  def root? = !path.empty? && path.b.delete("/").empty?
  def parent = self + ".."
  def cleanpath(keeps_links = false) = self.class.new(Primitive.clean_path(path, keeps_links))

  def +(other)
    other = Pathname.new(other) unless Primitive.is_a(other, Pathname)
    Pathname.new(Primitive.add_paths(path, other.to_s))
  end
  alias / +

  def join(*parts)
    joined = nil
    [self, *parts].reverse_each do |part|
      part = Pathname.new(part) unless Primitive.is_a(part, Pathname)
      joined = joined ? part + joined : part
      break if joined.absolute?
    end
    joined
  end

  def relative_path_from(base)
    base = Pathname.new(base) unless base.is_a?(Pathname)
    target, origin = cleanpath.to_s, base.cleanpath.to_s
    target_root, origin_root = [target, origin].map { it.start_with?("/") ? "/" : "" }
    raise ArgumentError, "different prefix: #{target_root.inspect} and #{origin.inspect}" if target_root != origin_root

    down, up = [target, origin].map { Primitive.path_components(it) - ["."] }
    shared = down.zip(up).take_while { |mine, theirs| mine == theirs }.size
    raise ArgumentError, "base_directory has ..: #{origin.inspect}" if up.drop(shared).include?("..")

    steps = [".."] * (up.size - shared) + down.drop(shared)
    Pathname.new(steps.empty? ? "." : File.join(*steps))
  end

  def each_filename
    return Primitive.enumerator(self, :each_filename) unless defined?(yield)

    Primitive.path_components(path).each { yield it }
    nil
  end

  def ascend
    return Primitive.enumerator(self, :ascend) unless defined?(yield)

    yield self
    Primitive.path_ancestors(path).each { yield self.class.new(it) }
    nil
  end

  def descend
    return Primitive.enumerator(self, :descend) unless defined?(yield)

    ascend.reverse_each { yield it }
    nil
  end

  def mountpoint?
    own, outer = lstat, parent.lstat
    own.dev != outer.dev || own.ino == outer.ino
  rescue Errno::ENOENT
    false
  end

  def children(with_directory = true)
    is_prefixed = with_directory && path != "."
    Dir.children(path).map { self.class.new(is_prefixed ? File.join(path, it) : it) }
  end

  def each_child(with_directory = true, &block) = children(with_directory).each(&block)
  def entries = Dir.entries(path).map { self.class.new(it) }

  def each_entry
    return Primitive.enumerator(self, :each_entry) unless defined?(yield)

    Dir.foreach(path) { yield self.class.new(it) }
  end

  def glob(*arguments, **options)
    found = Dir.glob(*arguments, **options, base: self).map { self + it }
    return found unless defined?(yield)

    found.each { yield it }
    nil
  end

  def mkpath(mode: nil)
    missing = ascend.take_while { !it.directory? }
    missing.reverse_each do |folder|
      Dir.mkdir(folder, mode || 0o777)
      folder.chmod(mode) if mode
    rescue SystemCallError
      raise unless folder.directory?
    end
    self
  end

  def unlink
    Dir.unlink(path)
  rescue Errno::ENOTDIR
    File.unlink(path)
  end
  alias delete unlink

  def empty? = File.directory?(path) ? Dir.empty?(path) : File.empty?(path)
  def mkdir(...) = Dir.mkdir(path, ...)
  def rmdir = Dir.rmdir(path)
  def opendir(&block) = Dir.open(path, &block)

  def open(...) = File.open(path, ...)
  def sysopen(...) = File.sysopen(path, ...)
  def each_line(...) = File.foreach(path, ...)
  def read(...) = File.read(path, ...)
  def binread(...) = File.binread(path, ...)
  def readlines(...) = File.readlines(path, ...)
  def write(...) = File.write(path, ...)
  def binwrite(...) = File.binwrite(path, ...)

  def basename(...) = self.class.new(File.basename(path, ...))
  def dirname = self.class.new(File.dirname(path))
  def extname = File.extname(path)
  def split = File.split(path).map { self.class.new(it) }
  def expand_path(...) = self.class.new(File.expand_path(path, ...))
  def realpath(...) = self.class.new(File.realpath(path, ...))
  def realdirpath(...) = self.class.new(File.realdirpath(path, ...))
  def readlink = self.class.new(File.readlink(path))
  def fnmatch(pattern, ...) = File.fnmatch(pattern, path, ...)
  def fnmatch?(pattern, ...) = File.fnmatch?(pattern, path, ...)

  def chmod(mode) = File.chmod(mode, path)
  def lchmod(mode) = File.lchmod(mode, path)
  def chown(owner, group) = File.chown(owner, group, path)
  def lchown(owner, group) = File.lchown(owner, group, path)
  def utime(accessed, modified) = File.utime(accessed, modified, path)
  def lutime(accessed, modified) = File.lutime(accessed, modified, path)
  def make_link(existing) = File.link(existing, path)
  def make_symlink(target) = File.symlink(target, path)
  def rename(name) = File.rename(path, name)
  def truncate(length) = File.truncate(path, length)

  def stat = File.stat(path)
  def lstat = File.lstat(path)
  def ftype = File.ftype(path)
  def atime = File.atime(path)
  def mtime = File.mtime(path)
  def ctime = File.ctime(path)
  def birthtime = File.birthtime(path)
  def size = FileTest.size(path)
  def size? = FileTest.size?(path)
  def blockdev? = FileTest.blockdev?(path)
  def chardev? = FileTest.chardev?(path)
  def directory? = FileTest.directory?(path)
  def executable? = FileTest.executable?(path)
  def executable_real? = FileTest.executable_real?(path)
  def exist? = FileTest.exist?(path)
  def file? = FileTest.file?(path)
  def grpowned? = FileTest.grpowned?(path)
  def owned? = FileTest.owned?(path)
  def pipe? = FileTest.pipe?(path)
  def readable? = FileTest.readable?(path)
  def readable_real? = FileTest.readable_real?(path)
  def setgid? = FileTest.setgid?(path)
  def setuid? = FileTest.setuid?(path)
  def socket? = FileTest.socket?(path)
  def sticky? = FileTest.sticky?(path)
  def symlink? = FileTest.symlink?(path)
  def world_readable? = FileTest.world_readable?(path)
  def world_writable? = FileTest.world_writable?(path)
  def writable? = FileTest.writable?(path)
  def writable_real? = FileTest.writable_real?(path)
  def zero? = FileTest.zero?(path)
end

module Kernel
  def Pathname(path) = Primitive.is_a(path, Pathname) ? path : Pathname.new(path)
  module_function :Pathname
end
