# CRuby dies of SIGBUS on a truncated file.
# test: balas-only
require "rbconfig"

scratch = ENV.fetch("SCRATCH")
binary = File.binread("#{scratch}/unusable_binaries.so")
{
  "empty" => "",
  "text" => "not a library\n" * 20,
  "truncated" => binary[0, 2000],
  "without_init" => binary,
  "other_ruby" => File.binread(RbConfig::CONFIG["archdir"] + "/fcntl.so").sub("libruby.so.4.0", "libruby.so.3.4"),
}.each do |name, bytes|
  File.binwrite("#{scratch}/#{name}.so", bytes)
  require name
rescue LoadError => error
  puts error.message.gsub(scratch, "SCRATCH")
end
require "unusable_binaries"
p LOADED
