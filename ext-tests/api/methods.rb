require_relative "fixtures/check"

class Sample
  def open(first, second = nil) = nil
  protected def guarded = nil
  private def secret(first, second) = nil
  def respond_to_missing?(name, _) = name == :ghost
end

Checks.run "methods"
