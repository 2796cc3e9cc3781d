# Inlined blocks: outer variables, break, next and return, and exits taken while several scopes are inlined.
def pairs(list)
  total = 0
  list.each { |a| list.each_with_index { |b, index| total += a * b + index } }
  total
end

def first_above(list, limit)
  list.each { |n| return n if n > limit }
  :none
end

def until_negative(list) = list.each { |n| next if n == 0; break [:stopped, n] if n < 0 }

def guarded(log)
  yield
ensure
  log << :ensure
end

def through_ensure(log) = [1, 2].each { |n| guarded(log) { return n if n == 2 } }

def keep(&block) = block
def counter(start)
  count = start
  step = keep { count += 1 }
  3.times { step.call }
  [count, step]
end

def spread(rows) = rows.map { |a, b| [b, a] }
def twice = [yield(1), yield(1, 2), yield([3, 4])]

12.times do |round|
  log = []
  numbers = round < 9 ? [1, 2, 3] : [1, 2.5, 2**62]
  results = [pairs(numbers), first_above(numbers, 2), first_above(numbers, 2**70), until_negative([1, 0, 5 - round])]
  results << through_ensure(log) << log << counter(round).then { |count, step| [count, step.call] }
  results << spread(round < 9 ? [[1, 2]] : [[1], 2, [3, 4, 5]]) << twice { |a, b = 9, *c| [a, b, c] } << twice { |a| a }
  p results
end

def nested_loops(limit)
  sum = row = 0
  while row < limit
    column = 0
    while column < limit
      depth = 0
      (sum += row * column + depth; depth += 1) while depth < 5
      break if column == 7
      column += 1
    end
    sum += 0.5 if row == 8
    row += 1
  end
  sum
end
p nested_loops(10)

def rescuing(list) = list.sum { |n| begin; 10 / n; rescue ZeroDivisionError; -1; end }
8.times { |n| print rescuing([1, 2, 6 - n]), " " }
early = ->(list) { list.each { |n| return n if n.even? }; 0 }
8.times { |n| print early.([1, n, 3]), " " }
puts

# What is passed with & is a Proc only after the check, also inside a loop.
def each_twice = (yield 1; yield 2)
def passing(block) = (count = 0; (each_twice(&block) if block; count += 1) while count < 3; count)
def passing_constant = (each_twice(&1) rescue $!.class)
p Array.new(12) { |round| [passing(round < 9 ? proc { it } : :succ), passing_constant] }.uniq
