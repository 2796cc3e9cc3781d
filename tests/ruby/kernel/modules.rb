module Greeting
  def self.included(host) = p([:included, host])
  def hello = "hello from #{super}"
end

class Base
  LIMIT = 1
  attr_accessor :size
  def hello = "base"
  def limit = LIMIT
  private def secret = 1
  define_method(:twice) { |x| x * 2 }
end

class Child < Base
  include Greeting
  public :secret
end

p Child.ancestors.take(3), Child.new.hello, Child.new.secret, Child.new.twice(4), Base.subclasses
p Base.instance_methods(false).sort, Child.instance_method(:secret).owner
p Object.const_get("Child::LIMIT"), Child.const_defined?(:LIMIT, false)

copy = Base.dup
copy.send(:remove_const, :LIMIT)
copy.const_set(:LIMIT, 2)
p copy.new.limit, Base.new.limit

object = Base.new
def object.only_here = :singleton
object.size = 3
object.freeze
p object.clone.only_here, object.clone.frozen?, object.dup.frozen?, object.dup.respond_to?(:only_here), object.dup.size
p object.instance_eval { @size }, Base.class_eval("LIMIT")

parent = Class.new
kept = Class.new(parent)
100.times { Class.new(parent) }
GC.start
p parent.subclasses.include?(kept), parent.subclasses.size < 10

Class.new(Struct) { def self.method_added(name) = p(name) }.new(:member)
2.times { trace_var(:$traced, $tracer ||= proc { p [:traced, it] }) }
untrace_var(:$traced, $tracer)
$traced = 1
