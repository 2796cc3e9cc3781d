# Enumerable: cutting the elements into groups.
module Balas::Enumeration
  def self.check_slicer(pattern, block, complaint)
    raise ArgumentError, complaint if block && !Primitive.is_undefined(pattern)
    raise ArgumentError, "wrong number of arguments (given 0, expected 1)" if !block && Primitive.is_undefined(pattern)
  end

  # An Enumerator of runs, with a cut wherever the block is truthy. It gets the element before, the element itself, and
  # whether there was one before.
  def self.slices(source)
    Enumerator.new do |out|
      run = previous = nil
      source.__send__(:each) do |packed|
        if yield previous, packed, run
          out << run
          run = nil
        end
        Primitive.array_push(run ||= [], previous = packed)
        nil
      end
      out << run if run
      nil
    end
  end
end

module Enumerable
  def partition(&block)
    return Primitive.enumerable_enumerator(self, :partition) unless block
    return Primitive.rerun { |item| yield(*item) } if Primitive.lambda_takes_several(self, block)

    passed = []
    failed = []
    if Primitive.is_array(self) && Primitive.has_builtin(self, :each)
      index = -1
      while (index += 1) < Primitive.array_length(self)
        item = Primitive.array_at(self, index)
        Primitive.array_push(yield(item) ? passed : failed, item)
      end
    else
      each do |packed|
        Primitive.array_push(yield(packed) ? passed : failed, packed)
        nil
      end
    end
    [passed, failed]
  end

  def group_by(&block)
    return Primitive.enumerable_enumerator(self, :group_by) unless block
    return Primitive.rerun { |item| yield(*item) } if Primitive.lambda_takes_several(self, block)

    groups = {}
    if Primitive.is_array(self) && Primitive.has_builtin(self, :each)
      index = -1
      while (index += 1) < Primitive.array_length(self)
        item = Primitive.array_at(self, index)
        Primitive.group_add(groups, yield(item), item)
      end
    else
      each { |packed| Primitive.group_add(groups, yield(packed), packed) }
    end
    groups
  end

  def tally(counts = {})
    counts = Primitive.check_frozen(Primitive.hash_convert(counts))
    if Primitive.is_array(self) && Primitive.has_builtin(self, :each)
      index = -1
      Primitive.tally_add(counts, Primitive.array_at(self, index)) while (index += 1) < Primitive.array_length(self)
    else
      each { |packed| Primitive.tally_add(counts, packed) }
    end
    counts
  end

  def each_slice(width)
    width = Primitive.collection_long(width)
    raise ArgumentError, "invalid slice size" if width <= 0
    unless defined?(yield)
      return Primitive.enumerator(self, :each_slice, width) {
        size = Primitive.enumerable_size(self)
        Primitive.is_nil(size) || (Primitive.is_float(size) && size.infinite?) ? size : (size + (width - 1)).div(width)
      }
    end

    if Primitive.is_array(self) && Primitive.has_builtin(self, :each)
      index = 0
      while index < Primitive.array_length(self)
        is_last = width > Primitive.array_length(self) - index
        yield Primitive.array_part(self, index, width)
        break if is_last

        index += width
      end
      return self
    end
    slice = []
    each do |packed|
      next if Primitive.array_length(Primitive.array_push(slice, packed)) < width

      full = slice
      slice = []
      yield full
    end
    yield slice if Primitive.array_length(slice) > 0
    self
  end

  def each_cons(width)
    width = Primitive.collection_long(width)
    raise ArgumentError, "invalid size" if width <= 0
    unless defined?(yield)
      return Primitive.enumerator(self, :each_cons, width) {
        size = Primitive.enumerable_size(self)
        size && ((size += 1 - width) < 0 ? 0 : size)
      }
    end

    window = []
    if Primitive.is_array(self) && Primitive.has_builtin(self, :each)
      index = -1
      while (index += 1) < Primitive.array_length(self)
        full = Primitive.window_slide(window, width, Primitive.array_at(self, index))
        yield full if full
      end
    else
      each do |packed|
        run = Primitive.window_slide(window, width, packed)
        yield run if run
      end
    end
    self
  end

  def chunk
    return Primitive.enumerable_enumerator(self, :chunk) unless defined?(yield)

    Enumerator.new do |out|
      run = run_key = nil
      each do |packed|
        key = yield packed
        is_dropped = Primitive.is_nil(key) || :_separator == key
        is_alone = :_alone == key
        if !is_dropped && !is_alone && Primitive.is_a(key, Symbol) && key.start_with?("_")
          raise "symbols beginning with an underscore are reserved"
        end

        if run && (is_dropped || is_alone || !Primitive.is_same_or_equal(run_key, key))
          out << [run_key, run]
          run = nil
        end
        run_key = key unless run
        Primitive.array_push(run ||= [], packed) unless is_dropped
        nil
      end
      out << [run_key, run] if run
      nil
    end
  end

  def slice_before(pattern = Primitive.undefined, &test)
    Balas::Enumeration.check_slicer(pattern, test, "wrong number of arguments (given 1, expected 0)")
    Balas::Enumeration.slices(self) { |_, item, has_run| (test ? test.call(item) : pattern === item) && has_run }
  end

  def slice_after(pattern = Primitive.undefined, &test)
    Balas::Enumeration.check_slicer(pattern, test, "both pattern and block are given")
    Enumerator.new do |out|
      run = nil
      each do |packed|
        Primitive.array_push(run ||= [], packed)
        next unless test ? test.call(packed) : pattern === packed

        out << run
        run = nil
      end
      out << run if run
      nil
    end
  end

  def slice_when
    raise ArgumentError, "tried to create Proc object without a block" unless defined?(yield)

    Balas::Enumeration.slices(self) { |previous, item, has_run| has_run && yield(previous, item) }
  end

  def chunk_while
    raise ArgumentError, "tried to create Proc object without a block" unless defined?(yield)

    Balas::Enumeration.slices(self) { |previous, item, has_run| has_run && !yield(previous, item) }
  end
end
