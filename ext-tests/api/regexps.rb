require "regexps"
require_relative "fixtures/show"

p search(/(é)(x)?/, "aébé", 0, false)
p search(/(é)(x)?/, "aébé", 6, true)
p search(/a/, "a", 2, false)
p onig_find(/(?<word>\w+)|(?<word>-)(?<rest>.*)/, "é-x")
p onig_find(/z/, "abc")
