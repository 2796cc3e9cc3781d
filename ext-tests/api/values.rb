require "values"
require_relative "fixtures/show"

[nil, true, false, 1, 2**70, 1.5, 1e300, :a, "a", [], {}, 1..2, 1r, 1i, /a/, proc {}, Object.new, $stdout].each { p type_of(it) }
[7, -7, 2.9, 2**31, -2**63, 2**64 - 1, 2**64, -2**63 - 1, nil, "1", true].each do |number|
  %i[as_int as_ulong as_long_long halve].each { |conversion| show { send(conversion, number) } }
end
[0, 1, -1, 0x123456789abc, -2**47, 2**48, -2**48, -2**48 - 1].each { p repack(it, 0), repack(it, 3) }

p fill(3), fill(5000).size
original = "shared " * 50
p upcase_in_place(original.dup)[0, 10], original[0, 10]
show { upcase_in_place("frozen".freeze) }
["plain", "nul\0", :symbol].each { |text| show { c_length(text) } }
["é1ß", "é".encode("UTF-16BE"), "\xff"].each { |text| show { code_points(text) } }

long = Array.new(100, &:to_s)
p reverse_in_place([1, "b", :c]), reverse_in_place(long.dup).first, long.first
show { reverse_in_place("text") }
hash = { a: 1, b: 2, c: 3 }
p extract_odd(hash), hash
puts formats(:é), formats("text")
["1.5e3x", "-.5", "inf", "1e", "0x1p4"].each { p parse(it) }
