require_relative "fixtures/check"

class Base
  def call(...) = echo(...)
  protected def guarded = :guarded
end

def relay(...) = received(...)
ruby2_keywords def flagged(*arguments) = received(*arguments)

Checks.run "frames"
