require "object_model"
require_relative "fixtures/show"

def Warning.warn(message, **) = puts(message.sub(/.*warning: /, ""))

big = (7 << 128) + (5 << 64) + 3
p [1, 2, 3].map { truncated(big, it) }, truncated(-big, 1), complemented(big), complemented(-(2**64 - 1)), big
p empty_bignum

original = Object.new
def original.greet = :hello
original.extend(Comparable)
copy = clone_by_hand(original)
def copy.only_here = 1
p copy.greet, copy.is_a?(Comparable), copy.singleton_class.attached_object.equal?(copy), original.singleton_methods(false)
p clone_by_hand(Object.new).singleton_methods, refinement.class

class Parent
  A = B = 1
  private_constant :B
end

class Child < Parent
  C = 2
end

p constant_names(Child, nil), constant_names(nil, Child).sort, constant_names(Parent, Child).sort, constant_names(nil, nil)
p %i[a A a? a! a= @a @@a $a + <=> [] 1a].push(:"a b", :"+-+").select { is_junk(it) }

long = Array.new(1000) { it }
twin = [].replace(long)
p shares(long, twin), shares(long, Array.new(1000) { it }), shares([1], [1]), survives_freeing_a_copy(long)
twin.pop
p shares(long, twin)

puts "imxnesuq".chars.map { regexp_letter(it) }
p command("self.to_s * 2", [], false), command(->(a, b: 0) { [a, b] }, [1, { b: 2 }], true)
show { command(1, [], false) }
p data_exports, Ruby::Box.enabled?

$stored = 1
p through_accessors(:$stored, +"second")
GC.start
p $stored
$VERBOSE = true
p $later
$later = 5
p $later

holder = hold
3.times { GC.start and Array.new(1000) { +"other" } }
p holdings, holder.class
