# `binding.irb` works in a bundle that does not list IRB.
# test: once
# test: options --enable-gems
require "rbconfig"

Dir.chdir(ENV["HOME"] = ENV.fetch("SCRATCH"))
File.write("Gemfile", "")
program = 'require "bundler/setup"; answer = 21; binding.irb'
IO.popen([RbConfig.ruby, "-W0", "-e", program], "r+", err: File::NULL) do |console|
  console.puts 'puts "doubled: #{answer * 2}"'
  console.close_write
  puts console.read[/doubled: \d+/]
end
p Binding.instance_method(:irb).source_location.first
