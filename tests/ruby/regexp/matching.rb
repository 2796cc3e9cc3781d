def show
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

date = /(?<year>\d{4})-(?<month>\d\d)(?:-(?<day>\d\d))?/
show { date.match("é 2026-03 x").then { [it, it.offset(:month), it.byteoffset(0), it.named_captures, it.post_match] } }
show { "2026-03-01" =~ date && [$~[:day], $1, $+, $`, $'] }
show { %w[a1 b].map { |word| word =~ /\d/ && $& } }
show { ["abcabc".rindex(/b/), "abc".match?(/c/, -1), :sym =~ /m/, "abc"[/(b)(c)/, -1]] }
show { [/a\/b/mix.inspect, /(?i:a)/.to_s, /(?i:a)(b)/.to_s, Regexp.quote("a b.\n"), Regexp.union("a.", /b/i)] }
show { [/é/.encoding, /a/.fixed_encoding?, /\xff/n.encoding, /#{"é"}a/.encoding] }
show { /é/ =~ "é".encode("ISO-8859-1") }
show { /a/ =~ "\xff" }
show { Regexp.new("(?<=a*)") }
show { Regexp.new("^(a*)*\\1$", timeout: 0.01) =~ "#{"a" * 100}!" }
show { /^(a*)*$/ =~ "#{"a" * 50_000}!" }
show { ("ab" * 40).match(Regexp.new("(.)" * 80)).dup.values_at(1, 80, -1) }

# Hot enough for machine code, over subjects of both kinds.
p Array.new(2000) { |index| "#{index.even? ? "é" : "e"}#{index}@host.org"[/[[:word:]]+(?=@)/].size }.sum

# Long subjects are skipped through by their bytes, which must not pass over a match that has wide characters.
subject = "#{"wörd привет €é " * 20}WÖRD_x ПРИВЕТ! é€! aéb"
[/wörd_X/i, /привет!/i, /é€!/, /[éè]€!/, /(?:é|ab|€)+!/, /a?[à-ÿ]b/, /[^a-z ]{2}!/, /(?:ö|o€)rd_/i].each { |regexp| show { subject.index(regexp) } }
