puts "never printed"
def broken(
  1 +
end
