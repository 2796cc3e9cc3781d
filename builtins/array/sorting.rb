# Ordering an Array with a block.
module Balas::Arrays
  # A stable merge sort of `items`, which nothing else may hold. The result may be another Array.
  def self.merge_sort(items)
    count = Primitive.array_length(items)
    merged = Primitive.array_copy(items)
    width = 1
    while width < count
      out = 0
      while out < count
        left = out
        right = middle = left + width < count ? left + width : count
        stop = middle + width < count ? middle + width : count
        while out < stop
          takes_left = right == stop
          if left < middle && !takes_left
            a = Primitive.array_at(items, left)
            b = Primitive.array_at(items, right)
            order = yield a, b
            takes_left = (Primitive.is_fixnum(order) ? order : Primitive.ordering(order, a, b)) <= 0
          end
          Primitive.array_store(merged, out, Primitive.array_at(items, (takes_left ? left += 1 : right += 1) - 1))
          out += 1
        end
      end
      items, merged = merged, items
      width *= 2
    end
    items
  end

  def self.sort_by(array)
    items = Primitive.array_with_capacity(Primitive.array_length(array))
    keys = Primitive.array_with_capacity(Primitive.array_length(array))
    index = 0
    while index < Primitive.array_length(array)
      item = Primitive.array_at(array, index)
      Primitive.array_push(keys, yield(item))
      Primitive.array_push(items, item)
      index += 1
    end
    Primitive.array_sort_by_keys(items, keys)
  end

  # The least element by the block if `sign` is -1, and the greatest if it is 1.
  def self.extreme(array, sign)
    best = Primitive.array_at(array, 0)
    index = 1
    while index < Primitive.array_length(array)
      item = Primitive.array_at(array, index)
      order = yield item, best
      best = item if (Primitive.is_fixnum(order) ? order : Primitive.ordering(order, item, best)) * sign > 0
      index += 1
    end
    best
  end
end

class Array
  def sort(&)
    defined?(yield) ? Balas::Arrays.merge_sort(Primitive.array_copy(self), &) : Primitive.array_sort(self)
  end

  def sort!(&)
    Primitive.check_frozen(self)
    sorted = defined?(yield) ? Balas::Arrays.merge_sort(Primitive.array_copy(self), &) : Primitive.array_sort(self)
    Primitive.array_replace(self, sorted)
  end

  def sort_by!(&)
    return Primitive.array_enumerator(self, :sort_by!) unless defined?(yield)

    Primitive.check_frozen(self)
    Primitive.array_length(self) > 1 ? Primitive.array_replace(self, Balas::Arrays.sort_by(self, &)) : self
  end

  def min(count = nil, &block)
    return Primitive.array_extremes(self, count, -1, block) unless Primitive.is_nil(count)

    block ? Balas::Arrays.extreme(self, -1, &block) : Primitive.array_extreme(self, -1)
  end

  def max(count = nil, &block)
    return Primitive.array_extremes(self, count, 1, block) unless Primitive.is_nil(count)

    block ? Balas::Arrays.extreme(self, 1, &block) : Primitive.array_extreme(self, 1)
  end

  def minmax
    defined?(yield) ? super : [Primitive.array_extreme(self, -1), Primitive.array_extreme(self, 1)]
  end
end
