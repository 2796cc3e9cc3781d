# The core methods that are written in Ruby. See docs/builtins.md.
module Balas
end
