WRITE, GETPID, GETCWD = 1, 39, 79
Dir.chdir("/")
p syscall(GETPID) == Process.pid

original = "." * 100
copy = original.dup
p syscall(GETCWD, copy, copy.bytesize), copy[0, 3], original[0, 3]

[[], [GETPID, *[0] * 8], [GETPID, nil], [WRITE, -1, +"a", 1], [WRITE, 1, "a".freeze, 1]].each do |arguments|
  syscall(*arguments)
rescue => error
  p error
end
