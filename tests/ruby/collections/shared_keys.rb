# Small Hashes share one frozen copy of each String key, whatever collections happen in between.
rows = Array.new(3000) { |n| { "name #{n % 3}" => n, "gone #{n}" => n }.first }
kept = {}
kept["name #{rows.size % 7}"] = 0
p rows.map(&:first).uniq(&:object_id)
p kept.keys.first.equal?(-"name 4"), kept.keys.first.frozen?
p(%w[UTF-8 BINARY].map { { String.new("name 1", encoding: it) => 1 }.keys.first.encoding })
