# test: gc-stress 2000
Point = Struct.new(:x, :y)
Size = Data.define(:width)
module Tag; end
class List < Array; end

class Custom
  def marshal_dump = [1]
  def marshal_load(state) = @state = state
  def inspect = "custom #{@state}"
end

shared = +"shared"
cycle = []
cycle << cycle
[
  [nil, true, -124, 2**30, -2**70, 100.0, 1.5e-7, -0.0], [:é, :é, "é".encode("EUC-JP"), "\xFF".b, /a/i],
  [shared, shared, cycle], { a: 1 }.compare_by_identity, Hash.new(0), [Point.new(1, 2), Size.new(3), 1..., Set[1]],
  [List[1].extend(Tag), Custom.new, String, Tag, Encoding::UTF_8], [2r / 3, 1i, Time.at(1, 5, :nsec, in: "+01:00")],
  KeyError.new("no", key: 1)
].each do |object|
  dumped = Marshal.dump(object)
  p dumped, Marshal.load(dumped)
end

deep = []
100_000.times { deep = [deep] }
[
  -> { Marshal.dump(deep) }, -> { Marshal.load("\x04\b#{"[\x06" * 500_000}0") }, -> { Marshal.dump(proc {}) },
  -> { Marshal.load("\x04\b[\x07i") }, -> { Marshal.load("\x04\b@\x06") }, -> { Marshal.load("\x04\bC:\tHash[\x00") }
].each do |action|
  action.call
rescue SystemStackError, TypeError, ArgumentError => error
  p error.class
end
