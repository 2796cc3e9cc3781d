# power_assert counts the frames above these events.
depths = []
trace = TracePoint.new(:c_call, :c_return) { |point| depths << [point.callee_id, caller_locations(1, 1)[0].label] }
trace.enable { 1.to_s }
p depths
