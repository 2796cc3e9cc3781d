# In a child, a fiber that ends with nobody to return to goes back to the one that forked, not to the parent's work.
$stdout.sync = true
Fiber.new do
  Fiber.new do
    Process.wait(fork { p Fiber.new { :transferred }.transfer })
    p :parent
  end.transfer
  p :resumed
end.resume
p :root

ended = []
TracePoint.new(:thread_end) { ended << it.self.class }.enable(target_thread: nil) do
  Thread.new { Thread.current.report_on_exception = false; raise "failed" }.join rescue nil
end
p ended
