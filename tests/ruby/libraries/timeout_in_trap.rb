require "timeout"
Timeout.timeout(60) { }
answers = Queue.new
trap(:USR1) { answers << Timeout.timeout(60) { :finished } }
Process.kill(:USR1, $$)
p answers.pop
