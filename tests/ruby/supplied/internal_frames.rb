# A method from an `<internal:` file, as RubyGems makes its `require`, passes for a built-in one in backtraces.
eval <<~RUBY, nil, "<internal:wrapper>"
  def wrapped(&) = inner(&)
  def inner(&) = catch(:tag, &)
RUBY

def show(lines) = p(lines.map { it.sub(/\A.*\//, "") })

wrapped { show caller(0) }
wrapped { show caller(1) }
begin
  wrapped { raise "failed" }
rescue => error
  show error.backtrace
end
