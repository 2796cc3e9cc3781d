# Inline Array, String and Hash operations, with the odd cases that they hand over.
def read(list, index) = [list[index], list[-1], list.first, list.last, list.size, list.empty?]
def write(list, index) = (list[index] = index.to_s; list << index; list.pop; list)
def bytes(text, index) = [text.getbyte(index), text.size, text.bytesize, text == "abc", text != "abc", "#{index}:#{text}"]
def poke(text, byte) = (text.setbyte(0, byte); text << "!"; [text, text.valid_encoding?, text.size])
def probe(table, key) = [table[key], table.key?(key), table[key] = 1, table.size]
def unpack(value) = (a, b = value; c, *d, e = value; [a, b, c, d, e])

10.times { read([1, 2], 1); write([1, 2], 0); bytes("abc", 1); poke(+"abc", 65); probe({ a: 2 }, :a); unpack([1, 2, 3]) }
3.times do
  p read([], 0), read([1, 2], -2), read([1, 2], 5), read([1, 2], 0..0), read([1, 2], 1.9)
  p write([1], 3), write([1], -1), (write([1].freeze, 0) rescue $!.class)
  long = Array.new(300, 0)
  copy = long.dup
  p write(copy, 0).first, long.first
  p bytes("é", -1), bytes("", 0), poke(+"abc", 200), poke(+"é", 65), (poke("abc".freeze, 65) rescue $!.class)
  p probe(Hash.new(5), "k"), probe(Hash.new { |_, key| key }, [1]), probe({ 1.5 => 0 }, 1.5)
  p unpack(1), unpack([]), unpack([1, 2, 3, 4])
end

def tree(depth) = depth == 0 ? [nil, nil] : [tree(depth - 1), tree(depth - 1)]
def count(left, right) = left.nil? ? 1 : 1 + count(*left) + count(*right)
kept = []
20.times { |n| kept[n % 3] = tree(5); kept << "item #{n}" }
p kept.first(3).sum { count(*it) }, kept.last
