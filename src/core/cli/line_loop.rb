# The methods that exist only under -n and -p. Each changes $_.
module Kernel
  module_function

  def sub(...) = Primitive.set_last_line(Primitive.last_line_string.sub(...))
  def gsub(...) = Primitive.set_last_line(Primitive.last_line_string.gsub(...))
  def chop = Primitive.set_last_line(Primitive.last_line_string.chop)
  def chomp(...) = Primitive.set_last_line(Primitive.last_line_string.chomp(...))
end
