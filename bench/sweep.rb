# Times a list of one-line operations at several sizes, as `cargo xtask bench` reads it.
#
#   ruby bench/sweep/core.rb [PATTERN [SIZES]]     SIZES: some of small,large,growth
module Sweep
  COMPARED = { "small" => 8, "large" => 1000 }.freeze
  # Large enough that an operation's fixed cost hides little of a cost that grows.
  GROWTH = [2000, 32_000].freeze
  SAMPLE_SECONDS = 0.001
  # The labels whose growth is in doubt, a line each. They are timed again on their own, and for longer.
  DOUBTED = ENV["BENCH_DOUBTED"]&.lines(chomp: true)
  SAMPLES = DOUBTED ? 100 : 3
  # YJIT compiles a method at its 30th call.
  WARM_UP_CALLS = 35

  # One operation, as a method that repeats it over the variables of the set-up.
  class Operation
    attr_reader :label

    def initialize(source, names)
      @label = source.delete(" ")
      @name = :"operation_#{object_id}"
      # The result goes to a global, so that no compiler can drop the work.
      Object.class_eval("def #{@name}(count, #{names.join(", ")}) = (($result = (#{source})) while (count -= 1) >= 0)")
    end

    def checksum(values)
      seconds(1, values)
      (Enumerable === $result ? $result.to_a : $result).inspect.b.sum
    end

    def repeat(values, duration)
      deadline = now + duration
      seconds(1, values) while now < deadline
    end

    # The best time of one turn. A slow operation gets fewer calls to warm up, since its time is not in this method.
    def best(values)
      count = 1
      deadline = now + SAMPLE_SECONDS * 5
      WARM_UP_CALLS.times do
        count *= 2 if seconds(count, values) < SAMPLE_SECONDS / 16
        break if now > deadline
      end
      count *= 2 while (best = seconds(count, values)) < SAMPLE_SECONDS / 2
      deadline = now + SAMPLE_SECONDS * SAMPLES * 3
      SAMPLES.times do
        best = [best, seconds(count, values)].min
        break if now > deadline
      end
      best / count
    end

    private

    def now = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)

    def seconds(count, values)
      start = now
      send(@name, count, *values)
      now - start
    end
  end

  # `setup` is code that makes local variables from `n`. In `list`, two spaces or a line end separate operations.
  # `warm_up` is how many seconds each gets before its first timing, for operations that run much Ruby code.
  def self.run(setup, list, warm_up: 0)
    sources = list.lines(chomp: true).flat_map { |line| line.split(/ {2,}/) }.grep(Regexp.new(ARGV.fetch(0, "")))
    sources.select! { |source| DOUBTED.include?(source.delete(" ")) } if DOUBTED
    sizes = DOUBTED ? ["growth"] : ARGV.fetch(1, "small,large,growth").split(",")
    COMPARED.slice(*sizes).each do |size, n|
      each_operation(setup, sources, n) do |operation, values|
        puts "#{operation.label} #{size} #{operation.checksum(values)}"
        operation.repeat(values, warm_up) if size == "small"
        $stderr.puts "time #{operation.label}/#{size} #{operation.best(values)}"
      end
    end
    return unless sizes.include?("growth")

    # Both sizes run the same method. A fresh one would be called too rarely at the larger size to be compiled.
    methods = {}
    GROWTH.each do |n|
      each_operation(setup, sources, n, methods) do |operation, values|
        $stderr.puts "scale #{operation.label} #{n} #{operation.best(values)}"
      end
    end
  end

  def self.each_operation(setup, sources, n, methods = {})
    scope = TOPLEVEL_BINDING.dup
    scope.local_variable_set(:n, n)
    scope.eval(setup)
    names = scope.local_variables
    values = names.map { |name| scope.local_variable_get(name) }
    sources.each { |source| yield (methods[source] ||= Operation.new(source, names)), values }
  end
end
