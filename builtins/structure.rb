# The methods of Struct and Data that take a block.
class Struct
  def each
    return Primitive.enumerator(self, :each) { Primitive.struct_length(self) } unless defined?(yield)

    index = -1
    yield Primitive.struct_at(self, index) while (index += 1) < Primitive.struct_length(self)
    self
  end

  def each_pair
    return Primitive.enumerator(self, :each_pair) { Primitive.struct_length(self) } unless defined?(yield)

    index = -1
    Balas::Arrays.each(Primitive.struct_members(self)) { |name| yield [name, Primitive.struct_at(self, index += 1)] }
    self
  end

  def select
    return Primitive.enumerator(self, :select) { Primitive.struct_length(self) } unless defined?(yield)

    result = []
    index = -1
    while (index += 1) < Primitive.struct_length(self)
      value = Primitive.struct_at(self, index)
      Primitive.array_push(result, value) if yield value
    end
    result
  end
  alias filter select

  def to_h(&) = defined?(yield) ? Primitive.struct_to_hash(self).to_h(&) : Primitive.struct_to_hash(self)
end

class Data
  def to_h(&) = defined?(yield) ? Primitive.struct_to_hash(self).to_h(&) : Primitive.struct_to_hash(self)
end
