def show
  p yield
rescue StandardError => error
  puts "#{error.class}: #{error.message}"
end

show { "one two".gsub(/(\w)(\w+)/, '\2\1[\0|\\\\|\q]') }
show { "one two".sub(/(?<first>\w+) /, '<\k<first>\1\`\\\'>') }
show { "héllo".gsub(//, "-") }
show { ["a.b.c".gsub(".") { $`.size }, $~.begin(0), $~.regexp] }
show { "cat".gsub(/[at]/, Hash.new { $&.upcase }.merge("a" => 4)) }
show { "abc".gsub(/b/).to_a }
show { (+"abc").then { |text| text.gsub!(/b/) { text << "x" } } }
show { "é".gsub(/$/, "\xff".b) }
show { ["a1b22".scan(/([a-z])(\d+)/), "aaa".scan("aa"), "ab".scan(//)] }
show { [" a  b ".split, " a  b ".split(" ", 2), "a,b,,".split(","), "a,b,,".split(",", -1), ",a".split(/(,)/)] }
show { ["hé!".split(""), "hi!".split(//, -1), "a1b".split(/\d*/), "abc".split(/(?=b)/), "".split(",", -1)] }
show { ["a=b=c".partition(/=/), "a=b=c".rpartition("="), "abc".rpartition(/x/)] }
show { "表\\".encode("Shift_JIS").split("\\").map(&:bytes) }
