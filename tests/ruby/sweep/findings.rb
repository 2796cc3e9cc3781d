# The smallest inputs on which the sweep has crashed or hung.
# test: balas-only
Process.setrlimit(:AS, File.read("/proc/self/status")[/VmSize:\s*(\d+)/, 1].to_i * 1024 + (400 << 20))
begin
  (-1)[0, 2**31]
rescue NoMemoryError => error
  p error.class
end

power = Thread.new { (1 + 2i)**(2**62 - 1) }
Thread.pass until power.backtrace&.any?(/Complex/)
p power.kill.join.status

p((Marshal.load("\x04\bl\x01\x00") rescue $!))
p ["15.e-1".to_r, "1/2.e1".to_r, "=4L =?a".unpack("MMa*"), "4\x03".unpack("u")]

# A pattern reads an Array through its methods.
overriding = Class.new(Array) { def [](index) = 7; def length = 1 }
p((overriding[1, 2] in [7]))
