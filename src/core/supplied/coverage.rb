# The native half of `coverage`.
module Coverage
  @state = :idle

  class << self
    def supported?(mode)
      raise TypeError, "wrong argument type #{mode.class} (expected Symbol)" unless Primitive.is_a(mode, Symbol)

      %i[lines oneshot_lines branches methods eval].include?(mode)
    end

    def setup(options = Primitive.undefined)
      raise "coverage measurement is already setup" unless @state == :idle

      @modes = Primitive.is_undefined(options) ? nil : modes_of(options)
      @reported = {}
      modes = @modes || [:lines]
      Primitive.coverage_begin(modes.intersect?(%i[lines oneshot_lines]), modes.include?(:branches),
                               modes.include?(:methods), modes.include?(:eval))
      @state = :suspended
      nil
    end

    def resume
      raise "coverage measurement is not set up yet" if @state == :idle
      raise "coverage measurement is already running" if @state == :running

      Primitive.coverage_run(true)
      @state = :running
      nil
    end

    def suspend
      raise "coverage measurement is not running" unless @state == :running

      Primitive.coverage_run(false)
      @state = :suspended
      nil
    end

    def start(...)
      setup(...)
      resume
    end

    def state = @state
    def running? = @state == :running

    def peek_result
      raise "coverage measurement is not enabled" if @state == :idle

      Primitive.coverage_counts.group_by(&:first).to_h { |path, sources| [path, summary(path, sources)] }.freeze
    end

    def result(options = { stop: true, clear: true })
      result = peek_result
      stop, clear = to_hash(options).values_at(:stop, :clear)
      warn "stop implies clear", uplevel: 0 if stop && !clear
      if stop
        Primitive.coverage_end
        @state = :idle
      elsif clear
        Primitive.coverage_clear
        if @modes&.include?(:oneshot_lines)
          result.each { |path, counts| (@reported[path] ||= []).concat(counts[:oneshot_lines]) }
        end
      end
      result
    end

    private

    def to_hash(value)
      Hash.try_convert(value) or
        raise TypeError, "no implicit conversion of #{Primitive.is_nil(value) ? "nil" : value.class} into Hash"
    end

    def modes_of(options)
      return %i[lines branches methods eval] if options == :all

      options = to_hash(options)
      modes = %i[lines oneshot_lines branches methods eval].select { |mode| options[mode] }
      raise "cannot enable lines and oneshot_lines simultaneously" if options[:lines] && options[:oneshot_lines]

      modes
    end

    # Several strings may be evaluated under one path; their counts add up.
    def summary(path, sources)
      lines = Array.new(sources.map { |source| source[1] }.max)
      sources.flat_map { |source| source[2] }.each do |line, count|
        lines[line - 1] = (lines[line - 1] || 0) + count if line > 0
      end
      return lines unless @modes

      counts = {}
      counts[:lines] = lines if @modes.include?(:lines)
      if @modes.include?(:oneshot_lines)
        counts[:oneshot_lines] =
          (1..lines.size).select { |line| lines[line - 1]&.positive? } - @reported.fetch(path, [])
      end
      counts[:branches] = branches(sources.flat_map { |source| source[3] }) if @modes.include?(:branches)
      counts[:methods] = sources.flat_map { |source| source[4] }.reverse.to_h if @modes.include?(:methods)
      counts
    end

    def branches(counts)
      id = -1
      numbered = ->((kind, *span)) { [kind, id += 1, *span] }
      counts.group_by(&:first).to_h do |fork, ways|
        ways = ways.reverse if fork.first == :unless
        totals = ways.each_with_object(Hash.new(0)) { |(_, way, count), sums| sums[way] += count }
        [numbered.call(fork), totals.transform_keys { |way| numbered.call(way) }]
      end
    end
  end
end
