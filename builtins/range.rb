# The methods of Range that walk it. `Primitive.range_order` is -1, 0 or 1, or 2 for values that cannot be compared.
module Balas::Ranges
  # `each`, for ends that are not both Fixnums.
  def self.walk(first, last, is_exclusive, &block)
    is_endless = Primitive.is_nil(last)
    if Primitive.is_a(first, Integer) && (is_endless || Primitive.is_a(last, Integer))
      while is_endless || (is_exclusive ? first < last : first <= last)
        yield first
        first += 1
      end
    elsif Primitive.is_a(first, Symbol) && (is_endless || Primitive.is_a(last, Symbol))
      walk(first.name, last&.name, is_exclusive) { |name| yield name.to_sym }
    elsif (text = String.try_convert(first))
      return Primitive.string_upto(text, last, is_exclusive, block) unless is_endless

      text = String.new(text)
      while true
        following = text.succ
        yield text
        break if (text = following).empty?
      end
    else
      Primitive.range_check_discrete(first)
      while (order = is_endless ? -1 : Primitive.range_order(first, last)) < 0
        yield first
        first = first.succ
      end
      yield first if order == 0 && !is_exclusive
    end
  end

  def self.step(first, last, step, is_exclusive, &)
    if Primitive.is_fixnum(first) && Primitive.is_fixnum(last) && Primitive.is_fixnum(step)
      last += step < 0 ? 1 : -1 if is_exclusive
      while step < 0 ? first >= last : first <= last
        yield first
        first += step
      end
    elsif Primitive.is_a(first, Numeric) && Primitive.is_a(step, Numeric) &&
          (Primitive.is_float(first) || Primitive.is_float(last) || Primitive.is_float(step))
      Balas::Floats.step(first, last, step, is_exclusive, &)
    elsif Primitive.is_fixnum(step) && textual?(first)
      index = -1
      walk(first, last, is_exclusive) { |item| yield item if step > 0 ? (index += 1) % step == 0 : (index += 1) == 0 }
    else
      step_by_adding(first, last, step, is_exclusive, &)
    end
  end

  def self.step_by_adding(value, last, step, is_exclusive)
    if Primitive.is_nil(last)
      while true
        yield value
        value += step
      end
    end

    descends = Primitive.is_a(value, Numeric) && Primitive.is_a(step, Numeric) && Primitive.range_order(step, 0) < 0
    direction = order = descends ? -1 : Primitive.range_order(value, last)
    return if !descends && direction != 0 && direction != Primitive.range_order(value, value + step)

    while direction != 0 &&
          (order = descends ? Primitive.range_order(last, value) : Primitive.range_order(value, last)) == direction
      yield value
      value += step
    end
    yield value if order == 0 && !is_exclusive
  end

  # Nil unless the value and both ends are Fixnums.
  def self.covers_fixnum(range, value)
    first = Primitive.range_first(range)
    last = Primitive.range_last(range)
    return unless Primitive.is_fixnum(value) && Primitive.is_fixnum(first) && Primitive.is_fixnum(last)

    first <= value && (Primitive.range_is_exclusive(range) ? value < last : value <= last)
  end

  def self.textual?(value) = Primitive.is_a(value, Symbol) || String.try_convert(value)

  # `step` and `%`.
  def self.stepping(range, name, given = Primitive.undefined, &)
    first = Primitive.range_first(range)
    last = Primitive.range_last(range)
    is_numeric = Primitive.is_a(first, Numeric)
    ends_numeric = Primitive.is_a(last, Numeric)
    is_beginless = Primitive.is_nil(first)
    step = Primitive.is_undefined(given) ? 1 : given
    if Primitive.is_undefined(given) && !(is_numeric || (is_beginless && ends_numeric) || textual?(first))
      raise ArgumentError, "step is required for non-numeric ranges"
    end
    raise ArgumentError, "step can't be 0" if is_numeric && Primitive.is_a(step, Numeric) && step == 0

    if defined?(yield)
      raise ArgumentError, "#step iteration for beginless ranges is meaningless" if is_beginless

      step(first, last, step, Primitive.range_is_exclusive(range), &)
      return range
    end
    arguments = Primitive.is_undefined(given) ? [] : [given]
    is_arithmetic = is_numeric ? ends_numeric || Primitive.is_nil(last) : is_beginless && ends_numeric
    if is_arithmetic && Primitive.is_a(step, Numeric)
      is_exclusive = Primitive.range_is_exclusive(range)
      return Primitive.arithmetic_sequence(range, name, arguments, first, last, step, is_exclusive)
    end
    raise ArgumentError, "#step for non-numeric beginless ranges is meaningless" if is_beginless

    Primitive.enumerator_with(range, name, arguments, nil, nil)
  end

  # Negative if what `bsearch` wants lies at or below the probe, positive if above, and 0 if it is the probe.
  def self.direction(answer)
    Primitive.identical(answer, true) ? -1 : answer ? Primitive.bsearch_direction(answer) : 1
  end

  # Searches the Integers from `low` to `high`, both included.
  def self.bisect(low, high)
    satisfied = nil
    low -= 1
    high += 1
    while low + 1 < high
      middle = (low + high) / 2
      answer = yield middle
      way = direction(answer)
      return middle if way == 0

      satisfied = middle if Primitive.identical(answer, true)
      way < 0 ? high = middle : low = middle
    end
    satisfied
  end

  # Likewise for Floats, which it halves by their number and not by their distance.
  def self.bisect_floats(low, high)
    satisfied = nil
    while low <= high
      middle = Primitive.float_between(low, high)
      answer = yield middle
      way = direction(answer)
      return middle if way == 0

      satisfied = middle if Primitive.identical(answer, true)
      way < 0 ? high = Primitive.float_neighbour(middle, -1) : low = Primitive.float_neighbour(middle, 1)
    end
    satisfied
  end

  # Takes doubling strides from `start` towards `sign` until it has passed what the block wants, and then bisects the
  # last stride. `trim` is 1 if `start` is an excluded end.
  def self.gallop(start, sign, trim, &)
    stride = sign
    while (way = direction(yield(start + stride))) == sign
      start += stride
      stride *= 2
      trim = 0
    end
    return start + stride if way == 0

    sign > 0 ? bisect(start, start + stride, &) : bisect(start + stride, start - trim, &)
  end
