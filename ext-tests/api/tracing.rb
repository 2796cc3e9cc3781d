require_relative "fixtures/check"

module Subject
  class << self
    def double(value, unused = nil) = value * 2
    alias twice double

    def rescuing(value) = (raise "number #{value}" rescue nil)
    def evaluating(value) = eval("value + 1")
    def inspecting(value) = frames
  end
end

Checks.run "tracing"
