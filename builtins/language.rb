class << self
  private def using(mod)
    Primitive.use_at_top_level(mod)
    self
  end
end
