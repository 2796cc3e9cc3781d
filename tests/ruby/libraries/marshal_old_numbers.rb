# Ruby 1.8 dumped Rational and Complex as plain objects, and old Date dumps hold them.
p Marshal.load("\x04\b[\ao:\rRational\a:\x0F@numeratori\b:\x11@denominatori\a@\x06")
p Marshal.load("\x04\bo:\fComplex\a:\n@reali\x06:\v@imagei\a")
begin
  Marshal.load("\x04\bo:\rRational\x00")
rescue TypeError => error
  p error
end
