# A signal that reaches a child before it has run any Ruby is not lost.
# test: once
statuses = Array.new(100) do
  child = fork { sleep 5 }
  Process.kill(:TERM, child)
  Process.wait2(child).last.termsig
end
p statuses.uniq
