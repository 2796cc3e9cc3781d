require "digest"
require "digest/bubblebabble"

[Digest::MD5, Digest::SHA1, Digest::SHA256, Digest::SHA512, Digest::RMD160].each do |algorithm|
  puts "#{algorithm} #{algorithm.hexdigest("abc")}"
end
digest = Digest::SHA256.new
1000.times { |n| digest << n.to_s }
p digest.dup.update("x") == digest, digest.base64digest, digest.block_length, digest.reset
p Digest::MD5.bubblebabble("abc")
