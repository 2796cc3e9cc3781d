# Whatever answers `begin`, `end` and `exclude_end?` picks as a Range does.
Span = Struct.new(:begin, :end, :exclude_end?)

def show
  p yield
rescue StandardError => error
  p error.class
end

[Span.new(1, 2, false), Span.new(1, -1, true), Span.new(nil, 1, nil), Span.new(-9, 0, false), Span.new("a", 1)].each do |span|
  show { [[1, 2, 3, 4][span], "abcé"[span], "abcé".byteslice(span), :abcd[span]] }
  show { [1, 2, 3, 4].values_at(0, span) }
  show { [1, 2, 3, 4].tap { it[span] = 0 } }
  show { [1, 2, 3, 4].tap { it.slice!(span) } }
  show { [1, 2, 3, 4].fill(0, span) }
  show { (+"abcd").tap { it[span] = "-" } }
  show { (+"abcd").tap { it.slice!(span) } }
end
show { [1, 2][Struct.new(:begin, :end).new(0, 1)] }
show { Random.new(1).rand(Span.new(5, 5, false)) }

# Numbers keep the width of the first.
[%w[09 011], %w[9 011], %w[007 10], %w[010 9]].each { |first, last| p first.upto(last).map { [it, it.encoding] } }
