# A Ractor is the `self` of its block, and its own steps do not hide the program's methods.
Warning[:experimental] = false
def start = :start
def finish = :finish
def number = :number

p Ractor.new { [start, finish, number] }.value
