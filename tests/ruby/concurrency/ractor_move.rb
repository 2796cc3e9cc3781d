Warning[:experimental] = false
def size_of(object) = object.size

Holder = Struct.new(:held)
inner = +"inner"
[+"text", [inner], { a: [] }, Holder.new(+"a"), "frozen".freeze, Time.at(0), proc {}].each do |message|
  ractor = Ractor.new { Ractor.receive }
  size_of(message) if message.respond_to?(:size)
  ractor.send(message, move: true)
  p ractor.value, Ractor::MovedObject === message
  size_of(message)
rescue Ractor::Error => error
  p error
end
p Ractor::MovedObject === inner
