require_relative "fixtures/check"

Checks.run "layouts"
