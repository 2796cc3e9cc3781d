Warning[:experimental] = false
doubler = Ractor.new(2) { |factor| Ractor.receive.map { _1 * factor } }
doubler << [1, "a"]
p doubler.value

port = Ractor::Port.new
sent = [+"text"]
Ractor.new(port, sent) { |out, copy| out << copy.each(&:upcase!) }
p port.receive, sent

p Ractor.shareable?(sent), Ractor.shareable?(Ractor.make_shareable(sent)), sent[0].frozen?

# Only an object's marking function knows what a Set holds.
p Ractor.shareable?(Set[[]].freeze), Ractor.make_shareable(Set[[+"a"]]).first.then { [it.frozen?, it[0].frozen?] }

# A message shares nothing with its sender.
text = +"a"
{ Hash.new(text) => :default, (text..) => :begin, RuntimeError.new(text) => :message }.each do |holder, reader|
  p Ractor.new(holder, reader) { |copy, name| copy.__send__(name) << "b" }.value, text
end

# Each Ractor has threads of its own, and `exit` ends only that Ractor.
waiting = Ractor.new { Ractor.receive && [Thread.main == Thread.current, Thread.list.size] }
p Thread.list.size, waiting.send(1).value
begin
  Ractor.new { exit }.value
rescue Ractor::RemoteError => error
  p error.cause.class
end
