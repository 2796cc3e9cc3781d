# A call that is compiled before it has ever run still warns about a block that its method ignores.
def Warning.warn(message) = puts(message[/the block passed to '.*?'/])
$VERBOSE = true

def ignores = 1
def yields = yield
class Other
  def ignores = 2
end
def pass_blocks(other) = [ignores { 0 }, yields { 3 }, other.ignores { 0 }]

3.times { p pass_blocks(Other.new) }
