# The methods of Array that look for elements.
class Array
  def all?(pattern = Primitive.undefined)
    has_pattern = !Primitive.is_undefined(pattern)
    Primitive.warn_block_unused if has_pattern && defined?(yield)
    index = 0
    while index < Primitive.array_length(self)
      item = Primitive.array_at(self, index)
      return false unless has_pattern ? pattern === item : defined?(yield) ? yield(item) : item

      index += 1
    end
    true
  end

  def any?(pattern = Primitive.undefined)
    has_pattern = !Primitive.is_undefined(pattern)
    Primitive.warn_block_unused if has_pattern && defined?(yield)
    index = 0
    while index < Primitive.array_length(self)
      item = Primitive.array_at(self, index)
      return true if has_pattern ? pattern === item : defined?(yield) ? yield(item) : item

      index += 1
    end
    false
  end

  def none?(pattern = Primitive.undefined)
    has_pattern = !Primitive.is_undefined(pattern)
    Primitive.warn_block_unused if has_pattern && defined?(yield)
    index = 0
    while index < Primitive.array_length(self)
      item = Primitive.array_at(self, index)
      return false if has_pattern ? pattern === item : defined?(yield) ? yield(item) : item

      index += 1
    end
    true
  end

  def one?(pattern = Primitive.undefined)
    has_pattern = !Primitive.is_undefined(pattern)
    Primitive.warn_block_unused if has_pattern && defined?(yield)
    index = found = 0
    while found < 2 && index < Primitive.array_length(self)
      item = Primitive.array_at(self, index)
      found += 1 if has_pattern ? pattern === item : defined?(yield) ? yield(item) : item
      index += 1
    end
    found == 1
  end

  def count(wanted = Primitive.undefined)
    unless Primitive.is_undefined(wanted)
      Primitive.warn_block_unused if defined?(yield)
      return Primitive.array_count(self, wanted)
    end
    return Primitive.array_length(self) unless defined?(yield)

    index = found = 0
    while index < Primitive.array_length(self)
      found += 1 if yield Primitive.array_at(self, index)
      index += 1
    end
    found
  end

  def index(wanted = Primitive.undefined)
    unless Primitive.is_undefined(wanted)
      Primitive.warn_block_unused if defined?(yield)
      return Primitive.array_index(self, wanted)
    end
    return Primitive.enumerator(self, :index) unless defined?(yield)

    index = 0
    while index < Primitive.array_length(self)
      return index if yield Primitive.array_at(self, index)

      index += 1
    end
  end
  alias find_index index

  def rindex(wanted = Primitive.undefined)
    unless Primitive.is_undefined(wanted)
      Primitive.warn_block_unused if defined?(yield)
      return Primitive.array_rindex(self, wanted)
    end
    return Primitive.enumerator(self, :rindex) unless defined?(yield)

    index = Primitive.array_length(self)
    while index > 0
      index -= 1
      return index if yield Primitive.array_at(self, index)

      index = Primitive.array_length(self) if index > Primitive.array_length(self)
    end
  end

  def find(if_none = nil)
    return Primitive.enumerator_with(self, :find, if_none ? [if_none] : [], nil, nil) unless defined?(yield)

    index = 0
    while index < Primitive.array_length(self)
      item = Primitive.array_at(self, index)
      return item if yield item

      index += 1
    end
    if_none&.call
  end
  alias detect find

  def rfind(if_none = nil)
    return Primitive.enumerator_with(self, :rfind, if_none ? [if_none] : [], nil, nil) unless defined?(yield)

    index = Primitive.array_length(self)
    while index > 0
      index -= 1
      item = Primitive.array_at(self, index)
      return item if yield item

      index = Primitive.array_length(self) if index > Primitive.array_length(self)
    end
    if_none&.call
  end

  def bsearch(&)
    return Primitive.enumerator(self, :bsearch) unless defined?(yield)

    index = Balas::Arrays.bisect(self, &)
    Primitive.array_at(self, index) if index
  end

  def bsearch_index(&)
    return Primitive.enumerator(self, :bsearch_index) unless defined?(yield)

    Balas::Arrays.bisect(self, &)
  end
end

module Balas::Arrays
  def self.bisect(array)
    low = 0
    high = Primitive.array_length(array)
    is_satisfied = false
    while low < high
      middle = low + ((high - low) >> 1)
      answer = yield Primitive.array_at(array, middle)
      if !answer
        low = middle + 1
      elsif Primitive.identical(answer, true)
        is_satisfied = true
        high = middle
      else
        direction = Primitive.bsearch_direction(answer)
        return middle if direction == 0

        direction < 0 ? high = middle : low = middle + 1
      end
    end
    low if is_satisfied
  end
end
