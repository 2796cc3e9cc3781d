require "hash_table"
require_relative "fixtures/show"

hash = { "a" => 1, [2] => 2 }
p lookup(hash, +"a"), lookup(hash, [2]), lookup(hash, :absent)
p insert(hash, :b, 3), insert(hash, [2], 4), hash
copy = hash.dup
p take(copy, "a"), take(copy, nil), take(copy, :absent), copy, hash, hash.instance_variables
p Marshal.load(Marshal.dump(hash))
p each(hash) { |key, value| value == 4 ? 2 : 0 }, hash
p each(hash) { |key, value| p(key) && 1 }
show { each(hash) { raise "inside" } }
3.times { p update(hash, :count), hash }
p found_in_copy(hash, +"a"), hash
p lookup({ "a" => 1 }.compare_by_identity, +"a")
p fill({ z: 0 }, [:a, 1, :z, 2])
