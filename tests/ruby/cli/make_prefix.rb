# test: balas-only
# test: once
require "fileutils"
require "rbconfig"

BALAS = RbConfig.ruby
ORIGINAL = RbConfig::CONFIG["prefix"]
SCRATCH = File.realpath(ENV["SCRATCH"])
ODD = %(#{SCRATCH}/it's "odd" $(touch ran) é)

ENV.delete_if { |name, _| name.match?(/\A(BALAS|GEM|BUNDLE)/) }
Dir.chdir(ENV["HOME"] = SCRATCH)

def run(*command) = IO.popen([[command[0]] * 2, *command[1..]], err: %i[child out], &:read).gsub(SCRATCH, ".").gsub(ORIGINAL, "ORIGINAL")
def run!(*command) = run(*command).tap { abort it unless $?.success? }
def make(*arguments) = puts(run(BALAS, "--make-prefix", *arguments), $?.exitstatus)
def snapshot = Dir.glob("{bin,lib,include}/**/*", base: ORIGINAL).map { [it, File.lstat("#{ORIGINAL}/#{it}").mtime] }

before = snapshot
FileUtils.mkdir_p(%w[taken greet/exe greet/ext])
File.write("taken/notes", "mine")
make
make "taken", ORIGINAL
make "taken/notes", ORIGINAL
make "unused", "taken"
p Dir.children("taken"), File.exist?("unused")

Dir.mkdir(ODD)
make ODD, ORIGINAL
make "#{ODD}/lib/ruby/inner", ODD
File.symlink("#{ODD}/bin/rake", "linked_rake")
File.write("Rakefile", %(task(:default) { sh RbConfig.ruby, "-e", "p defined?(Balas)", verbose: false }))
puts run!("./linked_rake")
p %w[gem bundle irb].map { run!("#{ODD}/bin/#{it}", "--version").match?(/\d+\.\d+/) }
p File.exist?("ran")

puts run!("#{ODD}/bin/ruby", "-ryaml", "-rbigdecimal", "-e", <<~RUBY)
  puts RbConfig.ruby, Gem.dir, YAML.load("sum: 1"), BigDecimal("0.1") * 3
  p File.read("/proc/self/maps").include?("libruby")
RUBY

File.write("host.c", %(#include <balas.h>\nint main(void) { return balas_start(0, 0, 0) || balas_eval("puts Gem.dir", 0, 0); }))
run!(ENV.fetch("CC", "cc"), "host.c", "-I#{ODD}/include/ruby-4.0.0", "-L#{ODD}/lib", "-Wl,-rpath,#{ODD}/lib", "-lruby", "-o", "host")
puts run!("./host")
puts File.foreach("#{ODD}/lib/pkgconfig/ruby-4.0.pc").first.sub(SCRATCH, ".")

File.write("greet/ext/extconf.rb", %(require "mkmf"; have_func("balas_eval") or abort; create_makefile("greet")))
File.write("greet/ext/greet.c", %(#include <ruby.h>\nvoid Init_greet(void) { rb_define_global_const("GREETING", INT2FIX(42)); }))
File.write("greet/exe/greet", %(#!/usr/bin/env ruby\nrequire "greet"; p [GREETING, defined?(Balas)]))
File.write("greet/greet.gemspec", <<~RUBY)
  Gem::Specification.new("greet", "1.0") do |gem|
    gem.summary, gem.authors, gem.bindir = "A test", ["Balas"], "exe"
    gem.files, gem.extensions, gem.executables = ["ext/greet.c"], ["ext/extconf.rb"], ["greet"]
  end
RUBY
# A packaged Ruby may name a cross compiler that is not installed.
Dir.mkdir("tools")
File.symlink(`sh -c 'command -v cc'`.chomp, "tools/#{File.basename(RbConfig::CONFIG["CC"].split.first)}")
ENV["PATH"] += ":#{SCRATCH}/tools"
FileUtils.mv(ODD, moved = "#{SCRATCH}/moved")
run!("#{moved}/bin/gem", "-C", "greet", "build", "greet.gemspec")
run!("#{moved}/bin/gem", "install", "--local", "--no-document", "greet/greet-1.0.gem")
puts run!("#{moved}/bin/greet")

p snapshot == before
FileUtils.rm_rf(moved)
