require "json"

p JSON::Parser, JSON.generator
text = '{"name":"caf\u00e9","list":[1,-2.5e3,null,true,12345678901234567890123],"nested":{"empty":[]}}'
p document = JSON.parse(text)
p JSON.parse(text, symbolize_names: true, freeze: true).then { [it.keys, it.frozen?] }
puts JSON.generate(document), JSON.pretty_generate(document)
puts({ symbol: :value, 1 => "line\nbreak", float: 0.1 }.to_json)

class Point
  def to_json(*) = '"point"'
end
puts [Point.new].to_json

["[1,", "[" * 200, '{"a" 1}'].each do |bad|
  JSON.parse(bad)
rescue JSON::JSONError => error
  p error
end
begin
  JSON.generate(Float::NAN)
rescue JSON::GeneratorError => error
  p error
end
