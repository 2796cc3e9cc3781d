# Everyday regexp work: a lexer, escaping, log parsing, searches through a megabyte, split and scan.

require "strscan"

# Repeatable on any Ruby, whatever its Random does.
seed = 12_345
pick = ->(items) { items[(seed = (seed * 1_103_515_245 + 12_345) % 2**31) / 65_536 % items.size] }
words = %w[the of and request server handles every morning quietly window garden between letter Harbour Monday].freeze
rare = ["Sherlock", "WATSON", "moriarty", "ann.lee@example.org", "<b>", "R&D", "\"quoted\""].freeze

prose = Array.new(160_000) { |index| index % 97 == 0 ? pick.(rare) : pick.(words) }
  .each_slice(12).map { |line| "#{line.join(" ")}.\n" }.join
source = Array.new(4000) { |index| "#{pick.(words)}_#{index} = f(#{index}.5, \"#{pick.(words)}\") * 2 # note\n" }.join
log = Array.new(5000) do |index|
  %(10.0.#{index % 256}.#{index % 7} - - [12/Mar/2026:10:#{index % 60}:07 +0000] "GET /#{pick.(words)}/#{index} HTTP/1.1" 200 #{index})
end
markup = Array.new(5000) { "<a href=\"/#{pick.(words)}\">#{pick.(words)} & #{pick.(words)} #{pick.(words)}</a>" }
escapes = { "&" => "&amp;", "<" => "&lt;", ">" => "&gt;", '"' => "&quot;", "'" => "&#39;" }.freeze

def measure(label)
  result = nil
  times = Array.new(40) do
    start = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
    result = yield
    Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - start
  end
  puts "#{label} #{result}"
  $stderr.puts "time #{label} #{times.min}"
end

def count_tokens(source)
  scanner = StringScanner.new(source)
  count = 0
  until scanner.eos?
    next if scanner.skip(/\s+|#.*/)

    token = scanner.scan(/[a-z_]\w*/i) || scanner.scan(/\d+(?:\.\d+)?/) || scanner.scan(/"(?:[^"\\]|\\.)*"/) ||
            scanner.scan(%r{[-+*/=(),]})
    count += token.size
  end
  count
end

measure("lexer") { count_tokens(source) }
measure("escape") { markup.sum { |line| line.gsub(/[&<>"']/, escapes).size } }
measure("log") do
  log.sum do |line|
    match = /\A(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+) [^"]*" (\d{3}) (\d+)\z/.match(line)
    match[1].size + match[4].size + match[6].to_i
  end
end
measure("alternation") { prose.scan(/sherlock|watson|moriarty|lestrade|mycroft/i).size }
measure("email") { prose.scan(/[\w.+-]+@[\w-]+\.[\w.-]+/).size }
measure("split") { prose.split(/[\s.]+/).size }
measure("scan") { prose.scan(/\w+/).size }
measure("gsub_block") { markup.sum { |line| line.gsub(/\b[a-z]/) { |letter| letter.upcase }.size } }
