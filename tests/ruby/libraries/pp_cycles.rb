# `pp` and `inspect` share one record of what is being printed.
require "pp"
class Child
  def initialize(parent) = @parent = parent
  def inspect = "<child of #{@parent.inspect}>"
end
[[], {}].each do |parent|
  parent[0] = Child.new(parent)
  pp parent
end
class Plain
  def initialize = @size = 1
  def inspect = super.sub(/0x\h+/, "")
end
pp Plain.new, Class.new(Array) { def pretty_print(out) = out.text(inspect) }.new(1), (1..2), Set[1], (1..2).each
