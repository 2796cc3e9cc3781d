# test: options -W0
require "lending"
require_relative "fixtures/show"

class Scheduler
  attr_reader :buffer

  def io_read(_io, buffer, length, offset) = (@buffer = buffer).set_string("abc"[0, length], offset)
end
scheduler = Scheduler.new
p read_through(scheduler), scheduler.buffer.size, read_through(Object.new)
p stamp(IO::Buffer.new(4)).get_string
show { stamp(IO::Buffer.for("frozen".freeze)) }

bytes = [-2, 7, 1.5].pack("s>x2Nd") * 2
["s>x2Nd", "|cq", "C3", "c?"].each { p view_as(bytes, it) }
p view_as("", "C"), view_as(1, "C")

def watched = nil
p(watch { watched }, postpone([]))
p transcode("é€\n").then { [it.bytes, it.encoding] }
invented = invent_encoding
p invented, invented.encoding, Encoding::X_Invented.dummy?, invented.size, Marshal.load(Marshal.dump(invented)).encoding
show { invented.encode("UTF-8") }
show { invented.upcase }
