# Every way to recurse gets at least as deep as on the reference, and going much deeper raises or succeeds.
# test: balas-only
# test: gc-stress 50000
require_relative "fixtures/recursions"

faults = File.foreach("#{__dir__}/fixtures/reference_depths.txt").flat_map do |line|
  name, *depths = line.split
  next [] unless name.match?(ARGV.fetch(0, ""))

  Recursions::PLACES.keys.zip(depths).filter_map do |place, depth|
    Recursions.reaches?(name, place, Recursions::CEILING)
    "#{name} in #{place} stops short of #{depth}" unless Recursions.reaches?(name, place, Integer(depth))
  end
end
puts faults, "#{faults.size} faults"

Recursions::PLACES.each do |name, place|
  error = place.call do
    Recursions::ALL.fetch("plain").call(Float::INFINITY)
  rescue SystemStackError => error
    error
  end
  puts "#{name}: #{error.message}"
end
