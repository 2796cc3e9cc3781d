# A class variable is found again when the ancestry, or an ancestor's variables, change.
class Base; end
class Derived < Base
  @@value = 1
  def self.value = @@value
end
def attempt
  p yield
rescue => e
  p e
end
attempt { Derived.value }
Base.class_variable_set(:@@value, 2)
attempt { Derived.value }
Derived.remove_class_variable(:@@value)
attempt { Derived.value }
module Mixin
  @@value = 4
end
Base.include(Mixin)
attempt { Derived.value }

# They are listed in the order of their creation, whichever have been removed.
crowded = Class.new
names = Array.new(50) { :"@@v#{it}" }.each { crowded.class_variable_set(it, 1) }
names.first(46).each { crowded.remove_class_variable(it) }
names.values_at(0, 47).each { crowded.class_variable_set(it, 2) }
p crowded.class_variables
