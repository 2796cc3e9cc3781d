# test: balas-only
# test: once
# test: standard-library
# Ruby's tools in a prefix made by an executable that is alone, as `cargo install` leaves it.
require_relative "fixtures/prefix_user"
require "pty"
require "expect"

FileUtils.install(BALAS, "tools/balas", mode: 0o755)
puts run!("tools/balas", "--make-prefix", "préfixe", ORIGINAL)
ENV["PATH"] = "#{SCRATCH}/préfixe/bin:#{ENV["PATH"]}"

write("host.c", "void ruby_init(void);\nint main(void) { ruby_init(); }")
run!("cc", "host.c", "-Lpréfixe/lib", "-Wl,-rpath,#{SCRATCH}/préfixe/lib", "-lruby", "-o", "host")
puts run("./host")

FileUtils.mkdir_p("vendor/cache")
run!("gem", "-C", "greet", "build", "greet.gemspec", "-o", "../vendor/cache/greet-1.0.gem")
write("Gemfile", %(source "https://gems.invalid"\ngem "greet"\ngem "rake"\ngem "test-unit"\n))
write("Rakefile", <<~RUBY)
  require "rake/testtask"
  Rake::TestTask.new { it.pattern = "test/*.rb" }
  task(:child) { sh "ruby", "-e", "p defined?(Balas)", verbose: false }
RUBY
write("test/greet.rb", <<~RUBY)
  require "test/unit"
  require "greet"
  class GreetTest < Test::Unit::TestCase
    def test_engine = assert(defined?(Balas))

    def test_explained_failure
      assert { [1, 2].size == GREETING }
    end
  end
RUBY
run!("bundle", "install", "--local")
puts run!("bundle", "exec", "greet"), run!("bundle", "exec", "rake", "child")
puts run("bundle", "exec", "rake", "test").lines.grep(/\A +(assert|\||\d+$)|\A\d+ tests/)

write("lib/thing.rb", "# A *good* thing.\nclass Thing; end\n")
run!("rdoc", "--quiet", "lib")
p File.read("doc/Thing.html").include?("A <strong>good</strong> thing")

write("typo.rb", "p [1].frist + 1\n")
puts run("ruby", "typo.rb")

PTY.spawn({ "TERM" => "dumb" }, "irb", "--nocolorize", "--no-pager", "--prompt", "simple") do |screen, keys, irb|
  wait_for = ->(pattern) { screen.expect(pattern, 30)&.last or abort "irb did not show #{pattern.inspect}" }
  wait_for.(/(>> )/)
  keys.print "def twice(x) = x * 2\r"
  wait_for.(/(=> :twice).*>> /m)
  keys.print "[twice(21), defined?(Balas)]\r"
  puts wait_for.(/(=> \[.*?\]).*>> /m)
  keys.print "show_source twice\r"
  puts wait_for.(/From: .*(def twice.*2).*>> /m)
  keys.print "puts :busy.upcase; loop { }\r"
  wait_for.(/(BUSY)/)
  keys.print "\C-c"
  puts wait_for.(/(IRB::Abort).*>> /m)
  keys.print "exit\r"
  p Process.wait2(irb).last.success?
end

FileUtils.rm_rf(%w[préfixe tools])
