# Braces of any depth or number take no stack, and no memory for their expansions.
# test: balas-only
# test: once
Dir.chdir(ENV.fetch("SCRATCH"))
Dir.mkdir("d")
["a", "b", "d/a", "x}", "x,y", "a" * 40].each { File.write(it, "") }

p ["{b,a}", "{,d/}{a,{b,c}}", "{a", "x}", "{x\\,y,a}", "{}a{}", "**/{a,{b}}", "d{/a,,/}"].map { Dir[it] }

DEPTH = 200_000
Fiber.new do
  p Dir["#{"{" * DEPTH}a#{"}" * DEPTH}"], Dir["**/#{"{" * DEPTH}b#{"}" * DEPTH}"], Dir["{" * DEPTH], Dir["d/" * DEPTH]
  p File.fnmatch("{a}" * DEPTH, "a" * DEPTH, File::FNM_EXTGLOB)
end.resume

["{a,b}" * 40, "**/#{"{a,b}" * 40}"].each do |endless|
  thread = Thread.new { Dir[endless] }
  p thread.join(0.05), thread.kill.value
end
