# The methods of Set that take a block, or that read any enumerable. `Primitive.set_table` is the Hash of the members.
module Balas::Sets
  # Yields each element of `source`.
  def self.each_of(source)
    if Primitive.is_array(source) then source.each { |item| yield item }
    elsif Primitive.is_a(source, Set) then Balas::Hashes.each(Primitive.set_table(source)) { |item| yield item }
    else source.__send__(reader(source)) { |item| yield item }
    end
  end

  def self.reader(source)
    return :each_entry if Primitive.collection_responds(source, :each_entry)

    Primitive.collection_responds(source, :each) ? :each : raise(ArgumentError, "value must be enumerable")
  end

  def self.add_all(set, source)
    each_of(source) { |item| Primitive.set_add(set, item) } unless Primitive.set_add_known(set, source)
    set
  end

  def self.remove_all(set, source)
    Primitive.check_frozen(set)
    each_of(source) { |item| Primitive.set_delete(set, item) }
    set
  end

  def self.remove_where(set, unwanted)
    table = Primitive.set_table(Primitive.check_frozen(set))
    Primitive.hash_shrink(table) if Balas::Hashes.remove_where(table, unwanted) { |item| yield item }
  end

  def self.flatten_into(flat, set, open)
    raise ArgumentError, "tried to flatten recursive Set" unless Primitive.hash_add_key(open, set, true)

    each_of(set) { |item| Primitive.is_a(item, Set) ? flatten_into(flat, item, open) : Primitive.set_add(flat, item) }
    Primitive.hash_delete(open, set)
    flat
  end

  # The groups of positions that reach each other along `edges`, a list of successors for each position. This is
  # Kosaraju's algorithm.
  def self.components(edges)
    reversed = edges.map { [] }
    edges.each_with_index { |targets, from| targets.each { |to| reversed[to] << from } }
    seen = []
    order = edges.each_index.flat_map { |start| reach(start, edges, seen) }
    seen = []
    order.reverse.map { |start| reach(start, reversed, seen).sort }.reject(&:empty?).sort
  end

  # The positions not yet `seen` that `start` leads to, each after those that it leads to.
  def self.reach(start, edges, seen)
    return [] if seen[start]

    seen[start] = true
    found = []
    path = [[start, edges[start].dup]]
    until path.empty?
      position, untried = path.last
      if !(following = untried.shift)
        path.pop
        found << position
      elsif !seen[following]
        seen[following] = true
        path << [following, edges[following].dup]
      end
    end
    found
  end
end

