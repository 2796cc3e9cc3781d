# A Struct or Data may have more members than fit in one cell.
names = Array.new(5000) { :"m#{it}" }
wide = Struct.new(*names).new(*Array.new(4999) { it.to_s })
500.times { |n| wide.m4999 = "#{wide.m4998} #{n}" }
copy = Marshal.load(Marshal.dump((Wide = wide.class).new(*wide)))
p wide.size, wide.m0, wide[-1], wide == wide.dup, copy == wide, wide.to_h.size
p Data.define(*names).new(*wide).with(m1: 1).then { [it.m1, it.m4999] }
