def attempt
  p yield
rescue StandardError => error
  p error
end

edge = 2**62
p edge - 1 + 1, -edge - 1, edge * edge, (-edge) / -1, edge.pred.size
p 7.divmod(-2), (-(10**20)).divmod(7), (10**20).remainder(-7), 7.ceildiv(2), (10**400).fdiv(10**399)
p 2**-2, 3.pow(10**20, 1_000_003), 3.pow(5, -7), Integer.sqrt(10**41), 12.gcdlcm(18)
p(-(2**64) >> 65, 1 << 70, -1 & (2**65), (-(2**64))[64], 0b110100[2, 3], 0b110100[2..], (-256).bit_length)
p 25.round(-1), 25.round(-1, half: :even), -25.round(-1, half: :down), 11.floor(-1), 11.ceil(-30)
p (2**53 + 1) > 2.0**53, (2**53 + 1) == 2.0**53, 1 <=> Float::NAN
p 255.to_s(2), (10**20).digits(10**9), 233.chr("UTF-8"), 200.chr.encoding
p "0x1f".hex, "0b11".oct, " -1_000x".to_i, "z".to_i(36), Integer("0o17"), Integer("1__2", exception: false)
p 1.step(10, 4).to_a, 3.downto(1).to_a, 1.upto(2.5).size, 3.times.size
1.0.step(by: 0.1, to: 1.3) { p it }

attempt { 1 / 0 }
attempt { 2**(2**64) }
attempt { 1 << (2**70) }
attempt { 1 + nil }
attempt { 1 < "a" }
attempt { Integer("12a") }
p [3**500, 10**300, 2**640].product([2, 10, 1000, 2**70]).all? { |n, radix| n.digits(radix).reverse.inject { _1 * radix + _2 } == n }
