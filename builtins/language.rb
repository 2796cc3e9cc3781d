class << self
  private def using(mod)
    Primitive.use_at_top_level(mod)
    self
  end
end

# Programs that find RubyVM expect this too. Balas keeps no syntax tree, and says so as CRuby does for code that has none.
module RubyVM::AbstractSyntaxTree
  class Node
    class << self
      undef new
    end
  end

  def self.of(_body, keep_script_lines: false, error_tolerant: false, keep_tokens: false)
    raise ArgumentError, "cannot get AST for method that is compiled without one"
  end
end

class Binding
  def irb(...)
    require "irb"
    irb(...)
  end
end
