require "data"
require_relative "fixtures/show"

# The bag is old by the time it takes young strings, and it has no write barrier.
bag = Bag.new
$kept = "only C holds this " * 3
4.times { GC.start }
200.times do |n|
  bag << "item #{n}"
  GC.start(full_mark: false) if n % 20 == 0
end
GC.start
p Bag.items_of(bag) == Array.new(200) { "item #{it}" }, $kept

1000.times { Bag.new }
GC.start
p Bag.live < 100

p copies(3), copies(500) == Array.new(500, &:to_s)
[nil, "text", Object.new].each { |other| show { Bag.items_of(other) } }
