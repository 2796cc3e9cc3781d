p 0.1 + 0.2, 1e15, 1e16, 123_456_789_012_345.6, 0.0001, 0.00001, -0.0, 5e-324, Float::MAX
p 2.675.round(2), 2.5.round(half: :even), 291.39999999999998.floor(4), -0.05.ceil(1), 12_345.6.round(-2), 1e20.to_i
p 7.5.divmod(-2), -1.0 % 3, (-8.0)**0.5, 1.0.next_float, 0.3.rationalize, 0.75.to_r
p "1_0.5e1x".to_f, ".5".to_f, Float("0x1.8p1"), Float("1e", exception: false)
p Math.sqrt(16), Math.cbrt(27), Math.log(1000, 10), Math.log2(2**2000), Math.gamma(6), Math.frexp(8)

begin
  Math.sqrt(-1)
rescue Math::DomainError => error
  p error
end
