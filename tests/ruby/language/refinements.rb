# A refinement holds from `using` to the end of its scope, for operators too.
module Loud
  refine(Integer) { def +(other) = "#{self} plus #{other}" }
  refine(String) do
    def shout = "#{upcase}!"
    def reverse = "<#{super}>"
  end
end
def before = [1 + 2, "ab".reverse]
using Loud
def after = [1 + 2, "ab".reverse]
p before, after
p "a".send(:shout), %w[a].map(&:shout), "a".public_send(:shout), "a".method(:shout).call
