require_relative "fixtures/check"

Point = Struct.new(:x, :y)
Size = Data.define(:width, :height)

Checks.run "structs"
