# The methods of Integer that yield.
class Integer
  def times
    return Primitive.enumerator(self, :times) { self < 0 ? 0 : self } unless defined?(yield)

    index = 0
    while index < self
      yield index
      index += 1
    end
    self
  end

  def upto(limit)
    return Primitive.enumerator(self, :upto, limit) { Primitive.unit_step_count(self, limit, 1) } unless defined?(yield)

    current = self
    until current > limit
      yield current
      current += 1
    end
    self
  end

  def downto(limit)
    unless defined?(yield)
      return Primitive.enumerator(self, :downto, limit) { Primitive.unit_step_count(self, limit, -1) }
    end

    current = self
    until current < limit
      yield current
      current -= 1
    end
    self
  end
end
