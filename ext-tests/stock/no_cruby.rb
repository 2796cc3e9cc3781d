# Each of these extensions names libruby.so.4.0 and has an RPATH that leads to CRuby's.
# test: balas-only
require "json"
require "strscan"
require "stringio"
require "digest/sha2"
require "date"
require "erb/escape"

mapped = File.readlines("/proc/self/maps", chomp: true).map { File.basename(it) }.uniq
p %w[parser.so generator.so strscan.so stringio.so digest.so sha2.so date_core.so escape.so] - mapped
p mapped.grep(/libruby/), RUBY_DESCRIPTION.include?("+BALAS")
