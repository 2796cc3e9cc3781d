# frozen_string_literal: true

# `balas --make-prefix DESTINATION [RUBY_PREFIX]`: makes a Ruby installation that runs on Balas from an existing one.
#
# Whatever Ruby or RubyGems may write to is copied, so nothing done in the new prefix reaches the original. No script
# that is written here contains a path: each finds the prefix from its own place.
class PrefixMaker
  Refusal = Class.new(StandardError)

  LIBRARY = "lib/ruby/4.0.0"
  EXTENSIONS = "#{LIBRARY}/#{RUBY_PLATFORM}".freeze
  HEADERS = "include/ruby-4.0.0"
  RUBY_SHEBANG = /^#!.*ruby.*\n/n

  # It is Ruby as well as shell, so the script can still be loaded.
  LAUNCHER = <<~'SH'
    #!/bin/sh
    _=_\
    =begin
    script=$(readlink -f -- "$0")
    exec "${script%/*}/RUBY" -x "$0" "$@"
    =end
  SH

  PKG_CONFIG = <<~PC.freeze
    libdir=${prefix}/lib
    rubyhdrdir=${prefix}/#{HEADERS}
    rubyarchhdrdir=${rubyhdrdir}/#{RUBY_PLATFORM}
    ruby=${prefix}/bin/ruby
    ruby_version=4.0.0

    Name: Ruby
    Description: Ruby on Balas
    Version: #{RUBY_VERSION}
    Cflags: -I${rubyarchhdrdir} -I${rubyhdrdir}
    Libs: -L${libdir} -Wl,-rpath,${libdir} -lruby
  PC

  STAND_IN = <<~'C'
    long write(int, const void *, unsigned long);
    void _exit(int);
    static void refuse(void) {
        static const char reason[] = "balas: this prefix was made without libbalas.so, so it cannot run a host program\n";
        write(2, reason, sizeof reason - 1);
        _exit(127);
    }
  C

  def self.run(host_header, destination = nil, source = nil, *others)
    raise Refusal, "usage: balas --make-prefix DESTINATION [RUBY_PREFIX]" if destination.to_s.empty? || others.any?

    new(host_header, destination, source).make
  rescue Refusal, SystemCallError => error
    abort "balas: #{error.message}"
  end

  def initialize(host_header, destination, source)
    @host_header = host_header
    @source = find_source(source)
    @destination = resolve(File.absolute_path(destination))
    @executable = File.realpath("/proc/self/exe")
    @library = %w[libbalas.so ../lib/libbalas.so].map { File.expand_path("../#{it}", @executable) }.find { File.file?(it) }
    raise Refusal, "#{@destination} is inside the Ruby that it would copy" if within?(@destination, @source)
    return if !File.exist?(@destination) || Dir.empty?(@destination)

    raise Refusal, "#{@destination} exists and is not an empty folder"
  end

  def make
    $LOAD_PATH.replace([from(LIBRARY), from(EXTENSIONS)])
    require "fileutils"
    all_or_nothing do
      FileUtils.mkdir_p(%w[bin lib/pkgconfig include].map { to(it) })
      ["lib/ruby", HEADERS, "share/ri"].each { copy_tree(from(it), to(it)) if File.exist?(from(it)) }
      install_executable
      @library ? install_library : install_stand_in
      link_other_libraries
      install_scripts
      make_gem_scripts_relative
    end
    puts "Made #{@destination} from #{@source}"
    puts "It has no library for host programs, because libbalas.so is neither beside balas nor in ../lib" unless @library
  end

  private

  def from(path) = File.join(@source, path)
  def to(path) = File.join(@destination, path)
  def within?(path, folder) = File.join(path, "").b.start_with?(File.join(folder, "").b)

  def find_source(given)
    prefix = given || $LOAD_PATH.last&.delete_suffix("/#{EXTENSIONS}")
    return File.realpath(prefix) if prefix && File.file?(File.join(prefix, EXTENSIONS, "rbconfig.rb"))
    raise Refusal, "#{given} is not a Ruby 4.0 prefix: it has no #{EXTENSIONS}/rbconfig.rb" if given

    raise Refusal, "there is no Ruby 4.0 on PATH: name its prefix after the destination"
  end

  # The real path of something that may not exist yet.
  def resolve(path)
    File.exist?(path) || File.symlink?(path) ? File.realpath(path) : File.join(resolve(File.dirname(path)), File.basename(path))
  end

  def all_or_nothing
    existed = File.exist?(@destination)
    yield
    finished = true
  ensure
    FileUtils.rm_rf(existed ? Dir.children(@destination).map { to(it) } : [@destination]) unless finished
  end

  # Links are followed, since a write through one would reach the original. `above` are the folders being copied.
  def copy_tree(original, copy, above = {})
    if File.file?(original)
      FileUtils.cp(original, copy)
      File.chmod(File.stat(original).mode & 0o755 | 0o200, copy)
      File.utime(File.atime(original), File.mtime(original), copy)
    elsif File.directory?(original)
      real = File.realpath(original)
      return FileUtils.ln_sr(above[real], copy, target_directory: false) if above.key?(real)
      raise Refusal, "#{original} leads to a folder that holds the destination" if within?(@destination, real)

      FileUtils.mkdir_p(copy)
      above = { **above, real => copy }
      Dir.each_child(real) { copy_tree(File.join(real, it), File.join(copy, it), above) }
    end
  end

  def install_executable
    FileUtils.install(@executable, to("bin/ruby"), mode: 0o755)
    File.symlink("ruby", to("bin/balas"))
  end

  def install_library
    FileUtils.install(@library, to("lib/libbalas.so"), mode: 0o755)
    name_libruby("libbalas.so")
    FileUtils.mkdir_p(to(HEADERS))
    File.write(to("#{HEADERS}/balas.h"), @host_header)
    File.write(to("lib/pkgconfig/ruby-4.0.pc"), "prefix=#{pkg_config_prefix}\n#{PKG_CONFIG}")
    %w[ruby balas].each { File.symlink("ruby-4.0.pc", to("lib/pkgconfig/#{it}.pc")) }
  end

  def name_libruby(file)
    names = ["libruby.so", "libruby.so.4.0", *Dir.glob("libruby.so.4.0.*", base: from("lib"))]
    names.each { File.symlink(file, to("lib/#{it}")) }
  end

  # `cargo install` leaves only the executable. That has the library's SONAME and exports, so extensions run in it, but
  # mkmf needs a file to link them against, and the linker refuses an executable.
  def install_stand_in
    definitions = exports.map do |name, size, is_function|
      is_function ? "void #{name}(void) { refuse(); }" : "char #{name}[#{[size, 1].max}] = {0};"
    end
    compiler = %w[cc -shared -fPIC -fno-builtin -Wl,-soname,libruby.so.4.0 -xc -]
    IO.popen([*compiler, "-o", to("lib/libruby-stand-in.so")], "w") { it.puts(STAND_IN, definitions) }
    raise Refusal, "cc could not make a stand-in for libbalas.so" unless $?.success?

    name_libruby("libruby-stand-in.so")
  end

  # The name and size of each symbol that the executable's ELF `.dynsym` defines, and whether it is a function.
  def exports
    image = File.binread(@executable)
    table, count = image.unpack("@40Q@60S")
    sections = Array.new(count) { image.unpack("x4Lx16QQL", offset: table + 64 * it) }
    _, start, length, strings = sections.assoc(11)
    (start...start + length).step(24).filter_map do |offset|
      name, kind, section, size = image.unpack("LCxSx8Q", offset:)
      [image.unpack1("Z*", offset: sections[strings][1] + name), size, kind & 15 == 2] unless section.zero?
    end.uniq(&:first)
  end

  # pkg-config does not escape the quotes in a path that it finds by itself.
  def pkg_config_prefix
    return "${pcfiledir}/../.." unless @destination.b.match?(/["'\\]/n)

    @destination.b.gsub(/["'\\\s#\{]/n) { "\\#{it}" }
  end

  # The extensions of a relocatable Ruby look in the prefix's own lib/ for OpenSSL, libyaml and the like.
  def link_other_libraries
    return unless configuration.match?(/"LIBRUBY_RELATIVE"\] = "yes"/)

    Dir.glob("lib*.so*", base: from("lib")).grep_v(/\Alib(ruby|balas)\b/).each do |name|
      File.symlink(File.realpath(from("lib/#{name}")), to("lib/#{name}")) if File.file?(from("lib/#{name}"))
    end
  end

  def configuration = File.binread(from("#{EXTENSIONS}/rbconfig.rb"))

  def install_scripts
    Dir.each_child(from("bin")) { convert_script(from("bin/#{it}"), to("bin/#{it}"), "ruby") }
    gem_scripts = Dir.glob("lib/ruby/gems/4.0.0/bin/*", base: @destination)
    gem_scripts.each { convert_script(to(it), to(it), "../../../../../bin/ruby") }
  end

  # Writes a Ruby script so that it starts `ruby`, a path from its own folder. Other programs are left out.
  def convert_script(original, copy, ruby)
    return unless File.file?(original) && File.binread(original, 2) == "#!"

    prologue, shebang, body = File.binread(original).partition(RUBY_SHEBANG)
    return if shebang.empty? || !(prologue.empty? || prologue.match?(/^exec .*ruby.* "?-x"? /n))

    switches = shebang[/ruby\S*((?: +-\S+)*)\s*\z/n, 1]
    File.binwrite(copy, "#{LAUNCHER.sub("RUBY", ruby)}#!/usr/bin/env ruby#{switches}\n".b + body)
    File.chmod(0o755, copy)
  end

  # RubyGems then writes and recognizes scripts with a shell prologue, which work under a path with spaces.
  def make_gem_scripts_relative
    relative = configuration.sub(/("LIBRUBY_RELATIVE"\] = )"\w*"/, '\1"yes"')
    File.binwrite(to("#{EXTENSIONS}/rbconfig.rb"), relative)
  end
end
