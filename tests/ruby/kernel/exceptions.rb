def fail_twice
  raise KeyError.new("inner", key: 1)
rescue KeyError
  raise "outer\nsecond line"
end

begin
  fail_twice
rescue => error
  puts error.full_message(highlight: false)
  p error, error.cause.key, error.backtrace_locations.map(&:label)
end

p SystemCallError.new("detail", Errno::ENOENT::Errno), Errno::EAGAIN == Errno::EWOULDBLOCK
p catch(:found) { catch(:other) { throw :found, 1 } }, (throw :lost rescue $!.message)
p loop { raise StopIteration }

def Warning.warn(text, category: nil) = print(text)
warn "a", %w[b c], uplevel: 0

at_exit { p $! }
exit 3
