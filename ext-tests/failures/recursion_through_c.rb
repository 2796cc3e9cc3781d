require "recursion_through_c"

def descend = bounce

%i[descend descend_in_c descend_in_c].each do |name|
  send(name)
rescue SystemStackError => error
  p error
end
