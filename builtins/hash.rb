# The methods of Hash that take a block.
module Balas::Hashes
  # Yields each key and value, and their position, while new keys are refused.
  def self.each(hash)
    Primitive.hash_count_iteration(hash, 1)
    begin
      position = -1
      while (position = Primitive.hash_next(hash, position + 1)) >= 0
        yield Primitive.hash_key_at(hash, position), Primitive.hash_value_at(hash, position), position
      end
    ensure
      Primitive.hash_count_iteration(hash, -1)
    end
    hash
  end

  # Removes the pairs for which the block's truth is `unwanted`, and says whether there were any.
  def self.remove_where(hash, unwanted)
    count = Primitive.hash_length(Primitive.check_frozen(hash))
    each(hash) do |key, value, position|
      Primitive.hash_remove_at(hash, position) if yield(key, value) ? unwanted : !unwanted
    end
    count != Primitive.hash_length(hash)
  end

  def self.transform_values(hash)
    each(hash) { |_, value, position| Primitive.hash_store_at(hash, position, yield(value)) }
  end

  def self.update(hash, others)
    Balas::Arrays.each(others) do |other|
      other = Primitive.hash_convert(other)
      each(Primitive.identical(hash, other) ? Primitive.hash_copy(other) : other) do |key, value|
        old = Primitive.hash_lookup(hash, key)
        Primitive.hash_store(hash, key, Primitive.is_undefined(old) ? value : yield(key, old, value))
      end
    end
    hash
  end
end

class Hash
  def each(&block)
    return Primitive.hash_enumerator(self, :each) unless block

    spreads = Primitive.block_takes_several(block)
    Primitive.hash_count_iteration(self, 1)
    begin
      position = -1
      while (position = Primitive.hash_next(self, position + 1)) >= 0
        key = Primitive.hash_key_at(self, position)
        value = Primitive.hash_value_at(self, position)
        spreads ? yield(key, value) : yield([key, value])
      end
    ensure
      Primitive.hash_count_iteration(self, -1)
    end
    self
  end
  alias each_pair each

  def each_key
    return Primitive.hash_enumerator(self, :each_key) unless defined?(yield)

    Balas::Hashes.each(self) { |key| yield key }
  end

  def each_value
    return Primitive.hash_enumerator(self, :each_value) unless defined?(yield)

    Balas::Hashes.each(self) { |_, value| yield value }
  end

  def any?(pattern = Primitive.undefined, &block)
    return false if Primitive.hash_length(self) == 0

    if !Primitive.is_undefined(pattern)
      Primitive.warn_block_unused if block
      Balas::Hashes.each(self) { |key, value| return true if pattern === [key, value] }
    elsif block
      spreads = Primitive.block_takes_several(block)
      Balas::Hashes.each(self) { |key, value| return true if spreads ? yield(key, value) : yield([key, value]) }
    else
      return true
    end
    false
  end

  def fetch(key, default = Primitive.undefined)
    Primitive.warn_default_unused if defined?(yield) && !Primitive.is_undefined(default)
    found = Primitive.hash_lookup(self, key)
    return found unless Primitive.is_undefined(found)
    return yield key if defined?(yield)

    Primitive.is_undefined(default) ? Primitive.hash_raise_missing(self, key) : default
  end

  def fetch_values(*keys)
    Balas::Arrays.map(keys) do |key|
      found = Primitive.hash_lookup(self, key)
      next found unless Primitive.is_undefined(found)

      defined?(yield) ? yield(key) : Primitive.hash_raise_missing(self, key)
    end
  end

  def delete(key)
    found = Primitive.hash_delete(self, key)
    return found unless Primitive.is_undefined(found)

    yield key if defined?(yield)
  end

  def select(&)
    return Primitive.hash_enumerator(self, :select) unless defined?(yield)

    result = Primitive.hash_copy(self)
    Balas::Hashes.remove_where(result, false, &)
    Primitive.hash_shrink(result)
  end
  alias filter select

  def reject(&)
    return Primitive.hash_enumerator(self, :reject) unless defined?(yield)

    result = Primitive.hash_copy(self)
    Balas::Hashes.remove_where(result, true, &)
    Primitive.hash_shrink(result)
  end

  def select!(&)
    return Primitive.hash_enumerator(self, :select!) unless defined?(yield)

    Primitive.hash_shrink(self) if Balas::Hashes.remove_where(self, false, &)
  end
  alias filter! select!

  def reject!(&)
    return Primitive.hash_enumerator(self, :reject!) unless defined?(yield)

    Primitive.hash_shrink(self) if Balas::Hashes.remove_where(self, true, &)
  end

  def keep_if(&)
    return Primitive.hash_enumerator(self, :keep_if) unless defined?(yield)

    Balas::Hashes.remove_where(self, false, &) ? Primitive.hash_shrink(self) : self
  end

  def delete_if(&)
    return Primitive.hash_enumerator(self, :delete_if) unless defined?(yield)

    Balas::Hashes.remove_where(self, true, &) ? Primitive.hash_shrink(self) : self
  end

  def transform_values(&)
    return Primitive.hash_enumerator(self, :transform_values) unless defined?(yield)

    Balas::Hashes.transform_values(Primitive.hash_copy(self), &)
  end

  def transform_values!(&)
    return Primitive.hash_enumerator(self, :transform_values!) unless defined?(yield)

    Balas::Hashes.transform_values(Primitive.check_frozen(self), &)
  end

  def transform_keys(mapping = Primitive.undefined)
    mapping = Primitive.is_undefined(mapping) ? nil : Primitive.hash_convert(mapping)
    return Primitive.hash_enumerator(self, :transform_keys) unless mapping || defined?(yield)

    result = {}
    Balas::Hashes.each(self) do |key, value|
      new_key = mapping ? Primitive.hash_lookup(mapping, key) : Primitive.undefined
      new_key = defined?(yield) ? yield(key) : key if Primitive.is_undefined(new_key)
      Primitive.hash_store(result, new_key, value)
    end
    result
  end

  def transform_keys!(mapping = Primitive.undefined)
    mapping = Primitive.is_undefined(mapping) ? nil : Primitive.hash_convert(mapping)
    return Primitive.hash_enumerator(self, :transform_keys!) unless mapping || defined?(yield)

    new_keys = Primitive.hash_empty_like(Primitive.check_frozen(self))
    Balas::Hashes.each(Primitive.hash_copy(self)) do |key, value|
      new_key = mapping ? Primitive.hash_lookup(mapping, key) : Primitive.undefined
      new_key = defined?(yield) ? yield(key) : key if Primitive.is_undefined(new_key)
      Primitive.hash_delete(self, key) if Primitive.is_undefined(Primitive.hash_lookup(new_keys, key))
      Primitive.hash_store(self, new_key, value)
      Primitive.hash_store(new_keys, new_key, true)
    end
    self
  end

  def to_h
    return Primitive.hash_plain(self) unless defined?(yield)

    result = {}
    Balas::Hashes.each(self) { |key, value| Primitive.hash_add_pair(result, yield(key, value), nil) }
    result
  end

  def update(*others, &)
    Primitive.check_frozen(self)
    defined?(yield) ? Balas::Hashes.update(self, others, &) : Primitive.hash_update(self, others)
  end
  alias merge! update

  def merge(*others, &)
    copy = Primitive.hash_duplicate(self)
    defined?(yield) ? Balas::Hashes.update(copy, others, &) : Primitive.hash_update(copy, others)
  end

  def to_proc
    hash = self
    ->(key) { Primitive.hash_read(hash, key) }
  end
end
