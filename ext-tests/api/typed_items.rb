require "typed_items"
require_relative "fixtures/show"

class Grid
  def initialize(format) = @format = format
end

p item(Grid.new("Cn"), 0, 1), item(Grid.new("c3"), 1, 1), item(Grid.new(nil), 1, 0)
show { item(Grid.new("C?"), 0, 0) }

p decorated("é<\r\n", "ISO-8859-1", "universal_newline", "xml_text_escape")
p decorated("a&\n".encode("UTF-16BE"), "UTF-32LE", "amp_escape", "crlf_newline")
p decorated("é", "ISO-8859-1", "unknown", "unknown")
