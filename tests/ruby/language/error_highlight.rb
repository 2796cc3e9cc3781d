# A backtrace location leads back to the expression that failed.
# test: gc-stress 20000
require "error_highlight"
def takes_one(_) = nil
[-> { [1].first.missing + 2 }, -> { Object::Missing::Deeper }, -> { 1 + nil }, -> { takes_one(1, 2) }].each do |attempt|
  attempt.call
rescue => e
  puts e.detailed_message(highlight: false).gsub(/\S+\.rb/, "FILE")
end
