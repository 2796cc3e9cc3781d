require_relative "fixtures/check"

Dir.chdir(ENV.fetch("SCRATCH"))
File.write("counted.rb", "$count = $count.to_i + 1")
File.write("wrapped.rb", "WRAPPED = 1")

Checks.run "files"
