# What runs an Enumerator::Lazy. Each lazy method adds a stage: `[source, previous stage, kind, block, operand]`, where
# `source` is the enumerator that the first stage reads. One loop takes a value through all the stages, so their number
# is not limited by the stack.
module Balas::Pipelines
  # The Lazy that adds a stage to `lazy`, whose own last stage is `previous`. `arguments` are for `inspect`.
  def self.append(lazy, previous, kind, block, operand = nil, arguments = [])
    stage = [previous ? Primitive.array_at(previous, 0) : lazy, previous, kind, block, operand]
    body = ->(*given, &out) { run(stage, given, out) }
    enumerator = Primitive.enumerator_with(body, :call, [], nil, ->(*) { size(stage) })
    Primitive.enumerator_make_lazy(enumerator, [lazy, kind, arguments], stage)
  end

  def self.append_block(lazy, previous, kind, block) = append(lazy, previous, kind, require_block(block, kind))

  def self.require_block(block, name) = block || raise(ArgumentError, "tried to call lazy #{name} without a block")

  # Yields the kind, block and operand of each stage, from the first to `last`.
  def self.each_stage(last)
    stages = [last]
    Primitive.array_push(stages, last) while (last = Primitive.array_at(last, 1))
    index = Primitive.array_length(stages)
    while (index -= 1) >= 0
      stage = Primitive.array_at(stages, index)
      yield Primitive.array_at(stage, 2), Primitive.array_at(stage, 3), Primitive.array_at(stage, 4)
    end
  end

  def self.size(last)
    size = Primitive.enumerable_size(Primitive.array_at(last, 0)) or return
    each_stage(last) do |kind, _, count|
      case kind
      when :take then size = count unless size < count
      when :drop then size = size < count ? 0 : size - count
      when :map, :zip, :with_index then next
      else return
      end
    end
    size
  end

  # A run has three `steps` for each stage: its kind, its block and its state.
  def self.run(last, arguments, out)
    steps = []
    each_stage(last) do |kind, block, operand|
      return if :take == kind && operand == 0

      Primitive.array_push(steps, kind)
      Primitive.array_push(steps, block)
      Primitive.array_push(steps, first_state(kind, operand))
    end
    Primitive.array_at(last, 0).each(*arguments) { |packed, count| break if feed(steps, 0, packed, count > 1, out) }
    nil
  end

  def self.first_state(kind, operand)
    case kind
    when :uniq then {}
    when :zip then Balas::Enumeration.zipper(operand)
    when :with_index then Primitive.is_nil(operand) ? 0 : Primitive.collection_integer(operand)
    when :drop_while then true
    else operand
    end
  end

  # Takes `value` through the steps from `at` on, hands what is left to `out`, and says whether the run is over.
  # A value that `is_several` is an Array of values that were yielded together, which some blocks get one by one.
  def self.feed(steps, at, value, is_several, out)
    is_over = false
    while at < Primitive.array_length(steps)
      block = Primitive.array_at(steps, at + 1)
      state = Primitive.array_at(steps, at + 2)
      case Primitive.array_at(steps, at)
      when :map
        value = is_several ? block.call(*value) : block.call(value)
        is_several = false
      when :select then return is_over unless block.call(value)
      when :reject then return is_over if block.call(value)
      when :take then is_over = true if Primitive.array_store(steps, at + 2, state - 1) == 0
      when :take_while then return true unless is_several ? block.call(*value) : block.call(value)
      when :filter_map
        value = is_several ? block.call(*value) : block.call(value)
        return is_over unless value

        is_several = false
      when :flat_map
        value = is_several ? block.call(*value) : block.call(value)
        return feed_each(steps, at + 3, value, out) || is_over if lazy?(value)

        if (items = Primitive.array_try_convert(value))
          # The last element goes on in this frame.
          index = -1
          while (index += 1) < Primitive.array_length(items) - 1
            return true if feed(steps, at + 3, Primitive.array_at(items, index), false, out)
          end
          return is_over if index >= Primitive.array_length(items)

          value = Primitive.array_at(items, index)
        end
        is_several = false
      when :with_index
        Primitive.array_store(steps, at + 2, state + 1)
        block ? block.call(value, state) : value = [value, state]
        is_several = !block
      when :zip then value = state.call(value)
      when :drop
        if state > 0
          Primitive.array_store(steps, at + 2, state - 1)
          return is_over
        end
      when :drop_while
        return is_over if state && (is_several ? block.call(*value) : block.call(value))

        Primitive.array_store(steps, at + 2, false)
      when :uniq then return is_over unless Primitive.hash_add_key(state, block ? block.call(value) : value, true)
      when :compact then return is_over if Primitive.is_nil(value)
      when :grep, :grep_v
        is_wanted = :grep == Primitive.array_at(steps, at)
        return is_over unless state === value ? is_wanted : !is_wanted

        value = block.call(value) if block
        is_several &&= !block
      end
      at += 3
    end
    out.call(value)
    is_over
  end

  def self.feed_each(steps, at, source, out)
    source.each { |packed, count| return true if feed(steps, at, packed, count > 1, out) }
    false
  end

  def self.lazy?(value)
    !Primitive.is_array(value) && Primitive.collection_responds(value, :force) &&
      Primitive.collection_responds(value, :each)
  end
end
