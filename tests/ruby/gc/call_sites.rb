# Inline caches and backtraces keep alive neither past receivers nor a class that has been replaced.
# test: once
Held = Struct.new(:way)
Base = Struct.new(:held) { def depth = 1 }

module Deeper
  def depth = super + 1
end

def read(object) = object.held
def current = Reloaded

ERRORS = []
WAYS = {
  singleton: ->(held) { read(Base.new(held).tap(&:singleton_class)) },
  singleton_method: ->(held) { Object.new.tap { it.define_singleton_method(:get) { held } }.get },
  extended: ->(held) { Base.new(held).extend(Deeper).depth },
  anonymous_class: ->(held) { Class.new(Base) { @held = held }.new.depth },
  backtrace: ->(held) { (ERRORS << (Base.new(held).instance_exec { Integer("") } rescue $!)).size },
  reloaded: lambda do |held|
    Object.const_set(:Reloaded, Class.new { @held = held })
    current.new
    Object.send(:remove_const, :Reloaded)
  end
}.freeze

# On a thread of its own, so that no stale word of the stack leads to them.
Thread.new { WAYS.each { |name, way| 3.times { way.call(Held.new(name)) } }.size }.join
2.times { GC.start }
p ObjectSpace.each_object(Held).map(&:way).tally
p WAYS.map { |name, way| way.call(Held.new(name)).class }
