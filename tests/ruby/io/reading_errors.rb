path = File.join(ENV.fetch("SCRATCH"), "text")

# A broken byte does not spoil the lines before it, whatever they are converted to.
File.binwrite(path, "a\nb\n\xFF")
%w[utf-16le utf-32be euc-jp].each do |encoding|
  File.open(path, "r:utf-8:#{encoding}") { |file| p Array.new(3) { file.gets.encode("utf-8") rescue $!.class } }
end

File.binwrite(path, "a\r\n")
p [true, false].map { File.read(path, textmode: true, universal_newline: it) }

# The error belongs to the thread that was reading.
reader, = IO.pipe.tap { $ends = it }
def listen(io) = io.gets
listener = Thread.new { listen(reader) rescue $! }
Thread.pass until listener.stop?
reader.close
p listener.value.then { [it.message, it.backtrace_locations.map(&:base_label).first(2)] }
