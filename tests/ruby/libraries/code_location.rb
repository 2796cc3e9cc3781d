# ActiveSupport quotes a block's source through this.
def sample(a, *b, c, d:, &e) = nil
[-> { 1 }, ->(a) { a }, proc { |a| a }, method(:sample)].each do |callable|
  array = RubyVM::InstructionSequence.of(callable).to_a
  p array.size, array[4][:code_location], array.values_at(5, 8, 9), array[11].slice(:lead_num, :rest_start, :post_num)
end
