# What streams, folders and buffers do at the edges of their use.
Warning[:experimental] = false
Dir.chdir(ENV.fetch("SCRATCH"))

def attempt
  yield
rescue => error
  "#{error.class}: #{error.message}"
end

# A hang-up is no exceptional condition.
reader, writer = IO.pipe
writer.close
p IO.select(nil, [reader], [reader], 0.01), IO.select([reader], nil, [reader], 0).map(&:size), !reader.wait_priority(0.01)

# The String that a read is filling is locked, and one that cannot be filled is left alone.
reader, writer = IO.pipe
text = +"old"
thread = Thread.new { reader.read(3, text) }
Thread.pass until thread.stop?
p attempt { text << "x" }, attempt { text.freeze }
writer << "new"
p thread.value << "er"
reader.close
p attempt { reader.read(1, text) }, attempt { reader.readpartial(1, text) }, attempt { reader.read_nonblock(1, text) }, text

File.write("source", "abc")
p attempt { File.open("source", &:write) }, attempt { File.open("source", "r\0") }, attempt { File.write("/dev/full", "a") }
p File.open("copy", "w:utf-16le") { [IO.copy_stream("source", it, 2, -1), it.external_encoding] }

Dir.mkdir("folder") unless Dir.exist?("folder")
File.write("folder/inner", "")
folder = Dir.new("folder")
p Dir.chdir("/") { Dir.glob("*", base: folder) }, folder.close, attempt { Dir.glob("*", base: folder) }

[[:u32, 2**32], [:S8, 2**31], [:s64, 2**63], [:u64, 2**64], [:u64, -1], [:u128, -1], [:s128, 2**127]].each do |type, number|
  p attempt { IO::Buffer.new(16).set_value(type, 0, number) }.to_s[/\w+/]
end
p attempt { IO::Buffer.new(8).values(:U8, 9) }

File.write("loaded.rb", "p __FILE__ == File.expand_path('loaded.rb')")
load "./loaded.rb"

IO.pipe do |reader, writer|
  buffer = +"kept é"
  p reader.read_nonblock(4, buffer, exception: false), buffer
  writer << "abcdef"
  p reader.read_nonblock(4, buffer), buffer, buffer.encoding
  writer.close
  p reader.read_nonblock(4, buffer), reader.read_nonblock(4, buffer, exception: false), buffer
end
