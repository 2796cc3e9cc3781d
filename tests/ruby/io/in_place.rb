# Editing in place skips a file that it cannot back up, and loses nothing.
Dir.chdir(ENV.fetch("SCRATCH"))
%w[a b].each { File.write(it, "#{it}1\n#{it}2\n") }
Dir.mkdir("a.bak") unless Dir.exist?("a.bak")
def Warning.warn(text) = STDOUT.puts(text[/warning: .*/])

ARGV.replace(%w[a - b])
ARGF.inplace_mode = ".bak"
print $_.upcase while gets
puts "footer"

# A program that reads everything first writes to the last file.
File.write("c", "1\n2\n")
ARGV.replace(%w[c])
puts readlines.reverse
$stdout.flush
$stdout = STDOUT
ARGF.inplace_mode = nil
p %w[a b b.bak c].map { File.read(it) }

ARGV.replace(%w[a b])
3.times { gets }
ARGF.rewind
p [$., ARGF.lineno], gets, [$., ARGF.lineno]
