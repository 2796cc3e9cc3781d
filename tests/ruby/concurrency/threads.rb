Thread.report_on_exception = false
def asleep(thread) = thread.tap { Thread.pass until thread.stop? }

queue = SizedQueue.new(2)
consumer = Thread.new { Enumerator.produce { queue.pop }.take_while(&:itself).sum }
1.upto(100) { queue << _1 }
queue.close
p consumer.value

mutex = Mutex.new
count = 0
Array.new(4) { Thread.new { 20.times { mutex.synchronize { count = count.tap { Thread.pass } + 1 } } } }.each(&:join)
p count

# A thread that never waits loses its turn all the same.
done = false
spinner = Thread.new { nil until done }
sleep 0.001
done = true
spinner.join

reader, _writer = IO.pipe
blocked = asleep(Thread.new { reader.read(1) })
blocked.raise("interrupted")
p((blocked.join rescue $!))

masked = asleep(Thread.new { Thread.handle_interrupt(Object => :never) { Thread.stop; p :finished } })
masked.kill.wakeup.join

begin
  Queue.new.pop
rescue Exception => error
  p error.class, error.message.lines.first
end

asleep(Thread.new { begin; sleep; ensure; p :killed_at_exit; end })
