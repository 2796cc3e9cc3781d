module Kernel
  def tap
    yield self
    self
  end

  def then
    return Primitive.enumerator(self, :then) { 1 } unless defined?(yield)

    yield self
  end
  alias yield_self then

  def loop
    return Primitive.enumerator(self, :loop) { Float::INFINITY } unless defined?(yield)

    begin
      yield while true
    rescue StopIteration => stop
      stop.result
    end
  end
  module_function :loop

  # The library replaces this method.
  def pp(*objects)
    require "pp"
    pp(*objects)
  end
  # An alias keeps that from being warned of.
  alias pp pp
  private :pp
end
