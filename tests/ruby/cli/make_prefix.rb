# test: balas-only
# test: once
# test: standard-library
require_relative "fixtures/prefix_user"

ODD = %(#{SCRATCH}/it's "odd" $(touch ran) é)

def make(*arguments) = puts(run(BALAS, "--make-prefix", *arguments), $?.exitstatus)
def snapshot = Dir.glob("{bin,lib,include}/**/*", base: ORIGINAL).map { [it, File.lstat("#{ORIGINAL}/#{it}").mtime] }

before = snapshot
write("taken/notes", "mine")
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

FileUtils.mv(ODD, moved = "#{SCRATCH}/moved")
run!("#{moved}/bin/gem", "-C", "greet", "build", "greet.gemspec")
run!("#{moved}/bin/gem", "install", "--local", "--no-document", "greet/greet-1.0.gem")
puts run!("#{moved}/bin/greet")

p snapshot == before
FileUtils.rm_rf(moved)
