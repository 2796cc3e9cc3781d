require_relative "fixtures/check"

class Relay
  def pass(*given, **keywords) = yield(*given, **keywords)

  def ensuring(value)
    yield value
  ensure
    Checks.note "ensured"
  end
end

Checks.run "blocks"
