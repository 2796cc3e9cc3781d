ENV = Object.new

class << ENV
  include Enumerable

  def [](name) = Primitive.env_get(name)

  def []=(name, value)
    Primitive.is_nil(value) ? Primitive.env_delete(name) : Primitive.env_set(name, value)
    value
  end
  alias store []=

  def fetch(name, default = Primitive.undefined)
    has_default = !Primitive.is_undefined(default)
    Primitive.warn_default_unused if has_default && defined?(yield)
    value = Primitive.env_get(name)
    return value if value
    return yield(name) if defined?(yield)
    return default if has_default

    raise KeyError.new("key not found: \"#{name}\"", receiver: self, key: name)
  end

  def delete(name) = Primitive.env_delete(name) || (yield name if defined?(yield))

  def include?(name) = Primitive.env_get(name) ? true : false
  alias member? include?
  alias key? include?
  alias has_key? include?

  def value?(value)
    value = String.try_convert(value)
    value && Primitive.env_pairs.any? { |_, held| held.b == value.b }
  end
  alias has_value? value?

  def assoc(name)
    name = Primitive.env_text(name, :name)
    value = Primitive.env_get(name)
    value && [name, value]
  end

  def rassoc(value)
    value = String.try_convert(value) or return
    name, = Primitive.env_pairs.find { |_, held| held.b == value.b }
    name && [name, value]
  end

  def key(value) = rassoc(Primitive.io_to_str(value))&.first
  def keys = Primitive.env_pairs.map { |name, _| name }
  def values = Primitive.env_pairs.map { |_, value| value }
  def values_at(*names) = names.map { Primitive.env_get(it) }
  def to_a = Primitive.env_pairs
  def to_hash = Primitive.env_pairs.to_h
  def to_h(&) = Primitive.env_pairs.to_h.to_h(&)
  def invert = Primitive.env_pairs.to_h.invert
  def size = Primitive.array_length(Primitive.env_pairs)
  alias length size
  def empty? = Primitive.array_length(Primitive.env_pairs) == 0
  def rehash = nil
  def to_s = :ENV.name.dup
  def inspect = "{#{Primitive.env_pairs.map { |name, value| "#{name.inspect} => #{value.inspect}" }.join(", ")}}"
  def except(*names) = Primitive.env_pairs.to_h.except(*names.map { Primitive.env_text(it, :name) })

  def slice(*names)
    names.each_with_object({}) do |name, found|
      value = Primitive.env_get(name)
      found[name] = value if value
    end
  end

  def each_pair(&block)
    return Primitive.enumerator(self, :each_pair) { size } unless block

    Primitive.env_pairs.to_h.each_pair(&block)
    self
  end
  alias each each_pair

  def each_key
    return Primitive.enumerator(self, :each_key) { size } unless defined?(yield)

    Primitive.env_pairs.each { |name, _| yield name }
    self
  end

  def each_value
    return Primitive.enumerator(self, :each_value) { size } unless defined?(yield)

    Primitive.env_pairs.each { |_, value| yield value }
    self
  end

  def select(&block) = block ? to_hash.select(&block) : Primitive.enumerator(self, :select) { size }
  alias filter select
  def reject(&block) = block ? to_hash.reject(&block) : Primitive.enumerator(self, :reject) { size }

  def reject!
    return Primitive.enumerator(self, :reject!) { size } unless defined?(yield)

    removed = Primitive.env_pairs.count { |name, value| yield(name, value) && Primitive.env_delete(name) }
    self if removed > 0
  end

  def select!
    return Primitive.enumerator(self, :select!) { size } unless defined?(yield)

    reject! { |name, value| !yield(name, value) }
  end
  alias filter! select!

  def delete_if(&block) = block ? reject!(&block) || self : Primitive.enumerator(self, :delete_if) { size }
  def keep_if(&block) = block ? select!(&block) || self : Primitive.enumerator(self, :keep_if) { size }

  def clear
    Primitive.env_pairs.each { |name, _| Primitive.env_delete(name) }
    self
  end

  def shift
    name, = Primitive.env_pairs.first
    name && [name, Primitive.env_delete(name)]
  end

  def replace(other)
    return self if Primitive.identical(self, other)

    stale = keys
    Primitive.hash_convert(other).each_pair do |name, value|
      name = Primitive.env_text(name, :name)
      store(name, value)
      stale.delete(name)
    end
    stale.each { Primitive.env_delete(it) }
    self
  end

  def merge!(*others)
    others.each do |other|
      Primitive.hash_convert(other).each_pair do |name, value|
        old = Primitive.env_get(name) if defined?(yield)
        store(name, old ? yield(name, old, value) : value)
      end
    end
    self
  end
  alias update merge!

  def freeze = raise(TypeError, "ENV cannot be frozen")
  def dup = raise(TypeError, "Cannot dup ENV, use ENV.to_h to get a copy of ENV as a hash")

  def clone(freeze: nil)
    raise TypeError, "Cannot clone ENV, use ENV.to_h to get a copy of ENV as a hash" if !freeze || true == freeze

    raise ArgumentError, "unexpected value for freeze: #{freeze.class}"
  end
end
