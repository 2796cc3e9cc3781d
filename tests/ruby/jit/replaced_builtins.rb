# A core method that is removed, or replaced by an alias of another, is not the one that fast paths stand for.
$VERBOSE = nil
$stdout.sync = true
def hot = Array.new(12) { yield }.last
def apart(&) = Process.wait(fork(&))

def differs?(number) = number != 1
def show(number) = "#{number}"
def less?(number) = number < 1
def first(list) = list[0]
def absent?(value) = value.nil?

apart { hot { differs?(1) }; Integer.alias_method(:==, :<); p hot { differs?(1) }, differs?(0) }
apart { hot { show(1) }; Integer.alias_method(:to_s, :chr); p hot { show(65) } }
apart { hot { less?(3) }; Integer.remove_method(:<); Integer.define_method(:<=>) { |_| -1 }; p less?(3) }
apart { hot { first([1]) }; Array.remove_method(:[]); p((first([1]) rescue $!.class)) }
apart { NilClass.remove_method(:nil?); p hot { absent?(nil) } }

class Strict < Hash
  alias default fetch
end
p hot { first(Strict.new) rescue $!.class }

def target(*values, **keywords) = [values, keywords]
def delegate(*values) = target(*values)
def delegated = delegate(1, key: 2)
p hot { delegated }
Object.send(:ruby2_keywords, :delegate)
p delegated
