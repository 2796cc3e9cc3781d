Text, List, Table = String.clone, Array.clone, Hash.clone
p [Text.new("a"), List.new(1), Table.new].map { Marshal.load(Marshal.dump(it)).class }

original = Object.new
original.singleton_class.define_singleton_method(:depth) { 2 }
p original.clone.singleton_class.depth
