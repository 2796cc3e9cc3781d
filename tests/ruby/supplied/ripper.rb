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
