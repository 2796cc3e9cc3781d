Dir.chdir(ENV.fetch("SCRATCH"))

p `echo $((1 + 2))`, system("exit 3"), $?.exitstatus, system("no such program")
p IO.popen({ "WORD" => "a; b" }, ["sh", "-c", 'echo "$WORD" "$0" >&2', "$HOME", { err: %i[child out] }], &:read)

File.open("first", "w") do |first|
  File.open("second", "w") do |second|
    system("echo 1 >&#{first.fileno}; echo 2 >&#{second.fileno}", first => second, second => first)
  end
end
p File.read("first"), File.read("second")

File.write("script", "echo no interpreter line", perm: 0o755)
system("./script")

begin
  spawn("true", chdir: "missing")
rescue SystemCallError => error
  p error
end
