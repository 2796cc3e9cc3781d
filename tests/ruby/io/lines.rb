Dir.chdir(ENV.fetch("SCRATCH"))
File.binwrite("text", "\uFEFFone\r\ntwo\n\n\nthrée")

p File.readlines("text", chomp: true, encoding: "bom|utf-8")
p File.readlines("text", "", mode: "rt:bom|utf-8")
p File.open("text", "r:bom|utf-8") { |file| [file.gets(2), file.lineno, file.gets, file.lineno, file.pos, $_] }
p File.open("text") { |file| file.seek(-6, :END) && [file.gets(4), file.getc, file.eof?] }

File.write("wide", "a\né\n", mode: "w:utf-16")
p File.binread("wide"), File.readlines("wide", mode: "r:bom|utf-16be:utf-8")

File.write("long", "#{"x" * 20_000}\n" * 3)
p File.foreach("long").map(&:size)
