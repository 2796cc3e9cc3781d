# A Ractor that redirects its output does not redirect the main one's.
# test: options -W:no-experimental
# test: once
class Recorder < Array
  def write(*texts) = concat(texts).size
end

recorded = Ractor.new do
  $stdout = $stderr = Recorder.new
  puts "out"
  Thread.new { warn "error" }.join
  $stdout.join
end
p recorded.value, $stdout == STDOUT, $stderr == STDERR
