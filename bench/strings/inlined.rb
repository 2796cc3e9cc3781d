# The String and Hash operations that compiled code does inline, and interpolation, less the loop around them.
# Four operands change places on every turn and each result is stored, so that nothing can be hoisted or dropped.

TURNS = 1_000_000
TEXTS = ["name", "content-type", "mode", "a somewhat longer line of text"].map(&:dup).freeze
SYMBOLS = %i[id name size kind].freeze
BY_STRING = TEXTS.each_with_index.to_h.merge((1..20).to_h { [it.to_s, it] }).freeze
BY_SYMBOL = SYMBOLS.each_with_index.to_h.freeze

# `X` is an operand, and `Y` the next one.
OPERATIONS = {
  empty_loop: "turn",
  bytesize: "X.bytesize",
  length: "X.length",
  empty: "X.empty?",
  getbyte: "X.getbyte(turn & 3)",
  setbyte: "X.setbyte(1, 97)",
  append: "(buffer << X; turn)",
  equal: "X == Y",
  unequal: "X != Y",
  string_key: "BY_STRING[X]",
  symbol_key: "BY_SYMBOL[X]",
  interpolation: '"#{X}: #{turn}"',
}.freeze

def now = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)

loop_seconds = nil
OPERATIONS.each do |label, source|
  stores = %w[a b c d a].each_cons(2).map { |x, y| "@#{x} = #{source.gsub(/\b[XY]\b/, "X" => x, "Y" => y)}" }
  runner = Class.new { class_eval(<<~RUBY) }.new
    def run(turn, a, b, c, d)
      buffer = +""
      while (turn -= 1) >= 0
        #{stores.join("; ")}
        first = a; a = b; b = c; c = d; d = first
        buffer = +"" if turn & 255 == 0
      end
      [@a, @b, @c, @d]
    end
  RUBY
  operands = label == :symbol_key ? SYMBOLS : TEXTS.map(&:dup)
  400.times { runner.run(300, *operands) }
  seconds = Array.new(7) { start = now; runner.run(TURNS, *operands); now - start }.min
  puts "#{label} #{runner.run(5, *operands)}"
  next loop_seconds = seconds if label == :empty_loop

  # An operation that hides behind the loop counts as a tenth of a nanosecond.
  $stderr.puts "time #{label} #{[seconds - loop_seconds, 4 * TURNS * 1e-10].max}"
end
