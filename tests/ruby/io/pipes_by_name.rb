# Pipes that a program reaches through a path.
# test: once
IO.pipe do |reader, writer|
  path = "/dev/fd/#{reader.fileno}"
  p File.identical?(File.realpath(path), path)
  writer.puts "p :loaded"
  writer.close
  load path
  p IO.new(reader.fcntl(0, 20)).close_on_exec?
end

fifo = File.join(ENV.fetch("SCRATCH"), "unwritten.rb")
File.mkfifo(fifo)
loader = Thread.new do
  load fifo
rescue IOError => error
  error
end
Thread.pass until loader.stop?
loader.raise(IOError, "enough")
p loader.value
File.unlink(fifo)
