# Which line a long statement counts for, the order and extent of branches, and a file that is loaded again.
require "coverage"
Coverage.start(lines: true, branches: true)
path = File.join(ENV.fetch("SCRATCH"), "reloaded.rb")
File.write(path, "a = 1\n\nb = 2\n" * 20)
load path
File.write(path, <<~RUBY)
  list = [
    rand,
    2
  ]
  first, second =
    if list.empty?
      []
    elsif (list.size == 2)
      list
    end
  table = {
    kind: :fixed,
    first:
  }
  table.clear unless
    first
  case second
  when 1
  when 2 then nil&.size = 1
  end
  list&.each { it }
RUBY
load path
counts = Coverage.result.fetch(path)
p counts[:lines]
counts[:branches].each { p it }
