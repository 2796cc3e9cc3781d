# A Ractor cannot reach what the main one may change, even through a warm cache.
Warning[:experimental] = false
Thread.report_on_exception = false
class Shared
  @@count = 1
  OPEN = +"open"
  SEALED = "sealed".freeze
  def self.count = @@count
  def self.open = OPEN
end
def attempt(&body)
  p Ractor.new(&body).value
rescue => e
  p e.cause || e
end
1000.times { Shared.open }
$global = local = 1
attempt { $global }
attempt { Shared.count }
attempt { Shared.open }
attempt { [Shared::SEALED, $VERBOSE, Float::INFINITY, Encoding::UTF_8, RUBY_VERSION.frozen?, File::SEPARATOR] }
attempt { Shared::LATE = +"" }
attempt { [1].map { local } }
p Shared.open
