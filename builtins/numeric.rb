# The methods of Numeric that yield.
class Numeric
  def step(to = Primitive.undefined, by = Primitive.undefined, **options)
    limit = to
    step = by
    unless Primitive.is_fixnum(limit) && Primitive.is_fixnum(step) && step != 0 && options.empty?
      limit, step = Primitive.step_arguments(to, by, options)
    end

    unless defined?(yield)
      step = 1 if Primitive.is_nil(step)
      arguments = Primitive.is_undefined(to) ? [] : Primitive.is_undefined(by) ? [to] : [to, by]
      Primitive.array_push(arguments, options) unless options.empty?
      if (Primitive.is_nil(limit) || Primitive.is_a(limit, Numeric)) && Primitive.is_a(step, Numeric)
        return Primitive.arithmetic_sequence(self, :step, arguments, self, limit, step, false)
      end

      return Primitive.enumerator(self, :step, limit, step) { Primitive.step_count(self, limit, step) }
    end

    if Primitive.is_nil(step)
      raise TypeError, "step must be numeric" unless Primitive.is_undefined(by)

      step = 1
    end
    descends = Primitive.is_fixnum(step) ? step < 0 : Primitive.step_descends(step)
    is_endless = Primitive.is_nil(limit) ||
                 (Primitive.is_fixnum(self) && Primitive.is_fixnum(step) && Primitive.is_float(limit) &&
                  limit == (descends ? -Float::INFINITY : Float::INFINITY))
    current = self

    if Primitive.is_float(self) || Primitive.is_float(step) || (Primitive.is_float(limit) && !is_endless)
      Balas::Floats.step(self, limit, step, false) { |value| yield value }
    else
      while is_endless || !(descends ? current < limit : current > limit)
        yield current
        current += step
      end
    end
    self
  end
end

# Stepping through floats, for Numeric, Range and ArithmeticSequence.
module Balas::Floats
  # Each value is computed afresh, so that rounding errors do not add up.
  def self.step(first, last, step, is_exclusive)
    first = Primitive.to_double(first)
    step = Primitive.to_double(step)
    last = Primitive.is_nil(last) ? (step < 0.0 ? -Float::INFINITY : Float::INFINITY) : Primitive.to_double(last)
    count = Primitive.float_step_count(first, last, step, is_exclusive)
    if step == Float::INFINITY || step == -Float::INFINITY
      yield first if count > 0
      return
    end

    index = 0
    while index < count
      value = index * step + first
      yield !is_exclusive && (step >= 0.0 ? last < value : value < last) ? last : value
      index += 1
    end
  end
end
