require_relative "fixtures/check"

lazy = File.join(ENV.fetch("SCRATCH"), "lazy.rb")
File.write(lazy, "Outer::Lazy = :loaded")

module Outer
  VALUE = 1
end
Outer.autoload :Lazy, lazy

class Base
  INHERITED = 2
  SECRET = 3
  private_constant :SECRET
end

class Derived < Base; end

def Base.inherited(child) = Checks.note("inherited by #{child}")

Checks.run "modules"
