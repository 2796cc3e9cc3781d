time = Time.utc(2024, 2, 29, 23, 59, 59.25r)
p time, time + 1, time.round, time - Time.utc(2024), time.to_a, time.getlocal("+05:30"), time.subsec
p Time.at(1.1).utc, Time.at(0, 5, :millisecond, in: "-03:00"), Time.new("2020-12-24T15:56:57.5Z"), Time.utc(10**12)
puts time.strftime("%a %-d %^b %Y %l:%M%P %j %G-W%V %3N %:z %10A|%_5m|%Q"), time.xmlschema(3)

exact = Time.at(1/3r, in: "+09:00")
p Marshal.load(Marshal.dump(exact)), Marshal.dump(Time.utc(1800))

ENV["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
p Time.local(2024, 3, 10, 2, 30), Time.local(2024, 11, 3, 1, 30), Time.local(2024, 7).zone

zone = Object.new
def zone.utc_to_local(time) = time + 3600
def zone.local_to_utc(time) = time - 3600
def zone.abbr(_) = "ONE"
puts Time.new(2000, 1, 1, in: zone).strftime("%F %T %z %Z"), Time.at(0, in: zone)

begin
  Time.utc(2000, 13)
rescue ArgumentError => error
  p error
end
