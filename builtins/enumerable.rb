# Enumerable: transforming, filtering and folding. The common methods count through a plain Array themselves, since
# its `each` is known.
module Balas::Enumeration
  def self.cycle_size(size, count)
    return size if Primitive.is_nil(size) || size == 0
    return Float::INFINITY if Primitive.is_nil(count)

    count = Primitive.collection_long(count)
    count <= 0 ? 0 : size * count
  end

  # An Array of at least the first `count` elements of an argument of `zip`.
  def self.prefix(source, count)
    return [] if count == 0

    array = Primitive.array_try_convert(source) and return array

    Primitive.enumerable_check_each(source)
    take(source, count)
  end

  # The sources of a `zip` that reads them one element at a time: all Arrays, or else all Enumerators.
  def self.zip_sources(others)
    arrays = Balas::Arrays.map(others) { |other| Primitive.array_try_convert(other) or break }
    arrays || Balas::Arrays.each(others) { |other| Primitive.enumerable_check_each(other) }
  end

  # Returns a lambda that gives the next row of a `zip` for its first element.
  def self.zipper(sources)
    index = -1
    are_arrays = true
    Balas::Arrays.each(sources) { |source| are_arrays &&= Primitive.is_array(source) }
    sources = Balas::Arrays.map(sources) { |source| source.to_enum(:each) } unless are_arrays
    lambda do |first|
      index += 1
      row = [first]
      column = -1
      while (column += 1) < Primitive.array_length(sources)
        source = Primitive.array_at(sources, column)
        Primitive.array_push(row, are_arrays ? Primitive.array_at(source, index) : source && advance(sources, column))
      end
      row
    end
  end

  # The next element of one of `enumerators`. One that has ended gives nil, and is replaced by nil.
  def self.advance(enumerators, column)
    Primitive.array_at(enumerators, column).next
  rescue StopIteration
    Primitive.array_store(enumerators, column, nil)
  end

  # A pattern that sets the caller's `$~`, even when it is tried under an `each` that the program wrote.
  def self.scoped(pattern)
    return pattern unless Primitive.is_a(pattern, Regexp) && Primitive.has_builtin(pattern, :===)

    scope = Primitive.match_scope
    ->(value) { Primitive.matches_in(scope, pattern, value) }
  end

  # The elements for which `pattern ===` has the `wanted` truth, or what the block makes of them.
  def self.grep(source, pattern, wanted)
    result = []
    pattern = scoped(pattern) if defined?(yield) && !(Primitive.is_array(source) && Primitive.has_builtin(source, :each))
    source.__send__(:each) do |packed|
      if (defined?(yield) ? pattern === packed : Primitive.matches_quietly(pattern, packed)) ? wanted : !wanted
        Primitive.array_push(result, defined?(yield) ? yield(packed) : packed)
      end
      nil
    end
    result
  end

  def self.items(source, *arguments)
    items = []
    source.__send__(:each, *arguments) do |packed|
      Primitive.array_push(items, packed)
      nil
    end
    items
  end

  def self.take(source, count)
    count = Primitive.collection_count(count, "attempt to take negative size")
    items = []
    return items if count == 0

    source.__send__(:each) { |packed| break if Primitive.array_length(Primitive.array_push(items, packed)) == count }
    items
  end
end

