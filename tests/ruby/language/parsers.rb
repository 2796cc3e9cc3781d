# Prism and Ripper give the standard library's own objects.
# test: gc-stress 20000
require "prism"
require "ripper"
source = "def add(a, b = 2) # sum\n  a + b&.c[1.5, 2**70] while :x\nend\n"
puts Prism.parse(source).value.inspect
p Prism.lex(source).value.map { |token, _| [token.type, token.value] }
p Prism.parse("1 +").errors.map { [_1.type, _1.message, _1.location.start_offset] }
p Prism.parse("a", scopes: [[:a]], freeze: true).value.statements.body.map { [_1.type, _1.frozen?] }
p Ripper.tokenize(source).join == source, Ripper.lex(source).map { _1.first(3) }, Ripper.sexp(source), Ripper.sexp("1 +")
