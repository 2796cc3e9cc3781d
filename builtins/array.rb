# The methods of Array that walk it with a block. The block may resize the array, so each turn reads the length again.
module Balas::Arrays
  # `each` and `map` for the core library's own lists, whatever a program has done to Array's.
  def self.each(array)
    index = -1
    yield Primitive.array_at(array, index) while (index += 1) < Primitive.array_length(array)
    array
  end

  def self.map(array)
    result = Primitive.array_with_capacity(Primitive.array_length(array))
    each(array) { |item| Primitive.array_push(result, yield(item)) }
    result
  end

  def self.filled(count, filler) = Primitive.array_initialize([], count, filler)

  def self.uniq(array)
    return Primitive.array_uniq(array) unless defined?(yield) && Primitive.array_length(array) > 1

    firsts = {}
    index = 0
    while index < Primitive.array_length(array)
      item = Primitive.array_at(array, index)
      Primitive.hash_add_key(firsts, yield(item), item)
      index += 1
    end
    Primitive.hash_values(firsts)
  end

  # Keeps the elements for which the block is truthy, even if it is left early. Says whether any was removed.
  def self.retain(array)
    Primitive.check_frozen(array)
    read = kept = 0
    begin
      while read < Primitive.array_length(array)
        item = Primitive.array_at(array, read)
        if yield item
          Primitive.array_store(array, kept, item) if kept < read
          kept += 1
        end
        read += 1
      end
    ensure
      Primitive.array_remove(array, kept, read - kept)
    end
    kept < read
  end
end

