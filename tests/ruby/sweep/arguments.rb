# Calls the core methods with odd receivers and arguments. Any result or exception will do; a crash or a hang is printed.
#
#   SCRATCH=folder balas arguments.rb [CALLS_PER_METHOD [SEED [PATTERN]]]
#
# test: gc-stress 2000
require_relative "fixtures/calls"
require_relative "fixtures/odd"
require_relative "fixtures/notations"

# A parser has no end of calls to try.
class Parser < Subject
  def calls(count) = count * 10
end

# Which methods are called.
module Subjects
  # What every receiver inherits, and the hooks that a program can reach with `send`.
  COMMON = %i[initialize initialize_copy marshal_load marshal_dump dup clone inspect to_s hash == eql? <=>].freeze
  # These would reach descriptors or files that the sweep did not make, or would wait.
  UNSAFE_ON_FILES = %i[initialize reopen ioctl fcntl flock chdir chown wait wait_priority].freeze
  FUNCTIONS = {
    Kernel => %i[Integer Float Rational Complex String Array Hash format rand],
    IO => %i[read binread readlines foreach copy_stream try_convert],
    File => %i[basename dirname extname split join fnmatch path absolute_path? expand_path size stat ftype],
    Dir => %i[glob children entries each_child empty? exist?]
  }.freeze
  MORE_CLASSES = [Math, Marshal, NameError, KeyError, SystemCallError, SystemExit, Odd::Pair, Odd::Point].freeze

  def self.all = instance_methods + functions + dumps + notations

  def self.instance_methods
    Odd::RECEIVERS.flat_map do |mod, receivers|
      names = mod.public_instance_methods(false) | COMMON.select { mod.method_defined?(it) || mod.private_method_defined?(it) }
      names -= UNSAFE_ON_FILES if mod <= IO || mod == Dir
      names.sort.map { Subject.new("#{mod}##{it}", it, mod.instance_method(it).arity, receivers) }
    end
  end

  def self.functions
    (Odd::RECEIVERS.keys | MORE_CLASSES | FUNCTIONS.keys).flat_map do |mod|
      names = FUNCTIONS.fetch(mod) { mod.singleton_methods(false) | [:new].select { mod.respond_to?(it) } }
      names.sort.map { Subject.new("#{mod}.#{it}", it, mod.method(it).arity, [mod.name]) }
    end
  end

  def self.notations = Notation::CALLS.keys.map { Parser.new("Notation #{it}", :call, 0, Notation.new(it)) }

  def self.dumps
    Odd::RECEIVERS.map do |mod, receivers|
      Subject.new("Marshal of #{mod}", :call, 0, receivers.map { "-> { Marshal.load(Marshal.dump((#{it}))) }" })
    end
  end
end

# Makes one subject's calls. It runs in a process of its own, and notes each call before making it.
class Caller
  Overdue = Class.new(Exception)
  MEMORY = 400 << 20

  def initialize(note)
    @note = note
    [$stdout, $stderr].each { it.reopen("output", "a") }
    Process.setrlimit(:AS, File.read("/proc/self/status")[/VmSize:\s*(\d+)/, 1].to_i * 1024 + MEMORY)
    Process.setrlimit(:FSIZE, 1 << 20)
    Process.setrlimit(:CORE, 0)
    trap(:XFSZ, "IGNORE")
    trap(:USR1) { raise Overdue if @is_calling }
  end

  def run(subject, count, random)
    subject.each_call(Odd, count, random) do |call, number|
      @note.pwrite("#{number} #{call}\n", 0)
      accepts?(call)
    end
  end

  private

  def accepts?(call)
    @is_calling = true
    call.perform.each { use(it) }
    @is_calling = false
    true
  rescue Exception
    @is_calling = false
  end

  # A damaged object may show it only when it is read.
  def use(value)
    case value
    when Enumerator then [value.size, value.first(2)]
    when String then value.bytesize < 1000 && [value.inspect, value.length]
    when Array, Integer, IO::Buffer then value.size < 1000 && value.inspect
    when Rational, Complex then value.hash
    else value.inspect
    end
  end
end

# Watches a Caller. A call may be endless by its nature, but then it must yield to a signal.
class Watcher
  # In clock ticks of the child's processor time, so a busy machine makes no difference.
  INTERRUPT_AFTER = 5
  HANG_AFTER = 400
  STALL_SECONDS = 20

  def initialize(note)
    @note = note
  end

  # What went wrong in the block, if anything.
  def fault
    ended, running = IO.pipe
    pid = fork do
      yield
      exit!(0)
    end
    running.close
    is_hung = hangs?(pid, ended)
    Process.kill(:KILL, pid) if is_hung
    status = Process.wait2(pid).last
    ended.close
    "#{is_hung ? 'hang' : status.to_s.sub(/pid \d+ /, '')}: #{call.split(' ', 2).last}" unless status.success?
  end

  private

  def call = @note.pread(2000, 0).lines.first.chomp
  def ticks(pid) = File.read("/proc/#{pid}/stat").split(") ").last.split[11, 2].sum(&:to_i)

  def hangs?(pid, ended)
    watched = first_ticks = since = nil
    until ended.wait_readable(0.05)
      next if @note.size.zero?

      now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      watched, first_ticks, since = call, ticks(pid), now unless watched == call
      spent = ticks(pid) - first_ticks
      return true if spent > HANG_AFTER || (spent.zero? && now - since > STALL_SECONDS)

      Process.kill(:USR1, pid) if spent > INTERRUPT_AFTER
    end
    false
  end
end

count = Integer(ARGV.fetch(0, 3))
seed = Integer(ARGV.fetch(1, 1))
subjects = Subjects.all.select { it.name.match?(ARGV.fetch(2, "")) }
$stdout.sync = true
Dir.chdir(ENV.fetch("SCRATCH"))
(Odd::ARGUMENTS + Odd::RECEIVERS.values + [Odd::BLOCKS]).flatten.each { Call::MAKERS[it] }

# A short run shares each process among several methods, since forking would cost more than the calls.
faults = subjects.each_slice((200.0 / count).ceil).count do |batch|
  File.open("note", "w+") do |note|
    File.write("output", "")
    fault = Watcher.new(note).fault do
      caller = Caller.new(note)
      batch.each { caller.run(it, count, Random.new(seed + it.name.sum)) }
    end
    puts fault, File.binread("output")[/^(memory allocation|\[BUG\]).*/].to_s if fault
    fault
  end
end
puts "#{faults} faults"
