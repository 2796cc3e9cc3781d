# Warnings that libraries avoid, or aim, by leaning on CRuby's exact rules.
# test: options -w
def Warning.warn(message, **) = puts(message.sub("#{__dir__}/", ""))

module Functions
  module_function

  def twice = 1
  module_function :twice

  def replaced = 1
  def self.replaced = 2
end

if Comparable
  def maybe_yielding = 1
else
  def maybe_yielding = yield
end
maybe_yielding { 2 }

# A frame of an internal file counts as a level, but is never blamed.
eval("def internal = yield", binding, "<internal:library>")
internal do
  [0, 1, 2, 3].each { warn "level #{it}", uplevel: it }
  warn "past it", uplevel: 2
end

begin
  eval("class Functions::Yielding; yield; end", binding, "source")
rescue SyntaxError => error
  p error.backtrace, error.backtrace_locations
end
