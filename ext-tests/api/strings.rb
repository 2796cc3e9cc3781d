require_relative "fixtures/check"

class Custom < String; end

Checks.run "strings"
