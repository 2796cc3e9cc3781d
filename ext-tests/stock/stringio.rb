require "stringio"

io = StringIO.new(+"one\ntwø\nthree")
p io.gets, io.getc, io.read(3), io.lineno, io.each_line(chomp: true).to_a, io.eof?
io.rewind
io.ungetc("é")
p io.read, io.external_encoding

out = StringIO.new
out.puts 1, [2, [3]]
out.print "a", :b
out.printf("%05.1f", 2.5)
out << nil << 7
out.seek(20)
out.write("end")
p out.string
out.close_write
begin
  out.write("more")
rescue IOError => error
  p error
end

$stdout = StringIO.new
puts "captured"
captured, $stdout = $stdout.string, STDOUT
p captured, StringIO.new("frozen".freeze).closed_write?
