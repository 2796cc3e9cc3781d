require_relative "fixtures/check"

class Recorder
  def initialize(...) = @call = echo(...)
end

class Parent
  @@inherited = 1
end

class Child < Parent; end

Checks.run "objects"
