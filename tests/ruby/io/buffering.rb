Dir.chdir(ENV.fetch("SCRATCH"))

File.open("file", "w+") do |file|
  file << "abcdef"
  p File.size("file")
  file.rewind
  p File.size("file"), file.getc
  file << "X"
  file.rewind
  p file.read
end

# Nothing closes this file, so only the end of the program writes it.
Process.wait(fork { File.open("unclosed", "w") << "kept" })
p File.read("unclosed")

begin
  File.write("/dev/full", "x")
rescue SystemCallError => error
  p error.class
end
