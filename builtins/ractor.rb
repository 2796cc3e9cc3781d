# A Ractor is a thread with a mailbox. It runs under the one global lock.
class Ractor
  class ClosedError < StopIteration; end

  class RemoteError < Error
    attr_reader :ractor

    def initialize(message = nil, ractor = nil)
      super(message)
      @ractor = ractor
    end
  end

  class Port
    def initialize = __prepare(Ractor.current)

    def send(message, move: false)
      raise ClosedError, "The port was already closed" if closed?

      @messages << (move ? Primitive.moved_copy(message) : Primitive.unshared_copy(message))
      @owner.__send__(:__announce)
      self
    end
    alias << send

    def receive = Ractor.select(self)[1]
    def closed? = @messages.closed?
    def inspect = "#<Ractor::Port to:##{@owner.__send__(:__number)}>"

    def close
      raise Error, "closing port by other ractors is not allowed" unless @owner == Ractor.current

      __shut
    end

    private

    def __prepare(owner)
      @owner = owner
      @messages = Thread::Queue.new
      Primitive.declare_shareable(self)
    end

    def __shut
      @messages.close
      @owner.__send__(:__announce)
      self
    end

    # The next message in an Array, or nil.
    def __poll
      raise Error, "only allowed from the creator Ractor of this port" unless @owner == Ractor.current
      return [@messages.pop] unless @messages.empty?
      raise ClosedError, "The port was already closed" if closed?
    end
  end

  class << self
    def new(*arguments, name: nil, &body)
      raise ArgumentError, "must be called with a block" unless body

      Primitive.isolate_body(body)
      unless @is_announced
        @is_announced = true
        warn "Ractor API is experimental and may change in future versions of Ruby.", uplevel: 0, category: :experimental
      end
      main
      allocate.__send__(:__start, name && -String.new(name), Primitive.unshared_copy(arguments), body)
    end

    def main = Ractor.__send__(:__main_ractor)
    def current = Primitive.current_ractor || main
    def main? = Primitive.is_nil(Primitive.current_ractor)
    def count = 1 + Ractor.__send__(:__running).count { it.__send__(:__has_thread?) }
    def receive = current.default_port.receive
    alias recv receive

    def [](key) = current[key]

    def []=(key, value)
      current[key] = value
    end

    def store_if_absent(key, &) = current.__send__(:__store_if_absent, key, &)
    def shareable?(object) = Primitive.is_shareable(object)
    def make_shareable(object, copy: false) = Primitive.make_shareable(copy ? Primitive.unshared_copy(object) : object)
    def shareable_proc(**options, &body) = Primitive.shareable_proc(body, options[:self], false)
    def shareable_lambda(**options, &body) = Primitive.shareable_proc(body, options[:self], true)

    def select(*sources)
      raise ArgumentError, "specify at least one Ractor::Port or Ractor" if sources.empty?
      raise ArgumentError, "should be Ractor::Port or Ractor" unless sources.all? { Port === it || Ractor === it }

      current.__send__(:__wait_for, sources)
    end

    private

    def __main_ractor = @main ||= allocate.__send__(:__prepare, nil)
    def __running = @running ||= []
    def __next_number = @count = (@count || 0) + 1
  end

  attr_reader :name, :default_port

  def send(...)
    @default_port.send(...)
    self
  end
  alias << send

  def join
    Ractor.current.__send__(:__wait_for, [self])
    self
  end

  def value = Ractor.current.__send__(:__wait_for, [self])[1]
  def close = @default_port.close

  def monitor(port)
    @lock.synchronize { @ending ? port << @ending : @monitors << port }
    !@ending
  end

  def unmonitor(port)
    @lock.synchronize { @monitors.delete(port) }
    self
  end

  def [](key)
    raise "Cannot get ractor local storage for non-current ractor" unless self == Ractor.current

    @locals[key.to_sym]
  end

  def []=(key, value)
    raise "Cannot set ractor local storage for non-current ractor" unless self == Ractor.current

    @locals[key.to_sym] = value
  end

  def inspect = "#<Ractor:##{[@number, @name, @place, @ending ? "terminated" : "running"].compact.join(" ")}>"
  alias to_s inspect

  # A Ractor is the `self` of its block, so these names must not hide a program's top-level methods.
  private

  def __number = @number

  def receive = @default_port.receive
  alias recv receive

  def __prepare(name)
    @name = name
    @number = Ractor.__send__(:__next_number)
    @locals = {}
    @monitors = []
    @waiters = []
    @lock = Thread::Mutex.new
    @locals_lock = Thread::Mutex.new
    @default_port = Port.allocate.__send__(:__prepare, self)
    Primitive.declare_shareable(self)
  end

  def __start(name, arguments, body)
    __prepare(name)
    Ractor.__send__(:__running) << self
    Balas::Loading.serve_ractors
    @place = body.source_location&.join(":")
    @thread = Primitive.start_ractor(self, -> { __run(arguments, body) })
    self
  end

  def __run(arguments, body)
    @value = Primitive.run_ractor_body(self, body, arguments)
  rescue Exception => error
    @error = error
    raise
  ensure
    __finish
  end

  # False in the child of a fork.
  def __has_thread? = @thread&.alive?

  def __finish
    Ractor.__send__(:__running).delete(self)
    @default_port.__send__(:__shut)
    @lock.synchronize do
      @ending = @error ? :aborted : :exited
      @monitors.each { |port| port << @ending unless port.closed? }
    end
    __announce
  end

  # Wakes whoever waits for one of this Ractor's ports, or for its end.
  def __announce = @waiters.dup.each { |bell| bell << true }
  def __listen(bell) = @waiters << bell
  def __ignore(bell) = @waiters.delete(bell)

  # The result in an Array, or nil while it runs.
  def __poll
    raise RemoteError.new("thrown by remote Ractor.", self), cause: @error if @ending == :aborted

    [@value] if @ending
  end

  def __wait_for(sources)
    bell = Thread::Queue.new
    announcers = [self, *sources.grep(Ractor)]
    announcers.each { |ractor| ractor.__send__(:__listen, bell) }
    begin
      sources.each do |source|
        found = source.__send__(:__poll)
        return [source, found[0]] if found
      end
    end while bell.pop
  ensure
    announcers&.each { |ractor| ractor.__send__(:__ignore, bell) }
  end

  def __store_if_absent(key)
    # A signal handler may not lock, but may read.
    @locals.fetch(key.to_sym) { |name| @locals_lock.synchronize { @locals.fetch(name) { @locals[name] = yield nil } } }
  end
end

module Balas
  module Loading
    # What RubyGems and others put around `require` uses objects of the main Ractor, so it runs with that one's rights.
    def self.serve_ractors
      return if @serves_ractors

      @serves_ractors = true
      # It makes an alias of `require`, which must be the core's.
      Primitive.load_gems
      Kernel.prepend(Module.new do
        private def require(feature) = Primitive.call_as_main_ractor(-> { super(feature) })
      end)
    end
  end
end
