# Unless it is the only part, a leading interpolation gives the encoding to start in. US-ASCII gives way to any other.
["a".b, "a".encode("US-ASCII"), "".encode("ISO-8859-1"), "é", 1].each do |a|
  p ["#{a}", "#{a}x", "x#{a}", "#{a}#{2}", "#{a}#{"b".b}", "#{a}" "#{a}", "#{a}é"].map(&:encoding)
end
