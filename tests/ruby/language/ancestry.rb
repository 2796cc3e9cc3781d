# `super` goes on from the place at which the method was found, even if its module has several.
def tracing(name, mod = Module.new)
  mod.set_temporary_name(name)
  mod.class_eval("def trail = [:#{name}, *(super if defined?(super))]")
  mod
end

inner, outer, host = tracing("inner"), tracing("outer"), tracing("host", Class.new)
outer.include(inner)
host.prepend(outer)
outer.prepend(inner)
p host.new.trail

# A module that changes does so in each of its places.
early, late, base = tracing("early"), tracing("late"), tracing("base", Class.new)
derived = tracing("derived", Class.new(base))
[base, derived].each { it.prepend(early) }
early.include(late)
p derived.new.trail

base.alias_method(:renamed, :trail)
p base.new.renamed

# A protected method is for the instances of the module that made it so.
module Shared
  def value = 1
  def peek(other) = [defined?(other.value), (other.value rescue $!.class)]
end

class Guarded
  include Shared
  protected :value
  def peek_alias(other) = other.same
  protected def own = 2
end

class Renaming < Guarded
  alias same own
end

stranger, single = Object.new.extend(Shared), Object.new
class << single
  protected def value = 3
end
4.times { p [Guarded.new.peek(Guarded.new), stranger.peek(Guarded.new), stranger.peek(single), Guarded.new.peek_alias(Renaming.new)] }
