require "strscan"

scanner = StringScanner.new("größe = 42 + 0x1f; done")
p scanner.scan(/\p{L}+/), scanner.pos, scanner.charpos, scanner.skip(/\s*=\s*/)
p scanner.scan(/(?<tens>\d)(?<ones>\d)(x)?/), scanner[:tens], scanner[3], scanner.captures, scanner.named_captures
p scanner.scan(/nothing/), scanner.scan(" + "), scanner.scan_integer(base: 16), scanner.check_until(/do/)
p scanner.scan_until(/; /), scanner.pre_match, scanner.post_match, scanner.getch, scanner.peek(2), scanner
p scanner.terminate.eos?
begin
  scanner.scan(1)
rescue TypeError => error
  p error
end
