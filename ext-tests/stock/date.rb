require "date"

date = Date.new(2024, 2, 29)
p date, date >> 12, date + 365, date - Date.new(2000, 1, 1), date.cweek, date.leap?
puts date.strftime("%A %-d %B %Y, day %j"), date.iso8601, date.httpdate
p Date.parse("3rd Feb 2001"), Date.strptime("2001 04 6", "%Y %U %w"), Date._parse("Sat Aug 28 21:45:09 JST 1999")
moment = DateTime.new(2001, 2, 3, 4, 5, 6.5r, "+07:00")
p moment, moment.new_offset(0).iso8601(3), moment.to_time, moment <=> date
p date.step(date + 2).map(&:day), { date => 1 }[Date.new(2024, 2, 29)], Marshal.load(Marshal.dump(moment)) == moment
begin
  Date.new(2023, 2, 29)
rescue Date::Error => error
  p error
end
