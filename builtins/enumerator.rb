# Enumerator. It stands for `@receiver.@name(*@arguments, **@keywords)`; see src/core/enumerator for `@size`.
module Balas::Enumerators
  def self.state(enumerator, name) = Primitive.enumerator_state(enumerator, name)

  # `#<Class: what>`, where the block gives `what`.
  def self.describe(enumerator, is_initialized)
    what = is_initialized ? Primitive.enumerator_guard_inspect(enumerator) { yield } || "..." : "uninitialized"
    "#<#{Primitive.collection_class(enumerator)}: #{what}>"
  end

  # `(1, a: 2)`, or nothing without arguments.
  def self.describe_arguments(arguments, keywords = nil)
    parts = arguments.map { |argument| argument.inspect }
    last = Primitive.array_at(arguments, -1)
    if !keywords && Primitive.is_a(last, Hash) && !last.empty? && last.all? { |key, _| Primitive.is_a(key, Symbol) }
      parts.pop
      keywords = last
    end
    parts << keywords.inspect[1...-1] if keywords
    parts.empty? ? "" : "(#{parts.join(", ")})"
  end

  def self.unpack(values) = Primitive.array_length(values) > 1 ? values : Primitive.array_at(values, 0)

  def self.checked_size(size)
    return size if Primitive.is_nil(size) || Primitive.collection_responds(size, :call)
    return size if Primitive.is_float(size) && size == Float::INFINITY

    Primitive.collection_integer(size)
  end
end

class Enumerator
  class Yielder
    def initialize(&block)
      raise LocalJumpError, "no block given" unless block

      @block = block
      self
    end

    ruby2_keywords def yield(*values) = (@block or raise ArgumentError, "uninitialized yielder").call(*values)

    def <<(value)
      (@block or raise ArgumentError, "uninitialized yielder").call(value)
      self
    end

    def to_proc = method(:yield).to_proc
  end

  class Generator
    include Enumerable

    def initialize(body = nil, &block)
      raise LocalJumpError, "no block given" unless body || block
      if body && !Primitive.is_a(body, Proc)
        raise TypeError, "wrong argument type #{Primitive.collection_class(body)} (expected Proc)"
      end

      @body = body || block
      self
    end

    def each(*arguments, **keywords, &block)
      raise ArgumentError, "uninitialized generator" unless @body

      @body.call(Yielder.new(&block || proc { yield }), *arguments, **keywords)
    end
  end

  class Producer
    def each
      value = Primitive.is_nil(@initial) ? @body.call(nil) : Primitive.array_at(@initial, 0)
      begin
        while true
          yield value
          value = @body.call(value)
        end
      rescue StopIteration => e
        e.result
      end
    end
  end

  def self.produce(initial = Primitive.undefined, size: Float::INFINITY, &body)
    raise ArgumentError, "no block given" unless body

    producer = Producer.allocate
    Primitive.enumerator_set_state(producer, :initial, Primitive.is_undefined(initial) ? nil : [initial])
    Primitive.enumerator_set_state(producer, :body, body)
    Primitive.enumerator_with(producer, :each, [], nil, Balas::Enumerators.checked_size(size))
  end

  def initialize(size = nil, &body)
    raise ArgumentError, "no block given" unless body

    @size = Balas::Enumerators.checked_size(size)
    @receiver = Generator.new(&body)
    @name = :each
    @arguments = []
    @keywords = @fiber = @lookahead = @fed = @result = nil
    self
  end

  def initialize_copy(source)
    return self if Primitive.identical(self, source)

    Primitive.check_copy(self, source)
    raise ArgumentError, "uninitialized enumerator" unless Balas::Enumerators.state(source, :name)
    raise TypeError, "can't copy execution context" if Balas::Enumerators.state(source, :fiber)

    Primitive.enumerator_copy_state(self, source)
    @lookahead = @fed = @result = nil
    self
  end

  def each(*extra, &block)
    raise ArgumentError, "uninitialized enumerator" unless @name

    if Primitive.array_length(extra) > 0
      extended = dup
      Primitive.enumerator_set_state(extended, :arguments, [*@arguments, *([@keywords] if @keywords), *extra])
      Primitive.enumerator_set_state(extended, :keywords, nil)
      Primitive.enumerator_set_state(extended, :size, nil)
      return block ? Primitive.enumerator_run(extended, block) : extended
    end
    return self unless block

    # A call that is written out can be inlined, and these are the ones that hot loops go through.
    if Primitive.array_length(@arguments) == 0 && !@keywords
      return @receiver.__send__(:times, &block) if :times == @name && Primitive.is_fixnum(@receiver)

      if Primitive.is_array(@receiver)
        case @name
        when :each then return @receiver.__send__(:each, &block)
        when :map then return @receiver.__send__(:map, &block)
        when :each_with_index then return @receiver.__send__(:each_with_index, &block)
        end
      elsif Primitive.is_hash(@receiver)
        case @name
        when :each then return @receiver.__send__(:each, &block)
        when :each_key then return @receiver.__send__(:each_key, &block)
        when :each_value then return @receiver.__send__(:each_value, &block)
        end
      end
    end
    Primitive.enumerator_run(self, block)
  end

  def with_index(offset = Primitive.undefined)
    return Primitive.enumerator(self, :with_index, offset) { size } unless defined?(yield)

    index = Primitive.is_undefined(offset) || Primitive.is_nil(offset) ? -1 : Primitive.collection_integer(offset) - 1
    each { |packed| yield packed, index += 1 }
  end

  def each_with_index
    return Primitive.enumerable_enumerator(self, :each_with_index) unless defined?(yield)

    index = -1
    each { |packed| yield packed, index += 1 }
  end

  def with_object(memo)
    return Primitive.enumerable_enumerator(self, :with_object, memo) unless defined?(yield)

    each { |packed| yield packed, memo }
    memo
  end
  alias each_with_object with_object

  def size
    raise ArgumentError, "uninitialized enumerator" unless @name
    return Primitive.enumerator_measure(@size, @receiver) if Primitive.is_a(@size, Symbol)

    @size.respond_to?(:call) ? @size.call(*@arguments, **@keywords) : @size
  end

  def next_values
    Primitive.check_frozen(self)
    unless @lookahead || @result
      # An exception ends the fiber, and the next call starts over.
      @fiber = nil unless @fiber&.alive?
      @fiber ||= Fiber.new do
        result = each do |*values|
          @lookahead = values
          Fiber.yield
          fed = @fed
          @fed = nil
          Primitive.array_at(fed, 0) if fed
        end
        @result = [result]
        @fiber = @fed = nil
      end
      @fiber.resume
    end
    values = @lookahead or Primitive.enumerator_raise_end(@result && Primitive.array_at(@result, 0))
    @lookahead = nil
    values
  end

  def next = Balas::Enumerators.unpack(next_values)

  def peek_values = Primitive.array_copy(@lookahead = next_values)

  def peek = Balas::Enumerators.unpack(peek_values)

  def feed(value)
    Primitive.check_frozen(self)
    raise TypeError, "feed value already set" if @fed

    @fed = [value]
    nil
  end

  def rewind
    Primitive.check_frozen(self)
    Primitive.enumerator_rewind(@receiver)
    @fiber = @lookahead = @fed = @result = nil
    self
  end

  def inspect
    Balas::Enumerators.describe(self, @name) do
      receiver, name, arguments = @shown || [@receiver, @name, @arguments]
      "#{receiver.inspect}#{":#{name}#{Balas::Enumerators.describe_arguments(arguments, @keywords)}" if name}"
    end
  end

  def +(other) = Balas::Enumerators.chain([self, other])
end
