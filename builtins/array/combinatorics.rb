# Combinations, permutations and products. Each steps a list of positions through a copy of the array.
module Balas::Arrays
  # `n * (n - 1) * ...`, with `k` factors. Halving keeps the operands alike in size, which big ones multiply fastest.
  def self.falling_factorial(n, k)
    return 0 if k < 0 || k > n
    return falling_factorial(n, k >> 1) * falling_factorial(n - (k >> 1), k - (k >> 1)) if k > 8

    product = 1
    product *= n - k while (k -= 1) >= 0
    product
  end

  def self.binomial(n, k)
    return 0 if k < 0 || k > n

    k = n - k if n - k < k
    falling_factorial(n, k) / falling_factorial(k, k)
  end

  # Yields every choice of `count` elements whose positions each exceed the one before by at least `gap`.
  def self.choose(array, count, gap)
    last = Primitive.array_length(array) - 1
    return if count < 0 || (count > 0 && (count - 1) * gap > last)

    items = Primitive.array_copy(array)
    positions = filled(count, 0)
    index = 0
    Primitive.array_store(positions, index, index * gap) while (index += 1) < count
    while true
      yield Primitive.array_pick(items, positions)
      index = count - 1
      index -= 1 while index >= 0 && Primitive.array_at(positions, index) == last - (count - 1 - index) * gap
      return if index < 0

      position = Primitive.array_at(positions, index) + 1
      while index < count
        Primitive.array_store(positions, index, position)
        position += gap
        index += 1
      end
    end
  end

  def self.permute(array, count)
    total = Primitive.array_length(array)
    return if count < 0 || count > total
    return yield [] if count == 0

    items = Primitive.array_copy(array)
    is_used = filled(total, false)
    positions = filled(count, 0)
    depth = position = 0
    while true
      position += 1 while position < total && Primitive.array_at(is_used, position)
      if position == total
        return if (depth -= 1) < 0

        position = Primitive.array_at(positions, depth)
        Primitive.array_store(is_used, position, false)
        position += 1
        next
      end
      Primitive.array_store(positions, depth, position)
      if depth == count - 1
        yield Primitive.array_pick(items, positions)
        position += 1
      else
        Primitive.array_store(is_used, position, true)
        depth += 1
        position = 0
      end
    end
  end

  # Yields every way of taking one element from each of `factors`, which nothing else may hold.
  def self.multiply(factors)
    each(factors) { |factor| return if Primitive.array_length(factor) == 0 }
    positions = filled(Primitive.array_length(factors), 0)
    while true
      yield Primitive.array_pick_across(factors, positions)
      index = Primitive.array_length(factors)
      while true
        return if (index -= 1) < 0

        position = Primitive.array_at(positions, index) + 1
        position = 0 if position == Primitive.array_length(Primitive.array_at(factors, index))
        break if Primitive.array_store(positions, index, position) > 0
      end
    end
  end
end

class Array
  def combination(count, &)
    count = Primitive.collection_long(count)
    unless defined?(yield)
      return Primitive.enumerator(self, :combination, count) {
        Balas::Arrays.binomial(Primitive.array_length(self), count)
      }
    end

    Balas::Arrays.choose(self, count, 1, &)
    self
  end

  def repeated_combination(count, &)
    count = Primitive.collection_long(count)
    unless defined?(yield)
      return Primitive.enumerator(self, :repeated_combination, count) {
        count == 0 ? 1 : Balas::Arrays.binomial(Primitive.array_length(self) + count - 1, count)
      }
    end

    Balas::Arrays.choose(self, count, 0, &)
    self
  end

  def permutation(count = nil, &)
    unless defined?(yield)
      return Primitive.enumerator(self, :permutation, Primitive.is_nil(count) ? Primitive.undefined : count) {
        total = Primitive.array_length(self)
        Balas::Arrays.falling_factorial(total, Primitive.is_nil(count) ? total : Primitive.collection_long(count))
      }
    end

    count = Primitive.is_nil(count) ? Primitive.array_length(self) : Primitive.collection_long(count)
    Balas::Arrays.permute(self, count, &)
    self
  end

  def repeated_permutation(count, &)
    count = Primitive.collection_long(count)
    unless defined?(yield)
      return Primitive.enumerator(self, :repeated_permutation, count) {
        count < 0 ? 0 : Primitive.array_length(self)**count
      }
    end

    Balas::Arrays.multiply(Balas::Arrays.filled(count, Primitive.array_copy(self)), &) if count >= 0
    self
  end

  def product(*others, &)
    factors = Primitive.array_factors(self, others)
    if defined?(yield)
      Balas::Arrays.multiply(factors, &)
      return self
    end

    result = Primitive.array_for_product(factors)
    Balas::Arrays.multiply(factors) { |row| Primitive.array_push(result, row) }
    result
  end
end
