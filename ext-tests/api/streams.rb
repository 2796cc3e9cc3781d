require_relative "fixtures/check"

PATH = File.join(ENV.fetch("SCRATCH"), "lines")

def file(mode)
  File.write(PATH, "één\ntwo")
  File.open(PATH, mode)
end

class Sink
  def write(*parts) = Checks.note("wrote #{parts}") && :written
  def flush = :flushed
end

Checks.run "streams"
