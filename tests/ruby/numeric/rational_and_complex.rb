p 1/3r + 1/6r, 2/3r * 3, 1 / (2/3r), (2/3r)**-2, (1/4r)**0.5, 1/3r <=> 0.3, (22/7r).round(2), (-7/2r).round(half: :even)
p Rational("1.5e2/4"), Rational(0.5, "1/4"), "3/4x".to_r, 3.14.rationalize(1/100r), { 1/2r => 1 }[2/4r]
p (1 + 2i) * (3 - 1i), (1 + 2i) / (3 + 4i), (1 + 1i)**10, (1 + 2i)**-2, (3 + 4i).abs, Complex.polar(2, Math::PI)
p Complex("1.5-2/3i"), "-i".to_c, Complex(1i, 1i), Complex(1, Float::NAN), Complex(3, 0).to_i, 2 == Complex(2, 0)