class Set
  # A subclass of this gets Set's own methods. A subclass of Set gets ones that call each other, as it may expect.
  class CoreSet < Set
  end

  def self.inherited(subclass)
    return unless Primitive.identical(self, Set)

    require "set/subclass_compatible"
    subclass.include(SubclassCompatible)
    subclass.extend(SubclassCompatible::ClassMethods)
  end
  private_class_method :inherited

  def initialize(source = nil)
    Primitive.check_frozen(self)
    return self if Primitive.is_nil(source)
    return Balas::Sets.add_all(self, source) unless defined?(yield)

    Balas::Sets.each_of(source) { |item| Primitive.set_add(self, yield(item)) }
    self
  end

  def each
    return Primitive.enumerable_enumerator(self, :each) unless defined?(yield)

    Balas::Hashes.each(Primitive.set_table(self)) { |item| yield item }
    self
  end

  def to_set(*arguments, &block)
    is_itself = Primitive.array_length(arguments) == 0 && !block &&
                Primitive.identical(Primitive.collection_class(self), Set)
    is_itself ? self : super
  end

  def merge(*sources, **nil)
    raise "cannot add to set during iteration" if Primitive.set_is_being_iterated(self)

    Primitive.check_frozen(self)
    Balas::Arrays.each(sources) { |source| Balas::Sets.add_all(self, source) }
    self
  end

  def replace(source)
    Primitive.check_frozen(self)
    raise "cannot replace set during iteration" if Primitive.set_is_being_iterated(self)
    return Primitive.set_copy_from(self, source) if Primitive.is_a(source, Set)

    Balas::Sets.reader(source)
    Balas::Sets.add_all(Primitive.set_clear(self), source)
  end

  def subtract(source) = Balas::Sets.remove_all(self, source)

  def |(other) = Balas::Sets.add_all(dup, other)
  alias + |
  alias union |

  def -(other) = Balas::Sets.remove_all(dup, other)
  alias difference -

  def &(other)
    common = Primitive.set_empty_like(self)
    held = self
    held, other = other, held if Primitive.is_a(other, Set) && Primitive.set_length(other) >= Primitive.set_length(self)
    Balas::Sets.each_of(other) { |item| Primitive.set_add(common, item) if Primitive.set_includes(held, item) }
    common
  end
  alias intersection &

  def ^(other)
    result = dup
    other = Balas::Sets.add_all(Primitive.set_empty_like(self), other) unless Primitive.is_a(other, Set)
    Balas::Sets.each_of(other) { |item| Primitive.set_delete(result, item) || Primitive.set_add(result, item) }
    result
  end

  def intersect?(other)
    raise ArgumentError, "value must be enumerable" unless Primitive.is_a(other, Enumerable)
    return other.any? { |item| Primitive.set_includes(self, item) } unless Primitive.is_a(other, Set)

    small, large = Primitive.set_length(self) < Primitive.set_length(other) ? [self, other] : [other, self]
    Balas::Sets.each_of(small) { |item| return true if Primitive.set_includes(large, item) }
    false
  end

  def disjoint?(other) = !intersect?(other)

  def select!(&)
    return Primitive.enumerable_enumerator(self, :select!) unless defined?(yield)

    self if Balas::Sets.remove_where(self, false, &)
  end
  alias filter! select!

  def reject!(&)
    return Primitive.enumerable_enumerator(self, :reject!) unless defined?(yield)

    self if Balas::Sets.remove_where(self, true, &)
  end

  def keep_if(&)
    return Primitive.enumerable_enumerator(self, :keep_if) unless defined?(yield)

    Balas::Sets.remove_where(self, false, &)
    self
  end

  def delete_if(&)
    return Primitive.enumerable_enumerator(self, :delete_if) unless defined?(yield)

    Balas::Sets.remove_where(self, true, &)
    self
  end

  def map!
    return Primitive.enumerable_enumerator(self, :map!) unless defined?(yield)

    mapped = Primitive.set_empty_like(Primitive.check_frozen(self))
    Balas::Sets.each_of(self) { |item| Primitive.set_add(mapped, yield(item)) }
    Primitive.set_copy_from(self, mapped)
  end
  alias collect! map!

  def flatten = Balas::Sets.flatten_into(Primitive.set_empty_like(self), self, {}.compare_by_identity)

  def flatten!
    Primitive.set_copy_from(self, flatten) if to_a.any? { |item| Primitive.is_a(item, Set) }
  end

  def classify
    return Primitive.enumerable_enumerator(self, :classify) unless defined?(yield)

    classes = {}
    Balas::Sets.each_of(self) { |item| Primitive.set_add(classes[yield item] ||= Primitive.set_empty_like(self), item) }
    classes
  end

  def divide(&block)
    return Primitive.enumerable_enumerator(self, :divide) unless block
    return Set.new(classify(&block).values) unless block.arity == 2

    items = to_a
    edges = items.each_index.map { |from| items.each_index.select { |to| from != to && yield(items[from], items[to]) } }
    Set.new(Balas::Sets.components(edges)) do |group|
      Balas::Sets.add_all(Primitive.set_empty_like(self), items.values_at(*group))
    end
  end
end

module Enumerable
  def to_set(*arguments, &)
    return Set.new(self, &) if Primitive.array_length(arguments) == 0

    warn("passing arguments to Enumerable#to_set is deprecated", uplevel: 0)
    arguments.shift.new(self, *arguments, &)
  end
end
