# An operand keeps its value when a later one changes the variable that it came from.
def operands
  x = 1
  p x + (x = 10)
  bump = -> { x += 1 }
  p x + bump.call
  x += bump.call
  p x
  list = [1, 2]
  p [*list, list.pop]
  p((x = 5) && nil || x)
end
operands

def kept_from_ensure
  x = 1
  return x
ensure
  x = 2
end
p kept_from_ensure

def no_partial_result
  x = :old
  begin
    x = (1 && raise)
  rescue
    p x
  end
  x = begin; :new; ensure; p x; end
  x = [*[x], x]
end
p no_partial_result

def note(value) = (p value; value)
a, b = [0], [0]
note(a)[note(0)], note(b)[0] = note(1), note(2)
p a, b

def splat_then_block(*args) = args
list = [1, proc {}]
p splat_then_block(*list, &list.pop).size

# A repeated keyword is evaluated each time, and passed in its last position.
def all_keywords(**given) = given
$VERBOSE = nil
p eval("all_keywords(a: p(1), b: p(2), a: p(3))"), eval("all_keywords(*[], a: 1, b: 2, a: 3)")
