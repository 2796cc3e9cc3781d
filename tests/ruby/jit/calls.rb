# Direct calls and inlining: every parameter form, polymorphism, super, new, and backtraces through inlined frames.
def every(a, b = a + 1, *c, d, e:, f: e * 2, **g) = [a, b, c, d, e, f, g]
def wide(a, b, c, d, e, f, g, h, i) = a > 0 ? wide(a - 1, c, d, e, f, g, h, i, b) : [b, c, d, e, f, g, h, i]
def pair(a, b) = [b, a]

class Shape
  attr_accessor :size
  def initialize(size) = @size = size
  def area = size * size
  define_method(:scaled) { |by| area * by }
end

class Circle < Shape
  def initialize(size) = (@round = true; super)
  def area = super * 3
end

SHAPES = [Shape, Circle, *Array.new(4) { Class.new(Shape) }].freeze
Point = Struct.new(:x, :y)

def inner(value) = value.succ
def middle(value) = [value].map { inner(it) }
def outer(value) = middle(value)

12.times do |round|
  p [every(1, 2, e: 3), every(1, 2, 3, 4, e: 5, f: 6, z: 7), wide(round, 1, 2, 3, 4, 5, 6, 7, 8)]
  p((pair(*[1, 2, 3].first(round < 10 ? 2 : 3)) rescue $!.message))
  shape = SHAPES[round / 2].new(round)
  shape.size += 1
  point = Point.new(round, 2)
  point.y = point.x
  p [shape.area, shape.scaled(2), shape.send(:size), shape.is_a?(Circle), shape.respond_to?(:area), point.to_a]
  shape.freeze if round == 11
  p(((shape.size = 0) rescue $!.class))
  p((outer(round < 11 ? round : nil) rescue $!.backtrace_locations.map { [it.lineno, it.label] }))
end

# A site that has seen Ranges is inlined with a fresh object of another, unstable class.
class Steps
  def each = yield(1)
end
def total(source) = (sum = 0; source.each { sum += it }; sum)
def mixed = total(Steps.new) + total(1..3)
p Array.new(20) { |round| Steps.new.singleton_class if round == 8; mixed }.uniq

# A protected method answers only its kin.
class Guarded
  def peek(other) = other.secret
  def self.spy = proc { |other| other.secret }
  protected def secret = 1
end
spy = Guarded.spy
guarded = Guarded.new
p Array.new(60) { |turn| [guarded.peek(guarded), ((turn < 50 ? guarded : 0).instance_exec(guarded, &spy) rescue $!.class)] }.uniq
