Dir.chdir(ENV.fetch("SCRATCH"))

def ruby(*arguments, input: "")
  IO.popen([File.readlink("/proc/self/exe"), "--disable-gems", *arguments], "r+") do |child|
    child.write(input)
    child.close_write
    child.read
  end
end

p ruby("-F:", "-lane", "print $F[1]", input: "a:b\nc:d\n")
p ruby("-s", "-", "-name=x", "rest", input: "p $name, ARGV, DATA.read\n__END__\ndata")

File.write("script", "junk\r\n#!ruby -w\r\np $VERBOSE, __LINE__, DATA.read\r\n__END__\r\ndata\r\n")
p ruby("-x", "script")

File.write("text", "one\ntwo\n")
ruby("-i.old", "-pe", "$_.upcase!", "text")
p File.read("text"), File.read("text.old")
