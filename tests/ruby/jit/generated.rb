# Random programs, whose results must not depend on how they are run. `generated.rb FIRST COUNT` runs other seeds.
# test: gc-stress 1000
require_relative "fixtures/program_generator"

$VERBOSE = nil
INPUTS = [*(0..9).map { [it, it % 3 + 1] }, [2.5, 1], [3, 2**62 - 1], [-7, 0], [1, 2], [2**64, 0.0], [4, 1]].freeze

first = Integer(ARGV.fetch(0, 0))
(first...first + Integer(ARGV.fetch(1, 40))).each do |seed|
  subject = Class.new
  subject.class_eval(ProgramGenerator.new(seed).program, "program#{seed}.rb")
  results = INPUTS.map do |a, b|
    instance = subject.new
    result = begin
      instance.m0(a, b)
    rescue StandardError => error
      error.class
    end
    [result, instance.x, instance.log].inspect.sum(30)
  end
  puts "#{seed} #{results.inject { |digest, sum| (digest * 31 + sum) % 1_000_000_007 }}"
end
