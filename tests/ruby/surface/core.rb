# Compares the core library's constants, ancestors, methods, visibility and arity with those recorded from the reference.
# It prints each difference that differences.txt does not list, and each line of that file that no longer applies.
#
# test: balas-only
# test: gc-stress 2000
require_relative "fixtures/survey"

lines_of = ->(name) { File.readlines("#{__dir__}/fixtures/#{name}", chomp: true) }

ours = Survey.facts
theirs = lines_of.call("reference.txt").to_h { it.split(" ", 2) }
known = lines_of.call("differences.txt").grep_v(/\A(#|\z)/).flat_map do |line|
  kind, *subjects = line.split
  subjects.map { "#{kind} #{it}" }
end

differences = (theirs.keys | ours.keys).reject { ours[it] == theirs[it] }.to_h do |subject|
  kind = if !ours.key?(subject) then "missing" elsif theirs.key?(subject) then "differs" else "extra" end
  ["#{kind} #{subject}", "#{theirs.fetch(subject, 'nothing')} in the reference, #{ours.fetch(subject, 'nothing')} here"]
end
covers = ->(entry, difference) { entry.end_with?("...") ? difference.start_with?(entry[..-4]) : difference == entry }

differences.each { |difference, detail| puts "#{difference}: #{detail}" if known.none? { covers.call(it, difference) } }
known.each { |entry| puts "no longer so: #{entry}" if differences.each_key.none? { covers.call(entry, it) } }

puts "What a program sees of Balas:"
p Balas.constants.sort
p ObjectSpace.each_object(Module).filter_map(&:name).grep(/Balas/).sort
p defined?(Balas::Arrays)
[2, 1].sort_by { p caller.grep(/Balas|internal/) if it == 1; it }
