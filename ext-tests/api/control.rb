require_relative "fixtures/check"

Checks.run "control"
