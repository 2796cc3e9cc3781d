class << self
  private def using(mod)
    Primitive.use_at_top_level(mod)
    self
  end
end

# As in CRuby with Prism, there is no tree to get; error_highlight parses the file again and finds a node by its number.
module RubyVM::AbstractSyntaxTree
  class Node
    class << self
      undef new
    end
  end

  def self.of(_body, keep_script_lines: false, error_tolerant: false, keep_tokens: false)
    raise "cannot get AST for ISEQ compiled by prism"
  end

  def self.node_id_for_backtrace_location(location) = Primitive.location_node_id(location)
end
