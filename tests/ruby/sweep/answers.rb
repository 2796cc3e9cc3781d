# Calls the core methods with well-formed operands of every type, for comparison with CRuby. It prints a digest a class.
# SHOW=1 prints each call with its result and what became of its receiver. Of an error, only the raising counts.
#
#   balas answers.rb [CALLS_PER_METHOD [SEED [PATTERN]]]
#
# test: gc-stress 2000
require_relative "fixtures/calls"
require_relative "fixtures/ordinary"

KNOWN = Regexp.union(File.readlines("#{__dir__}/fixtures/differences.txt", chomp: true).grep(/\A[^#]/).map { Regexp.new(it) })

def subjects
  methods = Ordinary::RECEIVERS.flat_map do |mod, receivers|
    mod.public_instance_methods(false).sort.map { Subject.new("#{mod}##{it}", it, mod.instance_method(it).arity, receivers) }
  end
  methods + Ordinary::FUNCTIONS.flat_map do |mod, names|
    names.sort.map { Subject.new("#{mod}.#{it}", it, mod.method(it).arity, [mod.name]) }
  end
end

def describe(value, depth = 0)
  return "..." if depth > 4

  case value
  when String then "#{value.b.inspect}#{value.encoding if value.bytes.any? { it > 127 }}"
  when Array, Hash, Set then "#{value.class}[#{value.to_a.map { describe(it, depth + 1) }.join(', ')}]"
  when Enumerator then "#{value.class}#{describe([value.first(3), value.size], depth)}"
  when Proc then "Proc"
  else value.inspect
  end
end

def answer(call)
  describe(call.perform).gsub(/0x\h{16}/, "0x")
rescue StandardError, NoMemoryError
  nil
end

$VERBOSE = nil
count = Integer(ARGV.fetch(0, 10))
seed = Integer(ARGV.fetch(1, 1))
subjects.select { it.name.match?(ARGV.fetch(2, "")) }.group_by { Object.const_get(it.name[/[\w:]+/]) }.each do |mod, group|
  operands = mod <= Numeric || mod == Math ? Ordinary::Numbers : Ordinary
  digest = 0
  group.each do |subject|
    subject.each_call(operands, count, Random.new(seed + subject.name.sum)) do |call|
      next if KNOWN.match?("#{subject.name} #{call}")

      answer(call).tap do |result|
        line = "#{subject.name} #{call} => #{result || 'raises'}"
        puts line if ENV["SHOW"]
        digest = (digest * 257 + line.sum(32)) % 1_000_000_007
      end
    end
  end
  puts "#{mod} #{digest}" unless ENV["SHOW"]
end
