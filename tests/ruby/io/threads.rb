reader, writer = IO.pipe
lines = Thread.new { reader.each_line.map(&:squeeze).tally.sort }
%w[a b c].map { |letter| Thread.new { 5.times { writer.puts(letter * 100_000) } } }.each(&:join)
writer.close
p lines.value

reader, writer = IO.pipe
waiter = Thread.new do
  reader.read
rescue IOError => error
  error
end
Thread.pass until waiter.stop?
reader.close
p waiter.value

reader, writer = IO.pipe
reader.timeout = 0.01
begin
  reader.gets
rescue IO::TimeoutError => error
  p error
end
