# Enumerable: ordering. A `sign` is -1 for the least and 1 for the greatest.
module Balas::Enumeration
  def self.extreme(source, sign)
    best = Primitive.undefined
    source.__send__(:each) do |packed|
      order = if Primitive.is_undefined(best) then sign
              elsif defined?(yield) then Primitive.ordering(yield(packed, best), packed, best)
              else Primitive.compare(packed, best)
              end
      best = packed if order == sign
      nil
    end
    best unless Primitive.is_undefined(best)
  end

  def self.extreme_by(source, sign)
    best = nil
    best_key = Primitive.undefined
    if Primitive.is_array(source) && Primitive.has_builtin(source, :each)
      index = -1
      while (index += 1) < Primitive.array_length(source)
        item = Primitive.array_at(source, index)
        item_key = yield item
        next unless index == 0 || Primitive.compare(item_key, best_key) == sign

        best = item
        best_key = item_key
      end
    else
      source.__send__(:each) do |packed|
        key = yield packed
        next unless Primitive.is_undefined(best_key) || Primitive.compare(key, best_key) == sign

        best = packed
        best_key = key
        nil
      end
    end
    best
  end

  # The block gives an element's key, and `comparison` orders keys.
  def self.extremes(source, count, sign, comparison)
    leaders = Primitive.leaders_new(count, sign, comparison) or return []
    source.__send__(:each) { |packed| Primitive.leaders_add(leaders, defined?(yield) ? yield(packed) : packed, packed) }
    Primitive.leaders_finish(leaders)
  end

  # Both extremes, in three comparisons for every two elements. The block gives an element's key.
  def self.both_extremes(source, comparison)
    least = least_key = greatest = greatest_key = waiting = waiting_key = nil
    seen = 0
    consider = lambda do |low, low_key, high, high_key|
      least, least_key = low, low_key if seen <= 2 || order(low_key, least_key, comparison) < 0
      greatest, greatest_key = high, high_key if seen <= 2 || order(high_key, greatest_key, comparison) > 0
      nil
    end
    source.__send__(:each) do |packed|
      key = defined?(yield) ? yield(packed) : packed
      if (seen += 1) & 1 == 1
        waiting = packed
        waiting_key = key
      elsif (sign = order(waiting_key, key, comparison)) > 0 then consider.call(packed, key, waiting, waiting_key)
      elsif sign < 0 then consider.call(waiting, waiting_key, packed, key)
      else consider.call(waiting, waiting_key, waiting, waiting_key)
      end
      nil
    end
    consider.call(waiting, waiting_key, waiting, waiting_key) if seen & 1 == 1
    [least, greatest]
  end

  def self.order(a, b, comparison)
    comparison ? Primitive.ordering(comparison.call(a, b), a, b) : Primitive.compare(a, b)
  end
end

module Enumerable
  def sort(&)
    items = Balas::Enumeration.items(self)
    defined?(yield) ? Balas::Arrays.merge_sort(items, &) : Primitive.array_sort(items)
  end

  def sort_by(&block)
    return Primitive.enumerable_enumerator(self, :sort_by) unless block
    return Primitive.rerun { |item| yield(*item) } if Primitive.lambda_takes_several(self, block)
    return Balas::Arrays.sort_by(self, &block) if Primitive.is_array(self) && Primitive.has_builtin(self, :each)

    items = []
    keys = []
    each do |packed|
      Primitive.array_push(keys, yield(packed))
      Primitive.array_push(items, packed)
      nil
    end
    Primitive.array_sort_by_keys(items, keys)
  end

  def min(count = nil, &block)
    return Balas::Enumeration.extreme(self, -1, &block) if Primitive.is_nil(count)

    Balas::Enumeration.extremes(self, count, -1, block)
  end

  def max(count = nil, &block)
    return Balas::Enumeration.extreme(self, 1, &block) if Primitive.is_nil(count)

    Balas::Enumeration.extremes(self, count, 1, block)
  end

  def min_by(count = nil, &block)
    return Primitive.enumerable_enumerator_with(self, :min_by, count ? [count] : []) unless block
    return Primitive.rerun(count) { |item| yield(*item) } if Primitive.lambda_takes_several(self, block)

    return Balas::Enumeration.extreme_by(self, -1, &block) if Primitive.is_nil(count)

    Balas::Enumeration.extremes(self, count, -1, nil, &block)
  end

  def max_by(count = nil, &block)
    return Primitive.enumerable_enumerator_with(self, :max_by, count ? [count] : []) unless block
    return Primitive.rerun(count) { |item| yield(*item) } if Primitive.lambda_takes_several(self, block)

    return Balas::Enumeration.extreme_by(self, 1, &block) if Primitive.is_nil(count)

    Balas::Enumeration.extremes(self, count, 1, nil, &block)
  end

  def minmax(&block) = Balas::Enumeration.both_extremes(self, block)

  def minmax_by(&block)
    return Primitive.enumerable_enumerator(self, :minmax_by) unless block
    return Primitive.rerun { |item| yield(*item) } if Primitive.lambda_takes_several(self, block)

    Balas::Enumeration.both_extremes(self, nil, &block)
  end
end
