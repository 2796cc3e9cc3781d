require_relative "fixtures/check"

LOG = File.join(ENV.fetch("SCRATCH"), "log")

Checks.run "processes"
