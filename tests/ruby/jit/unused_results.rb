# An operation whose result nothing uses still raises.
%w[x.to_i x.floor x.ceil x.round x.truncate Integer(x) x.div(2) Math.sqrt(x) {a:1,b:x.to_i}[:a]].each do |operation|
  run = eval("$VERBOSE = nil; ->(x) { #{operation}; :unused }")
  200.times { run.call(1.5) }
  p [operation, *[Float::NAN, -Float::INFINITY, 1e30].map { run.call(it) rescue $!.class }]
end
