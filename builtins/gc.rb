module ObjectSpace
  def each_object(kind = Primitive.undefined)
    return Primitive.enumerator(self, :each_object, kind) unless defined?(yield)

    objects = Primitive.live_objects(kind)
    index = 0
    while index < Primitive.array_length(objects)
      yield Primitive.array_at(objects, index)
      index += 1
    end
    index
  end
  module_function :each_object
end
