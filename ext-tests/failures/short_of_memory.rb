# `xmalloc` collects garbage before it gives up.
# test: once
require "short_of_memory"

PIECE = 40 << 20
Process.setrlimit(:AS, File.read("/proc/self/status")[/VmSize:\s*(\d+)/, 1].to_i * 1024 + 11 * PIECE)
kept = Array.new(10) { "a" * PIECE }
begin
  allocate_and_free(5 * PIECE)
rescue NoMemoryError => error
  p error
end
kept.fill(nil)
p allocate_and_free(5 * PIECE)
