require_relative "fixtures/check"

Warning[:experimental] = false
Checks.run "buffers"
