# An extension's own tzset, between two looks at the same TZ.
require "date"

2.times do
  ENV["TZ"] = "EST5"
  p Time.at(0).utc_offset
  ENV["TZ"] = "JST-9"
  p DateTime.now.zone
end
