# Where objects were made, and what they refer to.
# test: gc-stress 2000
require "objspace"
require "json"

def origin(object)
  %i[sourceline class_path method_id].map { ObjectSpace.public_send(:"allocation_#{it}", object) }
end

class Maker
  def make = [Object.allocate, "a".upcase, "#{self.class}", { 1 => 2 }]
  def hot(count) = Array.new(count) { |i| [i].first && [i] }
end

before = Maker.new
3.times { before.hot(2000) }
made = hot = nil
ObjectSpace.trace_object_allocations do
  made = before.make
  hot = before.hot(2000)
end
after = before.make
GC.start
p [made, *made].map { origin(it) }, hot.map { origin(it) }.uniq, origin(before), origin(after)
p ObjectSpace.allocation_sourcefile(made) == __FILE__, ObjectSpace.allocation_generation(made) < GC.count
p JSON.parse(ObjectSpace.dump(made)).then { [it["type"], it["line"], it["method"], it["references"].size] }
recent = ObjectSpace.dump_all(output: :string, since: 0, shapes: false).lines
p recent.count { it.include?('"method":"hot"') && it.include?('"length":1,') } >= 2000, recent.size < 10_000
ObjectSpace.trace_object_allocations_clear
p origin(made)

held = Object.new
holder = Maker.new
holder.instance_variable_set(:@held, held)
reaches = lambda do |object, steps|
  steps.times.inject([object]) { |all, _| all + all.flat_map { ObjectSpace.reachable_objects_from(it).grep_v(Module) } }.any? { held.equal?(it) }
end
p ObjectSpace.reachable_objects_from(holder) == [Maker, held], ObjectSpace.reachable_objects_from(:name)
p [[held], { held => 1 }, Struct.new(:a).new(held), Set[held], -> { held }, [[held]]].map { reaches[it, 2] }, reaches[[[held]], 1]
internal = ObjectSpace.reachable_objects_from(-> { held }).grep(ObjectSpace::InternalObjectWrapper)
p internal.map(&:type).uniq
p ObjectSpace.reachable_objects_from_root.to_a.assoc("vm").last.any?
p ObjectSpace.count_tdata_objects[Proc] > 0, ObjectSpace.count_imemo_objects[:imemo_iseq] > 0, ObjectSpace.count_symbols.keys
p ObjectSpace.internal_super_of(Maker)
