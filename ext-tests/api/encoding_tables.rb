# test: gc-stress 500
require "encoding_tables"

p property("Hiragana", 0x3042), property("greek", 0x41), property("Digit", 0x661), property("absent", 0)
p property("Hiragana".encode("UTF-16LE"), 0x3042), property("Hiragana".encode("EUC-JP"), 0xa4a2), property("Alpha".b, 0x41)

p folds("BINARY").size, folds("UTF-8").select { |code, _| "ké".codepoints.include?(code) }.sort
p folds("UTF-8").include?([0xdf, [0x73, 0x73]])
["k", "É", "ß", "ssa", "1", "é".encode("ISO-8859-1")].each { p variants(it) }
p(%w[UTF-8 BINARY UTF-16BE EUC-JP Shift_JIS].map { |encoding| %w[1 a].map { reversible(it.encode(encoding)) } })

upcase, downcase, titlecase, fold, turkic = 1 << 13, 1 << 14, 1 << 15, 1 << 19, 1 << 20
[upcase, downcase, upcase | downcase, upcase | titlecase, fold, upcase | turkic].each { p mapped("ǆßiÉ", it) }
p mapped("12", upcase)
