# Core methods that compiled code does inline meet, late, the operands that it does not.
def check(name, usual, *odd, &body)
  answer = ->(operands) { body.call(*operands).then { [it, (it.encoding if String === it)] } rescue $!.class }
  puts "#{name}: #{(Array.new(400) { answer.(usual.(it)) }.last(3) + (odd * 12).map(&answer).uniq).inspect}"
end

check(:index, -> { ["abcd", it % 4] }, ["abcd", 4], ["abcd", -1], ["é!", 1], ["ab".b, 0], [12.to_s, 1], ["ab", 0..], ["ab", "b"],
      ["ab", 1.5], ["a".encode("UTF-16LE"), 0], ["ab".freeze, 1], [Class.new(String).new("ab"), 1]) { |text, at| text[at]&.concat("") }
check(:ord, -> { [%w[a bc].fetch(it % 2)] }, [""], ["é"], ["\xff"], ["a".encode("UTF-16BE")]) { |text| text.ord }
check(:equal, -> { ["ab", %w[ab ac bb].fetch(it % 3)] }, ["", ""], ["", "".encode("UTF-16LE")], ["é", "é".b], ["a", :a]) { |a, b| a == b }
check(:least, -> { [it % 3, 1, 2 - it % 3] }, [1, 0.5, 2], [2**70, 2**69, 2**71], [nil, 1, 2]) { |a, b, c| [[a, b, c].min, [a, b, c, 1].max] }
check(:floats, -> { [it % 3 - 1.0] }, [0.0], [-0.0], [Float::NAN], [0], [nil]) { |x| [[x, 0.0].max, [0.0, x, 0.5].min] }
check(:square, -> { [it] }, [2**31], [-2**61], [1.5]) { |n| n**2 }
check(:divmod, -> { [-it, 7] }, [7, -2], [7, 0], [7, 2.5], [-2**62, -1]) { |a, b| a.divmod(b) }
check(:sign, -> { [it % 3 - 1] }, [-2**70], [0.5]) { |n| [n.positive?, n.negative?] }
check(:limits, -> { [it % 3 * 2, 1, 3] }, [2, 3, 1], [2, nil, 1], [2, 2.5, 3], [5, 1, 2**70]) do |n, low, high|
  [(n.between?(low, high) rescue $!.class), (n.clamp(low, high) rescue $!.class)]
end

def takes(first, second = :none, *rest, key: nil) = [first, second, rest, key]
ruby2_keywords def collect(*all) = all
check(:splat, -> { [[it, 2]] }, [[1]], [[]], [[1, 2, 3]], [collect(1, key: 2)], [[1, { key: 2 }]], [7]) { |list, _| takes(*list) }

KINDS = Array.new(6) { |n| Class.new { attr_reader :size; define_method(:initialize) { @size = n }; def set? = defined?(@mark) }.new }
hidden = Class.new { private attr_reader :size }.new
check(:attribute, -> { [KINDS[it % 6]] }, ["text"], [hidden], [nil], [Struct.new(:a, :b).new]) { |item| item.size }
check(:defined, -> { [KINDS[0].dup, it.odd?] }) do |item, marks|
  [item.set?, (item.instance_variable_set(:@mark, nil) if marks), item.set?]
end
check(:named, ->(_) { [+"set?"] }, [+"size"], [+"none"], [+"\xff"], [:size]) do |name|
  [KINDS[1].send(name), KINDS[1].send(String === name ? name.replace("frozen?") : name)]
end
