require "tree"
require "objspace"
require_relative "fixtures/show"

Tree.define_method(:inspect) { "tree of #{count}" }

tree = Tree.new
4.times { GC.start }
GC.stress = true
%w[pear fig plum apple].each { tree[it.upcase] = [it * 2] }
labels = Label.new("a" * 2, Label.new("b" * 2, nil))
GC.stress = false
tree["YOUNG"] = "in an old tree".dup
GC.start(full_mark: false)
Array.new(1000) { "garbage".dup }
p tree.to_h { |key, value| [key, value] }, labels.texts

cursor = tree.each
p cursor.size, cursor.next, cursor.peek, tree.lazy.map { |key, _| key.size }.first(2), tree.each { |key| break key }
GC.start
p cursor.next

tree.instance_variable_set(:@note, "kept")
copy = tree.freeze.dup
copy["ZEST"] = 1
p [tree.count, copy.count, copy.instance_variable_get(:@note), tree.clone.frozen?]
p ObjectSpace.memsize_of(copy) - ObjectSpace.memsize_of(tree)
show { tree.clone["ZEST"] = 1 }
show { copy[1] = 1 }
show { Label.new("a", tree).texts }
show { Label.allocate }
show { labels.dup }
show { Marshal.dump(tree) }
p Ractor.shareable?(labels.freeze), Ractor.shareable?(Ractor.make_shareable(labels)), labels.texts.map(&:frozen?)
p Ractor.shareable?(Tree.new.freeze)

1000.times { copy.dup }
GC.start
p Tree.live_nodes < 600
