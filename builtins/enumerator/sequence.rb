class Enumerator::ArithmeticSequence
  def begin = @begin

  def end = @end

  def step = @step

  def exclude_end? = @exclude_end

  def each(&)
    return self unless defined?(yield)

    value = @begin
    step = @step
    if !Primitive.is_a(step, Complex) &&
       (Primitive.is_float(value) || Primitive.is_float(@end) || Primitive.is_float(step))
      Balas::Floats.step(value, @end, step, @exclude_end, &)
      return self
    end

    left = Primitive.sequence_size(self)
    while (left -= 1) >= 0
      yield value
      value += step
    end
    self
  end

  def first(count = Primitive.undefined)
    return Balas::Enumeration.take(self, count) unless Primitive.is_undefined(count)
    return @begin if Primitive.is_nil(@begin) || Primitive.is_nil(@end)

    direction = Primitive.compare(@step, 0)
    @begin if direction == 0 || Primitive.compare(@begin, @end) != direction
  end

  def last(count = Primitive.undefined)
    raise RangeError, "cannot get the last element of endless arithmetic sequence" if Primitive.is_nil(@end)

    total = (@end - @begin).div(@step) + 1
    total -= 1 if @exclude_end && total > 0 && @begin + @step * (total - 1) == @end
    return total > 0 ? @begin + @step * (total - 1) : nil if Primitive.is_undefined(count)
    return [] if total <= 0

    count = Primitive.collection_integer(count)
    count = Primitive.collection_count(count > total ? total : count, "negative array size")
    Array.new(count) { |index| @begin + @step * (total - count + index) }
  end

  def ==(other)
    Primitive.is_a(other, Enumerator::ArithmeticSequence) &&
      Primitive.sequence_terms(self) == Primitive.sequence_terms(other)
  end
  alias === ==
  alias eql? ==

  def hash = Primitive.sequence_terms(self).hash

  def inspect
    receiver = Primitive.is_a(@receiver, Range) ? "(#{@receiver.inspect})" : @receiver.inspect
    "(#{receiver}.#{@name}#{Balas::Enumerators.describe_arguments(@arguments)})"
  end
end
