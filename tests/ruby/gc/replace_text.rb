# A collection inside String#replace finds the String sound.
long = "é" * 300
p(Array.new(2000) { |n| [+"a", long.dup][n % 2].replace("b" * (n % 200)).size }.sum)
