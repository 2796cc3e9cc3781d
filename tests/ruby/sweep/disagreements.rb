# The smallest calls on which the sweep has disagreed with CRuby.
def show
  p yield
rescue StandardError => error
  p error.class
end

show { [[], [nil]].join("日").then { [it, it.encoding] } }
show { { a: 1, b: 2 }.transform_keys!(a: :c) }
show { (+"a").then { [it].tally.keys.first.equal?(it) } }
show { [[1].fill(7, 3, 0), [1].fill(7, 3, -1), [1].fill(7, 3), [1].fill(7, 3...3), [1].fill(3, 0) { 7 }] }
show { [].zip(nil) }
show { [(..2).last(3), (...2).last(0)] }
[(5..), (..5), (...5)].each { |range| show { [].tap { |probes| range.bsearch { (probes << it).last > (range.end ? -20 : 20) } } } }
show { [Complex(-4, 0), Complex(-4, -0.0), 1 + 2i, -0.0, Float::NAN].map { Math.sqrt(it) } }
show { Math.sqrt(-1) }
show { (2**64) * Complex(2, 0.0) }
show { Enumerator.produce(&->(last) { [last] }).first(2) }
show { "é".encode("UTF-16LE", nil).bytes }
show { {}.then { |looped| looped.hash == looped.update(looped => 1).hash } }
show { Module.new.const_set(:Größe, Class.new(Module)).new.to_s[/::.*?:/] }
show { ["a\0b"].pack("p").unpack("p") }
show { "a".crypt("@a") }
show { Encoding::UTF_8.clone }
show { {}.send(:default_proc=, :fetch).class }
