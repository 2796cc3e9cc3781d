# Enumerator::Lazy. Each stage is an Enumerator over a Proc, which runs the stage before it into the block it is given.
module Balas::Enumerators
  # `name` and `arguments` are for `inspect`.
  def self.stage(source, name, arguments, size = nil, &body)
    Primitive.enumerator_make_lazy(Primitive.enumerator_with(body, :call, [], nil, size), [source, name, arguments])
  end

  def self.same_size(source) = proc { Primitive.enumerable_size(source) }

  def self.require_block(block, name)
    raise ArgumentError, "tried to call lazy #{name} without a block" unless block
  end

  def self.grep(source, name, pattern, wanted, block)
    stage(source, name, [pattern]) do |*arguments, &out|
      source.each(*arguments) do |packed|
        next unless pattern === packed ? wanted : !wanted

        out.call(block ? block.call(packed) : packed)
      end
    end
  end
end

module Enumerable
  def lazy = Primitive.enumerator_make_lazy(Primitive.enumerable_enumerator_with(self, :each, []), [self, nil, []])
end

class Enumerator::Lazy
  # What `to_enum` calls in place of the lazy methods of the same names.
  alias _enumerable_collect collect
  alias _enumerable_collect_concat collect_concat
  alias _enumerable_drop drop
  alias _enumerable_drop_while drop_while
  alias _enumerable_filter filter
  alias _enumerable_filter_map filter_map
  alias _enumerable_find_all find_all
  alias _enumerable_flat_map flat_map
  alias _enumerable_grep grep
  alias _enumerable_grep_v grep_v
  alias _enumerable_map map
  alias _enumerable_reject reject
  alias _enumerable_select select
  alias _enumerable_take take
  alias _enumerable_take_while take_while
  alias _enumerable_uniq uniq
  alias _enumerable_with_index with_index
  alias _enumerable_zip zip
  private :_enumerable_collect, :_enumerable_collect_concat, :_enumerable_drop, :_enumerable_drop_while,
          :_enumerable_filter, :_enumerable_filter_map, :_enumerable_find_all, :_enumerable_flat_map, :_enumerable_grep,
          :_enumerable_grep_v, :_enumerable_map, :_enumerable_reject, :_enumerable_select, :_enumerable_take,
          :_enumerable_take_while, :_enumerable_uniq, :_enumerable_with_index, :_enumerable_zip

  alias force to_a

  def initialize(source, size = nil, &block)
    Balas::Enumerators.require_block(block, :new)
    super(size) { |yielder, *arguments| source.each(*arguments) { |*values| block.call(yielder, *values) } }
    @shown = [source, :each, []]
    self
  end

  def lazy = self

  def eager
    enumerator = Enumerator.allocate
    Primitive.enumerator_copy_state(enumerator, Primitive.enumerable_enumerator_with(self, :each, []))
    enumerator
  end

  def to_enum(name = :each, *arguments, **keywords, &size)
    eager_name = :"_enumerable_#{name}"
    name = eager_name if Primitive.has_builtin(self, eager_name)
    Primitive.enumerator_with(self, name, arguments, keywords, size)
  end
  alias enum_for to_enum

  def map(&block)
    Balas::Enumerators.require_block(block, :map)
    Balas::Enumerators.stage(self, :map, [], Balas::Enumerators.same_size(self)) do |*arguments, &out|
      each(*arguments) { |packed, count| out.call(count == 1 ? yield(packed) : yield(*packed)) }
    end
  end
  alias collect map

  def flat_map(&block)
    Balas::Enumerators.require_block(block, :flat_map)
    Balas::Enumerators.stage(self, :flat_map, []) do |*arguments, &out|
      each(*arguments) do |packed, count|
        value = count == 1 ? yield(packed) : yield(*packed)
        is_lazy = !Primitive.is_array(value) && Primitive.collection_responds(value, :force) &&
                  Primitive.collection_responds(value, :each)
        items = is_lazy ? value : Primitive.array_try_convert(value)
        items ? items.each(&out) : out.call(value)
      end
    end
  end
  alias collect_concat flat_map

  def select(&block)
    Balas::Enumerators.require_block(block, :select)
    Balas::Enumerators.stage(self, :select, []) do |*arguments, &out|
      each(*arguments) { |packed| out.call(packed) if yield packed }
    end
  end
  alias filter select
  alias find_all select

  def reject(&block)
    Balas::Enumerators.require_block(block, :reject)
    Balas::Enumerators.stage(self, :reject, []) do |*arguments, &out|
      each(*arguments) { |packed| out.call(packed) unless yield packed }
    end
  end

  def filter_map(&block)
    Balas::Enumerators.require_block(block, :filter_map)
    Balas::Enumerators.stage(self, :filter_map, []) do |*arguments, &out|
      each(*arguments) do |packed, count|
        value = count == 1 ? yield(packed) : yield(*packed)
        out.call(value) if value
      end
    end
  end

  def grep(pattern, &block) = Balas::Enumerators.grep(self, :grep, pattern, true, block)

  def grep_v(pattern, &block) = Balas::Enumerators.grep(self, :grep_v, pattern, false, block)

  def compact
    Balas::Enumerators.stage(self, :compact, []) do |*arguments, &out|
      each(*arguments) { |packed| out.call(packed) unless Primitive.is_nil(packed) }
    end
  end

  def uniq
    Balas::Enumerators.stage(self, :uniq, []) do |*arguments, &out|
      seen = {}
      each(*arguments) do |packed|
        out.call(packed) if Primitive.hash_add_key(seen, defined?(yield) ? yield(packed) : packed, true)
      end
    end
  end

  def zip(*others)
    return super if defined?(yield)

    sources = Balas::Enumeration.zip_sources(others)
    Balas::Enumerators.stage(self, :zip, others, Balas::Enumerators.same_size(self)) do |*arguments, &out|
      zipper = Balas::Enumeration.zipper(sources)
      each(*arguments) { |packed| out.call(zipper.call(packed)) }
    end
  end

  def take(count)
    limit = Primitive.collection_count(count, "attempt to take negative size")
    measure = proc { (all = size) && (all < limit ? all : limit) }
    Balas::Enumerators.stage(self, :take, [count], measure) do |*arguments, &out|
      next if (left = limit) == 0

      each(*arguments) do |packed|
        out.call(packed)
        break if (left -= 1) == 0
      end
    end
  end

  def take_while(&block)
    Balas::Enumerators.require_block(block, :take_while)
    Balas::Enumerators.stage(self, :take_while, []) do |*arguments, &out|
      each(*arguments) do |packed, count|
        break unless count == 1 ? yield(packed) : yield(*packed)

        out.call(packed)
      end
    end
  end

  def drop(count)
    limit = Primitive.collection_count(count, "attempt to drop negative size")
    measure = proc { (all = size) && (all < limit ? 0 : all - limit) }
    Balas::Enumerators.stage(self, :drop, [count], measure) do |*arguments, &out|
      left = limit
      each(*arguments) { |packed| left > 0 ? left -= 1 : out.call(packed) }
    end
  end

  def drop_while(&block)
    Balas::Enumerators.require_block(block, :drop_while)
    Balas::Enumerators.stage(self, :drop_while, []) do |*arguments, &out|
      is_dropping = true
      each(*arguments) do |packed, count|
        out.call(packed) unless is_dropping &&= count == 1 ? yield(packed) : yield(*packed)
      end
    end
  end

  def with_index(offset = 0)
    Balas::Enumerators.stage(self, :with_index, [offset], Balas::Enumerators.same_size(self)) do |*arguments, &out|
      index = (Primitive.is_nil(offset) ? 0 : Primitive.collection_integer(offset)) - 1
      each(*arguments) do |packed|
        index += 1
        yield packed, index if defined?(yield)
        out.call(defined?(yield) ? packed : [packed, index])
      end
    end
  end

  def chunk(*) = super.lazy

  def chunk_while(*) = super.lazy

  def slice_after(*) = super.lazy

  def slice_before(*) = super.lazy

  def slice_when(*) = super.lazy
end
