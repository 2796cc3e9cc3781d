# A lone pattern says why it failed.
[
  -> { [1, 2] => [a] },
  -> { [1, 2] => [String, *] },
  -> { [1, 2] => [*, 3, *] },
  -> { { a: 1 } => { b: } },
  -> { { a: 1, b: 2 } => { a:, **nil } },
  -> { 1 => {} },
  -> { case 1; in n if n > 1 then end },
  -> { case 1; in 2 then; in 3 then end }
].each do |attempt|
  attempt.call
rescue NoMatchingPatternError => e
  p e.class, e.message
end
p(([1, :a, 2, 3] in [*before, Symbol => found, next_one, *after]) && [before, found, next_one, after])

# `deconstruct_keys` gets nil when every key matters.
class Asked
  def deconstruct_keys(keys) = (p keys; { a: 1 })
end
Asked.new in { a:, ** }
Asked.new in { a:, **nil }
Asked.new in { ** }
p((Struct.new(:x, :y).new(1, 2) in { x: 1, **nil }))
