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
