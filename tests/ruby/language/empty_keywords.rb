# After an empty `**`, only a block with nothing but required parameters spreads a lone Array.
def pass(*values, **keywords) = yield(*values, **keywords)
none = {}
[proc { |a, b| [a, b] }, proc { |a, b = 0| [a, b] }, proc { |a, *b| [a, b] }, proc { |a, b, **| [a, b] }].each do |block|
  3.times { p [pass([1, 2], &block), block.call([1, 2], **none), block.call([1, 2])] }
end