class Array
  def initialize(size = Primitive.undefined, filler = Primitive.undefined)
    return Primitive.array_initialize(self, size, filler) unless defined?(yield)

    count = Primitive.array_prepare(self, size, filler)
    index = 0
    while index < count
      Primitive.array_store(self, index, yield(index))
      index += 1
    end
    self
  end

  def each
    return Primitive.array_enumerator(self, :each) unless defined?(yield)

    index = 0
    while index < Primitive.array_length(self)
      yield Primitive.array_at(self, index)
      index += 1
    end
    self
  end

  def each_index
    return Primitive.array_enumerator(self, :each_index) unless defined?(yield)

    index = 0
    while index < Primitive.array_length(self)
      yield index
      index += 1
    end
    self
  end

  def reverse_each
    return Primitive.array_enumerator(self, :reverse_each) unless defined?(yield)

    index = Primitive.array_length(self)
    while index > 0
      index -= 1
      yield Primitive.array_at(self, index)
      index = Primitive.array_length(self) if index > Primitive.array_length(self)
    end
    self
  end

  def cycle(count = nil)
    unless defined?(yield)
      return Primitive.enumerator(self, :cycle, Primitive.is_nil(count) ? Primitive.undefined : count) {
        Balas::Enumeration.cycle_size(Primitive.array_length(self), count)
      }
    end

    count = Primitive.collection_long(count) unless Primitive.is_nil(count)
    while Primitive.array_length(self) > 0 && (Primitive.is_nil(count) || (count -= 1) >= 0)
      index = 0
      while index < Primitive.array_length(self)
        yield Primitive.array_at(self, index)
        index += 1
      end
    end
  end

  def map
    return Primitive.array_enumerator(self, :map) unless defined?(yield)

    result = Primitive.array_with_capacity(Primitive.array_length(self))
    index = 0
    while index < Primitive.array_length(self)
      Primitive.array_push(result, yield(Primitive.array_at(self, index)))
      index += 1
    end
    result
  end
  alias collect map

  def map!
    return Primitive.array_enumerator(self, :map!) unless defined?(yield)

    Primitive.check_frozen(self)
    index = 0
    while index < Primitive.array_length(self)
      Primitive.array_store(self, index, yield(Primitive.array_at(self, index)))
      index += 1
    end
    self
  end
  alias collect! map!

  def select
    return Primitive.array_enumerator(self, :select) unless defined?(yield)

    result = []
    index = 0
    while index < Primitive.array_length(self)
      item = Primitive.array_at(self, index)
      Primitive.array_push(result, item) if yield item
      index += 1
    end
    result
  end
  alias filter select

  def reject
    return Primitive.array_enumerator(self, :reject) unless defined?(yield)

    result = []
    index = 0
    while index < Primitive.array_length(self)
      item = Primitive.array_at(self, index)
      Primitive.array_push(result, item) unless yield item
      index += 1
    end
    result
  end

  def select!(&)
    return Primitive.array_enumerator(self, :select!) unless defined?(yield)

    self if Balas::Arrays.retain(self, &)
  end
  alias filter! select!

  def keep_if(&)
    return Primitive.array_enumerator(self, :keep_if) unless defined?(yield)

    Balas::Arrays.retain(self, &)
    self
  end

  def reject!
    return Primitive.array_enumerator(self, :reject!) unless defined?(yield)

    self if Balas::Arrays.retain(self) { |item| !yield(item) }
  end

  def delete_if
    return Primitive.array_enumerator(self, :delete_if) unless defined?(yield)

    Balas::Arrays.retain(self) { |item| !yield(item) }
    self
  end

  def delete(unwanted)
    found = Primitive.array_delete(self, unwanted)
    return found unless Primitive.is_undefined(found)

    yield unwanted if defined?(yield)
  end

  def take_while
    return Primitive.enumerator(self, :take_while) unless defined?(yield)

    count = 0
    count += 1 while count < Primitive.array_length(self) && yield(Primitive.array_at(self, count))
    Primitive.array_part(self, 0, count)
  end

  def drop_while
    return Primitive.enumerator(self, :drop_while) unless defined?(yield)

    count = 0
    count += 1 while count < Primitive.array_length(self) && yield(Primitive.array_at(self, count))
    Primitive.array_part(self, count, Primitive.array_length(self)) || []
  end

  def fetch(index, default = Primitive.undefined)
    Primitive.warn_default_unused if defined?(yield) && !Primitive.is_undefined(default)
    position = Primitive.is_fixnum(index) ? index : Primitive.collection_long(index)
    return Primitive.array_at(self, position) if position >= 0 && position < Primitive.array_length(self)

    found = Primitive.array_fetch(self, position)
    return found unless Primitive.is_undefined(found)
    return yield index if defined?(yield)

    Primitive.is_undefined(default) ? Primitive.array_raise_outside(self, position) : default
  end

  def fetch_values(*indexes, &block)
    indexes.map! { |index| fetch(index, &block) }
  end

  def fill(first = Primitive.undefined, second = Primitive.undefined, third = Primitive.undefined)
    return Primitive.array_fill(self, first, second, third) unless defined?(yield)

    index, stop = Primitive.array_fill_span(self, first, second, third)
    while index < stop
      value = yield index
      break if index >= Primitive.array_length(self)

      Primitive.array_store(self, index, value)
      index += 1
    end
    self
  end

  def sum(total = 0)
    return Primitive.array_sum(self, total) unless defined?(yield)

    index = 0
    while index < Primitive.array_length(self)
      value = yield Primitive.array_at(self, index)
      total = Primitive.is_fixnum(total) && Primitive.is_fixnum(value) ? total + value : Primitive.sum_add(total, value)
      index += 1
    end
    Primitive.is_fixnum(total) ? total : Primitive.sum_finish(total)
  end

  def to_h
    result = {}
    index = 0
    while index < Primitive.array_length(self)
      item = Primitive.array_at(self, index)
      Primitive.hash_add_pair(result, defined?(yield) ? yield(item) : item, index)
      index += 1
    end
    result
  end

  def uniq(&) = Balas::Arrays.uniq(self, &)

  def uniq!(&)
    unique = Balas::Arrays.uniq(Primitive.check_frozen(self), &)
    Primitive.array_replace(self, unique) unless Primitive.array_length(unique) == Primitive.array_length(self)
  end

  def zip(*others, &block)
    count = Primitive.array_length(self)
    sources = [self]
    Balas::Arrays.each(others) { |other| Primitive.array_push(sources, Balas::Enumeration.prefix(other, count)) }
    result = Primitive.array_with_capacity(count) unless defined?(yield)
    index = 0
    while index < (result ? count : Primitive.array_length(self))
      row = Primitive.array_column(sources, index)
      if result then Primitive.array_push(result, row)
      elsif Primitive.block_takes_several(block) then yield(*row)
      else yield row
      end
      index += 1
    end
    result
  end
end
