# A long `case` of literals answers as the tests one by one would.
def kind(value)
  case value
  when "a", "b", "é" then :letter
  when 1, 2, -3 then :number
  when :a, "a", "" then :late
  when "c", 2**40 then :other
  else :unknown
  end
end
text = Class.new(String)
p ["a", "é", "é".b, "", "".encode("UTF-16LE"), 1, 1.0, 2r, -3, :a, :b, nil, 2**40, text.new("c")].map { kind(_1) }
class Integer
  def ===(other) = other == :b
end
p kind(:b), kind(1)
