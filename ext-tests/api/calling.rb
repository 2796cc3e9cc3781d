require_relative "fixtures/check"

class Sample
  def open(...) = echo(...)
  private def secret(...) = echo(...)
end

class Derived < Sample; end

class Ghost
  def method_missing(name, ...) = name == :known ? echo(...) : super
end

Checks.run "calling"
