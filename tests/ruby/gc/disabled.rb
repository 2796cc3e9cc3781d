# While the collector is disabled, garbage can be listed, which is how memory profilers count allocations.
Litter = Struct.new(:number)
GC.disable
count = GC.count
litter = Array.new(300) { Litter.new(it) }
litter.clear
p ObjectSpace.each_object(Litter).sum(&:number), GC.count - count

# Whatever the core library has left behind is whole.
Marshal.load(Marshal.dump([1..2, { a: "b" * 99 }, 2**80, /a/.match("a").to_a, format("%5s", :a), [3, 1].sort_by(&:-@)]))
kept = [String, Array, Hash, Range, Struct, MatchData].flat_map { ObjectSpace.each_object(it).to_a }
GC.enable
GC.start
p kept.grep(Litter).sum(&:number), kept.grep(String).include?("b" * 99)
