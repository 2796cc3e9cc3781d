puts format("%5d|%-5d|%05d|%+.3d|%x|%#o|%#010b", 1, 2, -3, 4, -255, 8, -5)
puts format("%.2f|%10.3e|%g|%#g|%a|%+08.1f|%5f", 2.675, 12_345.678, 1e-5, 1.5, 0.75, -2.25, Float::INFINITY)
puts format("%.20f|%.1f|%d", 1/3r, 10**30, 2**70)
puts format("%3s|%-3.1s|%p|%c%c|%*d|%%", "é", "éa", nil, 233, "xyz", -3, 1)
puts format("%2$s %1$s", "a", "b"), "%<n>.1f %{s}" % { n: 1, s: :x }

[["%d"], ["%1$s %s", 1], ["%y", 1], ["%{a}", {}], ["%99999999999d", 1]].each do |arguments|
  format(*arguments)
rescue ArgumentError, KeyError => error
  p error
end
