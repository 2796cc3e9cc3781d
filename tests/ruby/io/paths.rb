folder = File.join(ENV.fetch("SCRATCH"), Process.pid.to_s)
Dir.mkdir(folder)
Dir.chdir(folder)
["a b/c", "é/.hidden", "[x]"].each { Pathname(it).mkpath }
["a b/c/one.rb", "a b/two.md", "é/three.rb", "é/.hidden/four.rb", "[x]/five.rb"].each { File.write(it, "") }
File.symlink("a b", "link")

p Dir.glob("**/*.{rb,md}"), Dir.glob("*/*.{rb,md}"), Dir.glob("*.rb", base: "[x]")
p Dir.glob("é/**/*.rb", File::FNM_DOTMATCH)
p File.realpath("link/c/..") == File.expand_path("a b")
p File.fnmatch?("*a" * 30 + "b", "a" * 100)
p File.split("//a//b//"), File.extname(".profile"), File.join("a/", "/b", ["c"])
p Pathname("a/b/") + "../../../c", Pathname("/a/b").relative_path_from("/a/c/d"), Pathname("a/../b/.").cleanpath(true)
