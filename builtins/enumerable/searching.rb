# Enumerable: questions about the elements.
module Balas::Enumeration
  # Yields whether each element passes `pattern`, or else `test`, or else is truthy.
  def self.each_verdict(source, test, pattern = Primitive.undefined)
    if !Primitive.is_undefined(pattern)
      Primitive.warn_block_unused if test
      pattern = scoped(pattern)
      source.__send__(:each) { |packed| yield pattern === packed }
    elsif test
      source.__send__(:each) { |packed, count| yield count == 1 ? test.call(packed) : test.call(*packed) }
    else
      source.__send__(:each) { |packed| yield packed }
    end
  end
end

module Enumerable
  def all?(pattern = Primitive.undefined, &test)
    Balas::Enumeration.each_verdict(self, test, pattern) { |passes| return false unless passes }
    true
  end

  def any?(pattern = Primitive.undefined, &test)
    Balas::Enumeration.each_verdict(self, test, pattern) { |passes| return true if passes }
    false
  end

  def none?(pattern = Primitive.undefined, &test)
    Balas::Enumeration.each_verdict(self, test, pattern) { |passes| return false if passes }
    true
  end

  def one?(pattern = Primitive.undefined, &test)
    found = 0
    Balas::Enumeration.each_verdict(self, test, pattern) { |passes| return false if passes && (found += 1) > 1 }
    found == 1
  end

  def count(wanted = Primitive.undefined)
    has_wanted = !Primitive.is_undefined(wanted)
    Primitive.warn_block_unused if has_wanted && defined?(yield)
    found = 0
    each do |packed, count|
      if has_wanted then found += 1 if Primitive.is_same_or_equal(packed, wanted)
      elsif !defined?(yield) || (count == 1 ? yield(packed) : yield(*packed)) then found += 1
      end
      nil
    end
    found
  end

  def include?(wanted)
    each { |packed| return true if Primitive.is_same_or_equal(packed, wanted) }
    false
  end
  alias member? include?

  def find(if_none = nil, &block)
    return Primitive.enumerator_with(self, :find, if_none ? [if_none] : [], nil, nil) unless block
    return Primitive.rerun(if_none) { |item| yield(*item) } if Primitive.lambda_takes_several(self, block)

    each { |packed| return packed if yield packed }
    if_none&.call
  end
  alias detect find

  def find_index(wanted = Primitive.undefined)
    has_wanted = !Primitive.is_undefined(wanted)
    return Primitive.enumerator(self, :find_index) unless has_wanted || defined?(yield)

    Primitive.warn_block_unused if has_wanted && defined?(yield)
    index = -1
    each do |packed, count|
      index += 1
      if has_wanted then return index if Primitive.is_same_or_equal(packed, wanted)
      elsif count == 1 ? yield(packed) : yield(*packed) then return index
      end
    end
    nil
  end
end
