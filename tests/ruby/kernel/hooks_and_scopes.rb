# Core methods that meet a program's own `each`, `hash`, `method_missing` or mixins.
class Words
  include Enumerable

  def each
    yield "bar"
    p [:in_each, $~]
  end
end

Words.new.grep(/(b.)/) { p $1 }
p Words.new.any?(/(.r)/), $1
p Words.new.lazy.grep(/(a)/) { $1 }.to_a

Node = Struct.new(:other) { def hash = [other, 1].hash }
first, second = Node.new, Node.new
first.other, second.other = second, first
p first.hash == second.hash, { [first] => 1 }.size

front = Module.new { const_set(:NAME, :prepended) }
base = Class.new { const_set(:NAME, :own) }.prepend(front)
p base::NAME, Class.new(base)::NAME

class Account; end
using(Module.new do
  refine Account do
    def compare(other) = other.secret
    protected def secret = 1
  end
end)
p Account.new.compare(Account.new)

p "hello\xBE".start_with?("hello"), "hello\xBE".delete_prefix("hello"), "é".start_with?("\xC3")

eval("begin; 1.times {}; rescue; ensure; end")
[Array, Hash].each { |kind| p ObjectSpace.each_object(kind).to_a.all? { it.inspect.is_a?(String) } }

Process.setrlimit(:NOFILE, 64)
held = []
begin
  loop { held << File.open(__FILE__) }
rescue Errno::EMFILE
  p((Dir.glob("*") rescue $!.class))
end
held.each(&:close)

puts Class.new { def to_ary = [self] }.new

def method_missing(name, *) = raise(ArgumentError.new("no #{name}"))
p((1.absent rescue $!))
