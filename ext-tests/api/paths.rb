require "paths"

["", "/", "//", "a", "/a", "a/", "//a//b//", "é/ü/x.rb"].each { p [it, parts(it)] }

$LOAD_PATH << "#{__dir__}/fixtures"
p find("show"), find("absent")

def Warning.warn(message, category: nil) = p([message, category])
deprecate
Warning[:deprecated] = true
deprecate

p copy_module(Module.new { def copied = 1 }).instance_methods
