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
