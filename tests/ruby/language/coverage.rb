# Lines, branches and methods are counted as CRuby counts them.
# test: gc-stress 20000
require "coverage"
Coverage.start(:all)
require_relative "fixtures/covered"
counts = Coverage.result.find { |path, _| path.end_with?("covered.rb") }.last
p counts[:lines]
counts[:branches].map { |fork, ways| [fork.values_at(0, 2..), ways.map { |way, count| [way.values_at(0, 2..), count] }.sort] }.sort.each { p _1 }
counts[:methods].sort_by { |key, _| key[1] }.each { p _1 }
