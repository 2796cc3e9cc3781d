# ActiveRecord's tests pass Fiber.new the arguments of Thread.new.
p Fiber.new(1, 2) { |*given| given }.resume
p((Fiber.new(1, blocking: true) { } rescue $!))
