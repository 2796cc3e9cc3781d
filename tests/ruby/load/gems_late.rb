# What a program changes before its first `require` does not keep RubyGems from working.
# test: once
require "rbconfig"

[
  'ENV["GEM_HOME"] = ENV["GEM_PATH"] = "/absent"; p require("csv")',
  'ENV.clear; p require("csv")',
  '[Object, Kernel, NameError].each(&:freeze); p Gem::Version.new("1").to_s'
].each { puts IO.popen([RbConfig.ruby, "-e", it], &:read) }
