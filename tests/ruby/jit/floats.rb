# Unboxed floats: the values that are not immediates, mixed operands, and loops that leave compiled code halfway.
EDGES = [0.0, -0.0, 1.5, -2.25, 1e300, 1e-300, 1.7272337110188893e-77, Float::INFINITY, Float::NAN, 3, 2**53 + 1].freeze

%w[+ - * / < <= > >= == !=].each do |operator|
  both = eval("->(a, b) { a #{operator} b }")
  10.times { |n| both.(n + 0.5, 2.0) }
  puts "#{operator} #{EDGES.product(EDGES + [2.0**53]).map { |a, b| both.(a, b) }.inspect.sum}"
end

def unary(x) = [-x, x.abs, x.zero?, (x.to_i rescue :none), (x.floor rescue :none), (Math.sqrt(x) rescue :none)]
10.times { unary(it + 0.5) }
EDGES.each { p unary(it) }

def series(terms)
  sum = 0.0
  index = 0
  while index < terms.size
    doubled = terms[index] * 2.0
    sum += doubled
    index += 1
  end
  [sum, doubled]
end
10.times { series([1.0, 2.0, 3.5]) }
p series([]), series([1e308, 1.0]), series([1.0, Rational(1, 2), 2.0]), series([0.5, 4])

def many(a)
  b = a + 1; c = b * a; d = c - b; e = d * c; f = e / b; g = f + a; h = g * b; i = h - c; j = i + d
  k = j * e; l = k - f; m = l + g; n = m - h; o = n + i; q = o - j; r = q + k; s = Math.sin(r)
  a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + q + r + s
end
p (1..12).map { many(it * 0.25).round(6) }

# No NaN is mistaken for nil, not even the one that stands for it in an unboxed variable.
def through_exit(float, number) = (same = -(-float); _ = number + 1; same)
12.times { through_exit(1.5, 1) }
p through_exit([0x7ff4_ba1a_5000_0004].pack("Q").unpack1("D"), 2**70)
