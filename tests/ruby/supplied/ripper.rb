# Ripper where Prism's translation alone differs from CRuby's grammar.
# test: gc-stress 50000
require "ripper"

source = <<~'RUBY'
  class A
    # one; two
    def f(x) # three,
      # four
      g(x # five,
       )
      return yield x
    end
    # six
    X = <<~TEXT
      #{1}
        two
    TEXT
    X # seven
      # eight
      .size
  end
RUBY
Ripper.lex(source).each { p it }
p Ripper.sexp(source)

# What irb asks of unfinished input: which tokens there are, and whether any of them is to blame.
["s = <<~T\n  a\n", "case 1\n", "[1,\n", "def f(x)\n", "a = %w[b\n", "1 + )\n"].each do |unfinished|
  lexer = Ripper::Lexer.new(unfinished)
  blamed, tokens = lexer.scan.reject { it.tok.strip.empty? }.partition(&:message)
  p [lexer.error?, blamed.map(&:tok), tokens.map(&:event)]
end
