folder = File.join(ENV.fetch("SCRATCH"), Process.pid.to_s)
Dir.mkdir(folder)
Dir.chdir(folder)
Dir.mkdir("lib")
File.symlink("lib", "link")
File.write("lib/once.rb", "\uFEFFputs 'loading'\r\n")
$LOAD_PATH << "lib"

p require("once"), require("once.rb"), require("./lib/../lib/once"), require("./link/once")
$LOADED_FEATURES.pop
p require("once")

File.write("lib/slow.rb", "class Slow; Thread.pass; sleep 0.02; def self.whole? = true; end")
autoload :Slow, "slow"
p autoload?(:Slow), Array.new(3) { Thread.new { Slow.whole? } }.map(&:value), autoload?(:Slow)
