# test: once
# Scripts as people save them: a byte order mark, CRLF or a magic comment, under a path with spaces and accents.

folder = File.join(ENV.fetch("SCRATCH"), "dé jà")
Dir.mkdir(folder)
File.write("#{folder}/lïb x.rb", "p __dir__.encoding\n")
File.write("#{folder}/helper.rb", %(require_relative "lïb x"\n))
body = <<~'RUBY'
  p "café", __ENCODING__, __LINE__, __FILE__, __dir__.encoding, File.expand_path("x").encoding
  p <<~TEXT
    one
  TEXT
  load "./helper.rb".encode("UTF-8")
  p DATA.read
  __END__
  data
RUBY

%w[C C.UTF-8].product(["", "\uFEFF"], ["\n", "\r\n"], [nil, "utf-8"]).push(["C.UTF-8", "", "\r\n", "iso-8859-1"])
  .each do |locale, mark, newline, encoding|
    text = "#{mark}#{"# encoding: #{encoding}\n" if encoding}#{body}".gsub("\n", newline)
    File.binwrite("#{folder}/é s.rb", text.encode(encoding || "utf-8"))
    command = [{ "LC_ALL" => locale }, File.readlink("/proc/self/exe"), "--disable-gems", "é s.rb"]
    puts IO.popen([*command, { chdir: folder, err: %i[child out] }], "rb", &:read).lines(chomp: true).join(" ")
  end
