# A TracePoint sees frames that were running before it was enabled.
def double(n)
  n * 2
end
def start(point)
  point.enable
  [1].each { double(_1) }
  begin
    raise "x"
  rescue
    nil
  end
end
events = []
point = TracePoint.new(:line, :call, :return, :b_call, :b_return, :raise) do |seen|
  events << [seen.event, seen.lineno] if seen.path == __FILE__
end
start(point)
point.disable
events.each { p _1 }

# The parameters are those of the running method, not of the first one of its name.
wrapped = Class.new { def run(inner) = inner }.prepend(Module.new { def run(outer, extra = 1) = super(outer) }).new
TracePoint.new(:call) { p it.parameters }.enable { wrapped.run(1) }
