# RubyGems copies out of a GzipReader, whose `to_io` gives the compressed stream.
require "stringio"
require "zlib"
out = StringIO.new
p IO.copy_stream(Zlib::GzipReader.new(StringIO.new(Zlib.gzip("payload"))), out), out.string
