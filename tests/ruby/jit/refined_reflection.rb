# Methods that take a method's name see the caller's refinements from compiled code too.
KINDS = Array.new(12) { Class.new }
module Extra
  refine(Object) { def extra = :refined }
end

def plain(object) = object.respond_to?(:extra)

using Extra

def named = Object.new.respond_to?(:extra)
def any(object, name) = object.respond_to?(name)
def sent(object) = [object.send(:extra), object.public_send(:extra), [object].map(&:extra), object.method(:extra).call]

p Array.new(600) { |i|
  object = KINDS[i % 12].new
  [plain(object), named, any(object, :extra), any(object, :other), sent(object)]
}.uniq
