# Enumerator::Lazy. Its `@stage` is the last of its pipeline, or nil if it reads its receiver as any Enumerator does.
module Enumerable
  def lazy
    Primitive.enumerator_make_lazy(Primitive.enumerable_enumerator_with(self, :each, []), [self, nil, []], nil)
  end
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
    Balas::Pipelines.require_block(block, :new)
    super(size) { |yielder, *arguments| source.each(*arguments) { |*values| block.call(yielder, *values) } }
    @shown = [source, :each, []]
    @stage = nil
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

  def map(&block) = Balas::Pipelines.append_block(self, @stage, :map, block)
  alias collect map

  def flat_map(&block) = Balas::Pipelines.append_block(self, @stage, :flat_map, block)
  alias collect_concat flat_map

  def select(&block) = Balas::Pipelines.append_block(self, @stage, :select, block)
  alias filter select
  alias find_all select

  def reject(&block) = Balas::Pipelines.append_block(self, @stage, :reject, block)

  def filter_map(&block) = Balas::Pipelines.append_block(self, @stage, :filter_map, block)

  def take_while(&block) = Balas::Pipelines.append_block(self, @stage, :take_while, block)

  def drop_while(&block) = Balas::Pipelines.append_block(self, @stage, :drop_while, block)

  def grep(pattern, &block)
    Balas::Pipelines.append(self, @stage, :grep, block, Balas::Enumeration.scoped(pattern), [pattern])
  end

  def grep_v(pattern, &block)
    Balas::Pipelines.append(self, @stage, :grep_v, block, Balas::Enumeration.scoped(pattern), [pattern])
  end

  def compact = Balas::Pipelines.append(self, @stage, :compact, nil)

  def uniq(&block) = Balas::Pipelines.append(self, @stage, :uniq, block)

  def with_index(offset = 0, &block) = Balas::Pipelines.append(self, @stage, :with_index, block, offset, [offset])

  def zip(*others)
    return super if defined?(yield)

    Balas::Pipelines.append(self, @stage, :zip, nil, Balas::Enumeration.zip_sources(others), others)
  end

  def take(count)
    limit = Primitive.collection_count(count, "attempt to take negative size")
    Balas::Pipelines.append(self, @stage, :take, nil, limit, [count])
  end

  def drop(count)
    limit = Primitive.collection_count(count, "attempt to drop negative size")
    Balas::Pipelines.append(self, @stage, :drop, nil, limit, [count])
  end

  def chunk(*) = super.lazy

  def chunk_while(*) = super.lazy

  def slice_after(*) = super.lazy

  def slice_before(*) = super.lazy

  def slice_when(*) = super.lazy
end