end

class Range
  def each(&block)
    return Primitive.range_enumerator(self, :each) unless block

    index = Primitive.range_first(self)
    last = Primitive.range_last(self)
    if Primitive.is_fixnum(index) && Primitive.is_fixnum(last)
      last -= 1 if Primitive.range_is_exclusive(self)
      while index <= last
        yield index
        index += 1
      end
    else
      Balas::Ranges.walk(index, last, Primitive.range_is_exclusive(self), &block)
    end
    self
  end

  def reverse_each
    return Primitive.enumerator(self, :reverse_each) { Primitive.range_reverse_size(self) } unless defined?(yield)

    first = Primitive.range_first(self)
    index = Primitive.range_last(self)
    raise TypeError, "can't iterate from NilClass" if Primitive.is_nil(index)
    return super unless Primitive.is_a(index, Integer) && (Primitive.is_nil(first) || Primitive.is_a(first, Integer))

    index -= 1 if Primitive.range_is_exclusive(self)
    while Primitive.is_nil(first) || index >= first
      yield index
      index -= 1
    end
    self
  end

  def step(step = Primitive.undefined, &) = Balas::Ranges.stepping(self, :step, step, &)

  def %(step, &) = Balas::Ranges.stepping(self, :%, step, &)

  def bsearch(&)
    first = Primitive.range_first(self)
    last = Primitive.range_last(self)
    has_float = Primitive.is_float(first) || Primitive.is_float(last)
    unless has_float || (Primitive.is_a(first || last, Integer) && Primitive.is_a(last || first, Integer))
      raise TypeError, "can't do binary search for #{Primitive.collection_class(first)}"
    end
    return Primitive.enumerator(self, :bsearch) unless defined?(yield)

    trim = Primitive.range_is_exclusive(self) ? 1 : 0
    if has_float
      low = Primitive.is_nil(first) ? -Float::INFINITY : Float(first)
      high = Primitive.float_neighbour(Primitive.is_nil(last) ? Float::INFINITY : Float(last), -trim)
      Balas::Ranges.bisect_floats(low, high, &)
    elsif Primitive.is_nil(last) then Balas::Ranges.gallop(first, 1, 0, &)
    elsif Primitive.is_nil(first) then Balas::Ranges.gallop(last, -1, trim, &)
    else Balas::Ranges.bisect(first, last - trim, &)
    end
  end

  def to_a
    raise RangeError, "cannot convert endless range to an array" if Primitive.is_nil(Primitive.range_last(self))

    Primitive.range_integers(self) || super
  end
  alias entries to_a

  def to_set(...)
    raise RangeError, "cannot convert endless range to a set" if Primitive.is_nil(Primitive.range_last(self))

    super
  end

  def first(count = Primitive.undefined)
    first = Primitive.range_first(self)
    raise RangeError, "cannot get the first element of beginless range" if Primitive.is_nil(first)
    return first if Primitive.is_undefined(count)

    count = Primitive.collection_count(count, "negative array size (or size too big)")
    items = []
    each do |item|
      break if (count -= 1) < 0

      Primitive.array_push(items, item)
    end
    items
  end

  def last(count = Primitive.undefined)
    last = Primitive.range_last(self)
    raise RangeError, "cannot get the last element of endless range" if Primitive.is_nil(last)
    return last if Primitive.is_undefined(count)

    first = Primitive.range_first(self)
    unless Primitive.is_a(first || last, Integer) && Primitive.is_a(last, Integer) && Primitive.has_builtin(self, :each)
      return Balas::Enumeration.items(self).last(count)
    end

    last -= 1 if Primitive.range_is_exclusive(self)
    start = last - Primitive.collection_count(count, "negative array size") + 1
    ((first && first > start ? first : start)..last).to_a
  end

  def min(count = Primitive.undefined)
    first = Primitive.range_first(self)
    last = Primitive.range_last(self)
    raise RangeError, "cannot get the minimum of beginless range" if Primitive.is_nil(first)
    if defined?(yield)
      if Primitive.is_nil(last)
        raise RangeError, "cannot get the minimum of endless range with custom comparison method"
      end

      return super(Primitive.is_undefined(count) ? nil : count)
    end
    return first(count) unless Primitive.is_undefined(count)
    return first if Primitive.is_nil(last)

    order = Primitive.compare(first, last)
    first if order < 0 || (order == 0 && !Primitive.range_is_exclusive(self))
  end

  def max(count = Primitive.undefined)
    first = Primitive.range_first(self)
    last = Primitive.range_last(self)
    is_exclusive = Primitive.range_is_exclusive(self)
    raise RangeError, "cannot get the maximum of endless range" if Primitive.is_nil(last)

    unless defined?(yield) || Primitive.is_undefined(count)
      count = Primitive.collection_count(count, "negative array size (or size too big)")
      return reverse_each.first(count)
    end
    if defined?(yield) || (is_exclusive && !Primitive.is_a(last, Numeric))
      if Primitive.is_nil(first)
        raise RangeError, "cannot get the maximum of beginless range with custom comparison method"
      end

      return super(Primitive.is_undefined(count) ? nil : count)
    end
    order = Primitive.is_nil(first) ? -1 : Primitive.compare(first, last)
    return if order > 0
    return last unless is_exclusive
    raise TypeError, "cannot exclude non Integer end value" unless Primitive.is_a(last, Integer)
    return if order == 0
    unless Primitive.is_nil(first) || Primitive.is_a(first, Integer)
      raise TypeError, "cannot exclude end value with non Integer begin value"
    end

    last - 1
  end

  def minmax
    defined?(yield) ? super : [min, max]
  end

  def count(wanted = Primitive.undefined)
    return super(wanted) unless Primitive.is_undefined(wanted)
    return super() if defined?(yield)

    first = Primitive.range_first(self)
    last = Primitive.range_last(self)
    return Float::INFINITY if Primitive.is_nil(first) || Primitive.is_nil(last)

    Primitive.is_a(first, Integer) && Primitive.is_a(last, Integer) ? Primitive.range_size(self) : super()
  end

  def ===(value)
    answer = Balas::Ranges.covers_fixnum(self, value)
    Primitive.is_nil(answer) ? Primitive.range_covers_value(self, value) : answer
  end

  def cover?(value)
    answer = Balas::Ranges.covers_fixnum(self, value)
    Primitive.is_nil(answer) ? Primitive.range_covers(self, value) : answer
  end

  def include?(value)
    answer = Balas::Ranges.covers_fixnum(self, value)
    answer = Primitive.range_includes(self, value) if Primitive.is_nil(answer)
    Primitive.is_nil(answer) ? super : answer
  end
  alias member? include?
end
