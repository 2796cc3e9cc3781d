# Random programs, whose results must not depend on how they are run. `generated.rb FIRST COUNT` runs other seeds.
# With `SHOW=1` it prints each program and its results in place of their digest.
# test: gc-stress 1000
require_relative "fixtures/program_generator"

$VERBOSE = nil
$stdout.sync = true
INPUTS = [*(0..9).map { [it, it % 3 + 1] }, [2.5, 1], [3, 2**62 - 1], [-7, 0], [1, 2], [2**64, 0.0], [4, 1]].freeze

def run(seed, is_invasive:)
  program = ProgramGenerator.new(seed, is_invasive:).program
  subject = Class.new
  subject.class_eval(program, "program#{seed}.rb")
  results = INPUTS.map do |a, b|
    instance = subject.new
    result = begin
      instance.m0(a, b)
    rescue StandardError => error
      error.class
    end
    [result, instance.x, instance.log].inspect
  end
  puts ENV["SHOW"] ? [program, *results] : "#{seed} #{results.join.unpack1("H*").to_i(16) % 1_000_000_007}"
end

first = Integer(ARGV.fetch(0, 0))
(first...first + Integer(ARGV.fetch(1, 40))).each do |seed|
  next run(seed, is_invasive: false) unless (seed % 40).zero?

  Process.wait(fork { run(seed, is_invasive: true) })
  puts "#{seed} #{$?}" unless $?.success?
end
