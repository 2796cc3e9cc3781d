# A copy of a large Hash shares its storage until one of the two changes.
CHANGES = {
  store: -> { it[1] = :changed }, add: -> { it[:new] = 1 }, delete: -> { it.delete(2) }, shift: -> { it.shift },
  select: -> { it.select! { |key| key > 3 } }, values: -> { it.transform_values!(&:to_s) }, clear: -> { it.clear },
  rehash: -> { it.rehash[5] = 0 }, identity: -> { it.compare_by_identity[5] = 0 }, merge: -> { it.merge!(it) { |_, a, b| a + b } },
  same: -> { it.update(1 => 1, 2 => :changed) }
}.freeze

def keywords(**all) = all

COPIES = { dup: :dup.to_proc, clone: :clone.to_proc, merge: :merge.to_proc, replace: -> { {}.replace(it) }, splat: -> { keywords(**it) } }.freeze

def sample = (0..20).to_h { [it, it] }.tap(&:shift)

CHANGES.each do |name, change|
  expected = sample.tap(&change).to_a
  faulty = COPIES.reject do |_, copy|
    [0, 1].all? do |changed|
      pair = sample.then { [it, copy.call(it)] }
      change.call(pair[changed])
      pair[changed].to_a == expected && pair[1 - changed] == sample
    end
  end
  p [name, faulty.keys]
end

# Copies that are taken while the original is being changed.
hash = sample
copies = []
hash.transform_values! { |value| copies << hash.dup; -value }
p copies.map { it.values.count(&:negative?) }
copies.clear
hash.delete_if { copies << hash.dup }
p copies.map(&:size), hash
