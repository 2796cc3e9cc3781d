def attempt
  p yield
rescue StandardError, NoMemoryError => error
  p error.class
end

broken = "a\xE3\x81b\xFF"
p broken.chars, broken.reverse, broken.scrub, broken.scrub { it.unpack1("H*") }, broken.dump.undump == broken
attempt { broken.upcase }
attempt { broken.to_sym }
attempt { "é" + "\xE9".b }
attempt { "é".byteindex("", 1) }

# The second byte of this character is a backslash.
katakana = "ソ".encode("Shift_JIS")
p katakana.include?("\\"), katakana.end_with?("\\"), katakana.delete("\\").bytes

p "a\n\nb\n".encode("UTF-16BE").lines(chomp: true).map { it.encode("UTF-8") }
p "Az-9".succ, "zz".succ, "1.9".succ, "hello".tr("a-y", "b-z"), "héllo".tr_s("^h", "*"), "xxaxx".strip("x")
p "é\u0301".grapheme_clusters.size, "ß".upcase, "ǅ".swapcase, "é".center(4, "あb")
p %i[a= a? @a= $1 [] + é 9a].map(&:inspect)

p "é€".encode("ISO-8859-1", undef: :replace).bytes, "é".encode("US-ASCII", fallback: { "é" => "e" })
attempt { "€".encode("ISO-8859-1") }

packed = [1, -2, 1.5, 2**70, "hi", 0x3042].pack("nq<Gwm0U")
p packed, packed.unpack("nq<Gwa4U")

attempt { "ab" * 2**62 }
attempt { "a".center(2**62) }
attempt { [].pack("x#{2**62}") }
