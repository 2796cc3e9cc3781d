# Every integer operator, trained on small operands and then given the edges of the Fixnum range.
MAX = 2**62 - 1
EDGES = [0, 1, -1, 2, 7, -7, 62, 63, 2**31, 2**32 + 5, -(2**32), MAX, -MAX - 1, MAX + 1].freeze

%w[+ - * / % & | ^ << >> < <= > >= == != <=>].each do |operator|
  both = eval("->(a, b) { a #{operator} b }")
  10.times { |n| both.(n + 3, n % 3 + 1) }
  counts = operator.match?(/<<|>>/) ? [0, 1, 30, 61, 62, 63, 64, -3] : EDGES
  puts "#{operator} #{EDGES.product(counts).map { |a, b| both.(a, b) rescue $!.class }.inspect.sum}"

  [1, 2, 3, 8, 10, 61].each do |constant|
    right, left = eval("[->(a) { a #{operator} #{constant} }, ->(a) { #{constant} #{operator} (a % 70) }]")
    10.times { |n| right.(n); left.(n + 1) }
    print EDGES.map { |a| [right.(a), (left.(a) rescue $!.class)] }.inspect.sum, " "
  end
  puts
end

def unary(n) = [-n, ~n, n.abs, n.succ, n.pred, n.zero?, n.even?, n.odd?, n.to_f, n[2]]
10.times { unary(it) }
EDGES.each { p unary(it) }

def climb(from)
  12.times { from += 1 }
  from
end
5.times { climb(0) }
p climb(MAX - 5)