module Enumerable
  def to_a(*arguments, **keywords)
    items = []
    each(*arguments, **keywords) do |packed|
      Primitive.array_push(items, packed)
      nil
    end
    items
  end
  alias entries to_a

  def to_h(*arguments)
    result = {}
    each(*arguments) do |packed, count|
      packed = count == 1 ? yield(packed) : yield(*packed) if defined?(yield)
      Primitive.hash_add_pair(result, packed, nil)
    end
    result
  end

  def map(&block)
    return Primitive.enumerable_enumerator(self, :map) unless block

    if Primitive.is_a(self, Range) && Primitive.has_builtin(self, :each) &&
       Primitive.is_fixnum(index = Primitive.range_first(self)) &&
       Primitive.is_fixnum(last = Primitive.range_last(self))
      last -= 1 if Primitive.range_is_exclusive(self)
      result = Primitive.array_with_capacity(last - index < 65_536 ? last - index + 1 : 65_536)
      while index <= last
        Primitive.array_push(result, yield(index))
        index += 1
      end
      return result
    end

    result = []
    if Primitive.is_a(self, Hash) && Primitive.has_builtin(self, :each) &&
       (Primitive.block_takes_several(block) || Primitive.lambda_takes_several(self, block))
      Balas::Hashes.each(self) { |key, value| Primitive.array_push(result, yield(key, value)) }
    else
      each do |packed, count|
        Primitive.array_push(result, count == 1 ? yield(packed) : yield(*packed))
        nil
      end
    end
    result
  end
  alias collect map

  def flat_map
    return Primitive.enumerable_enumerator(self, :flat_map) unless defined?(yield)

    result = []
    if Primitive.is_array(self) && Primitive.has_builtin(self, :each)
      index = -1
      while (index += 1) < Primitive.array_length(self)
        Primitive.array_add_flat(result, yield(Primitive.array_at(self, index)))
      end
    else
      each { |packed, count| Primitive.array_add_flat(result, count == 1 ? yield(packed) : yield(*packed)) }
    end
    result
  end
  alias collect_concat flat_map

  def filter_map
    return Primitive.enumerable_enumerator(self, :filter_map) unless defined?(yield)

    result = []
    if Primitive.is_array(self) && Primitive.has_builtin(self, :each)
      index = -1
      while (index += 1) < Primitive.array_length(self)
        kept = yield Primitive.array_at(self, index)
        Primitive.array_push(result, kept) if kept
      end
    else
      each do |packed, count|
        value = count == 1 ? yield(packed) : yield(*packed)
        Primitive.array_push(result, value) if value
        nil
      end
    end
    result
  end

  def select(&block)
    return Primitive.enumerable_enumerator(self, :select) unless block
    return Primitive.rerun { |item| yield(*item) } if Primitive.lambda_takes_several(self, block)

    result = []
    each do |packed|
      Primitive.array_push(result, packed) if yield packed
      nil
    end
    result
  end
  alias filter select
  alias find_all select

  def reject(&block)
    return Primitive.enumerable_enumerator(self, :reject) unless block
    return Primitive.rerun { |item| yield(*item) } if Primitive.lambda_takes_several(self, block)

    result = []
    each do |packed|
      Primitive.array_push(result, packed) unless yield packed
      nil
    end
    result
  end

  def grep(pattern, &block)
    return Primitive.rerun(pattern) { |item| yield(*item) } if block && Primitive.lambda_takes_several(self, block)

    Balas::Enumeration.grep(self, pattern, true, &block)
  end

  def grep_v(pattern, &block)
    return Primitive.rerun(pattern) { |item| yield(*item) } if block && Primitive.lambda_takes_several(self, block)

    Balas::Enumeration.grep(self, pattern, false, &block)
  end

  def compact
    result = []
    each do |packed|
      Primitive.array_push(result, packed) unless Primitive.is_nil(packed)
      nil
    end
    result
  end

  def uniq
    firsts = {}
    each do |packed, count|
      Primitive.hash_add_key(firsts, defined?(yield) ? (count == 1 ? yield(packed) : yield(*packed)) : packed, packed)
      nil
    end
    Primitive.hash_values(firsts)
  end

  def inject(total = Primitive.undefined, operator = Primitive.undefined)
    is_plain = Primitive.is_array(self) && Primitive.has_builtin(self, :each)
    unless defined?(yield) && Primitive.is_undefined(operator)
      if Primitive.is_undefined(operator)
        operator = total
        total = Primitive.undefined
      end
      operator = Primitive.inject_operator(operator, defined?(yield))
      return Primitive.array_inject(self, total, operator) if is_plain

      each do |packed|
        total = Primitive.inject_step(total, operator, packed)
        nil
      end
      return Primitive.is_undefined(total) ? nil : total
    end

    if is_plain
      index = -1
      total = Primitive.array_at(self, index = 0) if Primitive.is_undefined(total)
      total = yield total, Primitive.array_at(self, index) while (index += 1) < Primitive.array_length(self)
      return total
    end
    each do |packed|
      total = Primitive.is_undefined(total) ? packed : yield(total, packed)
      nil
    end
    Primitive.is_undefined(total) ? nil : total
  end
  alias reduce inject

  def sum(total = 0)
    closed_form = Primitive.range_sum(self, total) unless defined?(yield)
    return closed_form if closed_form

    each do |packed|
      value = defined?(yield) ? yield(packed) : packed
      total = Primitive.is_fixnum(total) && Primitive.is_fixnum(value) ? total + value : Primitive.sum_add(total, value)
      nil
    end
    Primitive.sum_finish(total)
  end

  def each_with_index(*arguments)
    return Primitive.enumerable_enumerator_with(self, :each_with_index, arguments) unless defined?(yield)

    index = -1
    if Primitive.is_array(self) && Primitive.has_builtin(self, :each) && Primitive.array_length(arguments) == 0
      yield Primitive.array_at(self, index), index while (index += 1) < Primitive.array_length(self)
    else
      each(*arguments) { |packed| yield packed, index += 1 }
    end
    self
  end

  def each_with_object(memo)
    return Primitive.enumerable_enumerator(self, :each_with_object, memo) unless defined?(yield)

    if Primitive.is_array(self) && Primitive.has_builtin(self, :each)
      index = -1
      yield Primitive.array_at(self, index), memo while (index += 1) < Primitive.array_length(self)
    else
      each { |packed| yield packed, memo }
    end
    memo
  end

  def each_entry(*arguments, &block)
    return Primitive.enumerable_enumerator_with(self, :each_entry, arguments) unless block

    spreads = Primitive.lambda_takes_several(self, block)
    each(*arguments) do |packed, count|
      if spreads && count > 1 then yield(*packed) else count == 0 ? yield : yield(packed) end
      nil
    end
    self
  end

  def reverse_each(*arguments)
    return Primitive.enumerable_enumerator_with(self, :reverse_each, arguments) unless defined?(yield)

    items = Balas::Enumeration.items(self, *arguments)
    index = Primitive.array_length(items)
    yield Primitive.array_at(items, index) while (index -= 1) >= 0
    self
  end

  def cycle(count = nil, &block)
    unless defined?(yield)
      return Primitive.enumerator(self, :cycle, Primitive.is_nil(count) ? Primitive.undefined : count) {
        Balas::Enumeration.cycle_size(Primitive.enumerable_size(self), count)
      }
    end
    return Primitive.rerun(count) { |item| yield(*item) } if Primitive.lambda_takes_several(self, block)
    return if !Primitive.is_nil(count) && (count = Primitive.collection_long(count)) <= 0

    items = []
    each do |packed|
      Primitive.array_push(items, packed)
      yield packed
      nil
    end
    return if Primitive.array_length(items) == 0

    Balas::Arrays.each(items, &block) while Primitive.is_nil(count) || (count -= 1) > 0
  end

  def first(count = Primitive.undefined)
    return Balas::Enumeration.take(self, count) unless Primitive.is_undefined(count)

    each { |packed| return packed }
    nil
  end

  def take(count) = Balas::Enumeration.take(self, count)

  def take_while
    return Primitive.enumerator(self, :take_while) unless defined?(yield)

    result = []
    each do |packed, count|
      break unless count == 1 ? yield(packed) : yield(*packed)

      Primitive.array_push(result, packed)
      nil
    end
    result
  end

  def drop(count)
    count = Primitive.collection_count(count, "attempt to drop negative size")
    result = []
    each do |packed|
      count > 0 ? count -= 1 : Primitive.array_push(result, packed)
      nil
    end
    result
  end

  def drop_while(&block)
    return Primitive.enumerator(self, :drop_while) unless block
    return Primitive.rerun { |item| yield(*item) } if Primitive.lambda_takes_several(self, block)

    result = []
    is_dropping = true
    each do |packed|
      Primitive.array_push(result, packed) unless is_dropping &&= yield(packed)
      nil
    end
    result
  end

  def zip(*others, &block)
    spreads = block && Primitive.lambda_takes_several(self, block)
    zipper = Balas::Enumeration.zipper(Balas::Enumeration.zip_sources(others))
    result = [] unless block
    each do |packed|
      row = zipper.call(packed)
      if spreads then yield(*row)
      elsif block then yield(row)
      else Primitive.array_push(result, row)
      end
      nil
    end
    result
  end
end
