# Enumerators over several sources: one after another, and in every combination.
module Balas::Enumerators
  def self.chain(sources)
    chain = Enumerator::Chain.new(*sources)
    Balas::Arrays.each(sources) { |source| return chain.lazy if Primitive.is_a(source, Enumerator::Lazy) }
    chain
  end

  def self.copy_sources(copy, source, what)
    return copy if Primitive.identical(copy, source)

    Primitive.check_copy(copy, source)
    checked_sources(state(source, :sources), what)
    Primitive.enumerator_copy_state(copy, source)
    copy
  end

  def self.checked_sources(sources, what) = sources || raise(ArgumentError, "uninitialized #{what}")

  def self.each_product(sources, row, depth, &)
    return yield Primitive.array_copy(row) if depth == Primitive.array_length(sources)

    Primitive.array_at(sources, depth).each_entry do |item|
      Primitive.array_store(row, depth, item)
      each_product(sources, row, depth + 1) { |full| yield full }
    end
  end
end

module Enumerable
  def chain(*others) = Balas::Enumerators.chain([self, *others])
end

class Enumerator
  class Chain < Enumerator
    undef_method :next, :next_values, :peek, :peek_values, :feed

    def initialize(*sources)
      @sources = sources
      @reached = -1
      self
    end

    def initialize_copy(source) = Balas::Enumerators.copy_sources(self, source, :chain)

    def each(*arguments, &block)
      return Primitive.enumerator_with(self, :each, arguments, nil, nil) unless block

      index = -1
      Balas::Arrays.each(Balas::Enumerators.checked_sources(@sources, :chain)) do |source|
        @reached = index += 1
        source.each(*arguments, &block)
      end
      self
    end

    def size
      total = 0
      Balas::Arrays.each(Balas::Enumerators.checked_sources(@sources, :chain)) do |source|
        size = Primitive.enumerable_size(source)
        return size unless Primitive.is_a(size, Integer)

        total += size
      end
      total
    end

    def rewind
      Balas::Enumerators.checked_sources(@sources, :chain)
      while @reached >= 0
        Primitive.enumerator_rewind(Primitive.array_at(@sources, @reached))
        @reached -= 1
      end
      @fiber = @lookahead = @fed = @result = nil
      self
    end

    def inspect = Balas::Enumerators.describe(self, @sources) { @sources.inspect }
  end

  class Product < Enumerator
    undef_method :next, :next_values, :peek, :peek_values, :feed

    def initialize(*sources, **keywords)
      Primitive.refuse_keywords(keywords)
      @sources = sources
      self
    end

    def initialize_copy(source) = Balas::Enumerators.copy_sources(self, source, :product)

    def each(&)
      return self unless defined?(yield)

      Balas::Enumerators.each_product(Balas::Enumerators.checked_sources(@sources, :product), [], 0, &)
      self
    end

    def size
      sizes = Balas::Enumerators.checked_sources(@sources, :product).map do |source|
        size = Primitive.enumerable_size(source)
        Primitive.identical(size, 0) ? (return 0) : size
      end
      sizes.inject(1) do |total, size|
        return size if Primitive.is_float(size) && size.infinite?
        return nil unless Primitive.is_a(size, Integer)

        total * size
      end
    end

    def rewind
      Balas::Enumerators.checked_sources(@sources, :product).each { |source| Primitive.enumerator_rewind(source) }
      @fiber = @lookahead = @fed = @result = nil
      self
    end

    def inspect = Balas::Enumerators.describe(self, @sources) { @sources.inspect }
  end

  def self.product(*sources, **keywords, &)
    Primitive.refuse_keywords(keywords)
    product = Product.new(*sources)
    return product unless defined?(yield)

    product.each(&)
    nil
  end
end
