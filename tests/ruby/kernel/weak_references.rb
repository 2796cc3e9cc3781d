# test: gc-stress 200
# A stale word on the stack may keep a few objects alive, so this counts most of them.
finalized = []
note = proc { |id| finalized << id }
weak = ObjectSpace::WeakMap.new
by_key = ObjectSpace::WeakKeyMap.new
kept = +"kept"
weak[kept] = by_key[kept] = kept.length

ids = Array.new(100) do |index|
  object = Object.new
  ObjectSpace.define_finalizer(object, note)
  weak[object] = by_key[object] = index
  object.object_id
end
GC.start
p finalized.size > 90, (finalized - ids).empty?, ids.uniq.size, weak.keys.size < 10, weak[kept], by_key["kept"]
ObjectSpace.define_finalizer(kept, proc { puts "at exit" })
