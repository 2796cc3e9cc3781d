require "paths"

["", "/", "//", "a", "/a", "a/", "//a//b//", "é/ü/x.rb"].each { p [it, parts(it)] }

$LOAD_PATH << "#{__dir__}/fixtures"
p find("show"), find("absent")

$stderr = $stdout
deprecate
Warning[:deprecated] = true
deprecate

p copy_module(Module.new { def copied = 1 }).instance_methods
