# test: options --debug-frozen-string-literal
# frozen_string_literal: true

def literal = "text"

p literal.equal?(literal)
begin
  literal << "more"
rescue FrozenError => error
  puts error.message.sub(/at .*literal_places/, "at literal_places")
end
