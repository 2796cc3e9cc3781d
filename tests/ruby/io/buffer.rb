Warning[:experimental] = false
buffer = IO::Buffer.new(16)
buffer.set_values(%i[U16 f32 s64], 0, [258, 1.5, -2])
p buffer.get_values(%i[u16 f32 s64], 0)

slice = buffer.slice(0, 2)
p slice.get_string
buffer.free
p slice.valid?

text = +"abc"
IO::Buffer.for(text) { it.set_string("X", 1) }
p text
