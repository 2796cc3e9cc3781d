require_relative "fixtures/check"

Checks.run "encodings"
