# The edges of the fast paths for text and for numbers as text.

p [0, 1, -1, 255, -(2**62), 2**62 - 1].map { |n| [2, 7, 16, 36].map { n.to_s(it) } }
p [[3, 0, 7], [-3, 5, 7], [2**61, 2**61, 2**62 - 57], [5, 3, -7], [0, 0, 2], [14, 1, 7]].map { |a, b, m| a.pow(b, m) }
p ["x", "1\0", "0x1f", " 12 ", "1".encode("UTF-16LE"), "1e3"].map { [Integer(it, exception: false), Float(it, exception: false)] rescue $!.class }
p Integer("z", 36, exception: false), (Integer("1", 99, exception: false) rescue $!.message)

p %w[H* h* B* b* H3 b11 H0].map { "\x01\xaf\x90".unpack1(it) }
p ["QUJD", "QU=D", "QU D", "Q===", "QUJDRA==", "QUJD RA=", "QU\nDRA==", ""].map { it.unpack1("m0") rescue :invalid }
p [0, 3, 4, 7, 2500].map { Random.new(5).bytes(it).sum }, (1..20).to_a.shuffle(random: Random.new(5))

p [["A" * 40 + "b", "a" * 40 + "C"], ["a" * 16, "A" * 17], ["[" * 20, "a" * 20]].map { |a, b| a.casecmp(b) }
p "aa語語\0\0éé".squeeze, "aa語語éé".delete("語"), "\0\0a".squeeze, "é語a".dup.tap(&:chop!).tap(&:chop!).then { [it, it.ascii_only?] }
text = "aé語😀\u0800\ud7ff\ue000" * 40
p %w[UTF-16LE UTF-16BE UTF-16].map { |name| text.encode(name).then { [it.b.sum, it.encode("UTF-8") == text] } }
p ["a\xC0\x80b", "a\xED\xA0\x80b", "a\xE8\xAA"].map { it.encode("UTF-16BE", invalid: :replace).bytes }
p "a\0\0\xD8b\0".dup.force_encoding("UTF-16LE").encode("UTF-8", invalid: :replace)
p ["1234", "1234x", "x 12345x", "x" * 200 + "1234"].map { it.index(/\d{4}x/) }, ("a" * 300).match?(/^(a*)*b/)

times = [Time.utc(2000, 2, 29, 23, 59, 59.5r), Time.at(-1, 1, :nsec, in: "-03:30"), Time.utc(-1, 3, 1), Time.at(1/3r, in: 3661), Time.utc(12_345)]
times.each { p [it.to_a, it.iso8601, it.iso8601(2), it.iso8601(12), it.strftime("%Y %y %d %-d %_m %3H %z %:z %::z %:::z %_10:z")] }
p [1900, 2000, 2023, 2024].product([1, 2, 3, 12]).map { |year, month| Time.utc(year, month, 28).then { [it.yday, it.wday, it.friday?] } }

p ["", "a", "abcdefghh", "aabcdefghijklmnoo  pp" * 3, "\xff\xff\0\0\1".b * 5].map { [it.squeeze, it.squeeze("o-p"), it.dup.squeeze!] }
p "a\xe9Z".b.then { [it.upcase, it.swapcase, it.capitalize, it.downcase(:turkic), it.size] }, ["ab".center(5), "ab".rjust(2), "ab".ljust(1), "".ljust(2)]
p ("é" * 9 + "\xff" + "a" * 40 + "\xe3\x81").scrub("?"), "\u00e9\x01\u{10000}".dump
p ("wörd_1 " * 300).then { [it.match?(/WÖRD_x/i), (it + "wörd_x").index(/WÖRD_x/i)] }
p ["aé語😀b", "😀", "é\xff語"].map(&:reverse), "a語b\\表".encode("Shift_JIS").size, "a\x81".dup.force_encoding("Shift_JIS").size
