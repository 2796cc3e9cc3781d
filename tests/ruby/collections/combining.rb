p Enumerator.product(1.., "a".."c").size, Enumerator.product("a".."c", 1..).size, Enumerator.product(1.., []).size
%w[a b].each_with_index.zip([1, 2], &->((letter, index), number) { p [letter, index, number] })
p Regexp.union(%r{a/b}, "/").then { [it, it.source, it.to_s, it == eval(it.inspect)] }
