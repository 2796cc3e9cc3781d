require_relative "fixtures/check"

Checks.run "matching"
