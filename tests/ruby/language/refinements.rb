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

# Code earlier on the line of a `using` is not refined.
module Quiet; refine(String) { def whisper = downcase }; end
module OneLine; def self.before = ("A".whisper rescue :plain); using Quiet; def self.after = "A".whisper; end
p OneLine.before, OneLine.after
