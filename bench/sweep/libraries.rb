# Small jobs for the standard library.

require_relative "../sweep"
%w[base64 bigdecimal cgi/escape csv date delegate digest erb forwardable ipaddr json logger matrix optparse ostruct pp prime
   securerandom shellwords stringio time timeout tsort uri yaml zlib].each { require it }

SETUP = <<~'RUBY'
  records = Array.new(n / 8 + 1) { { "id" => it, "name" => "user <#{it}>", "score" => it / 7.0, "tags" => %w[a b] } }; table = records.map { it.values.first(3) }
  json = JSON.generate(records); yaml = YAML.dump(records); csv = table.map(&:to_csv).join; text = records.map { it["name"] }.join(" "); deflated = Zlib.deflate(json)
  source = "<% records.each do |r| %><li><%= ERB::Util.h(r['name']) %>: <%= r['score'].round(2) %></li>\n<% end %>"; template = ERB.new(source); query = URI.encode_www_form(table.map { it.first(2) })
  logger = Logger.new(File.open(File::NULL, "w")); t = Time.utc(2020, 1, 2) + n; date = Date.new(2020, 1, 2); uri = URI("https://example.com/a/b?c=d"); matrix = Matrix.build(6) { |i, j| (i * j + n) % 7 + (i == j ? 9 : 0) }
  delegator = SimpleDelegator.new(records); stack = Stack.new(records); edges = (0..n / 8).to_h { [it, it == 0 ? [] : [it / 2]] }; network = IPAddr.new("192.0.2.0/24")
RUBY

class Stack
  extend Forwardable
  def_delegators :@items, :size, :first

  def initialize(items) = @items = items
end

Sweep.run(SETUP, DATA.read, warm_up: 0.06)

__END__
JSON.generate(records)  JSON.pretty_generate(records)  JSON.parse(json)  JSON.parse(json, symbolize_names: true)  YAML.dump(records)  YAML.safe_load(yaml, aliases: true)  CSV.parse(csv)  CSV.parse(csv, headers: %w[a b c], converters: :numeric).map(&:to_h)  CSV.generate { |out| table.each { out << it } }
ERB.new(source).src  template.result_with_hash(records:)  records.pretty_inspect  CGI.escapeHTML(text)  CGI.escape(text)  Shellwords.split(text)  text.shellescape  Base64.urlsafe_encode64(text)  Digest::SHA256.hexdigest(text)  Zlib.crc32(text)  Zlib.inflate(deflated)
OptionParser.new { |o| o.on("-v", "--verbose"); o.on("-n", "--count N", Integer) }.parse(%w[-v --count 3 file])  logger.info("started")  logger.debug { "n is #{n}" }  SecureRandom.hex.size  SecureRandom.uuid.size  SecureRandom.alphanumeric(16).size  Timeout.timeout(5) { 1 }
Time.parse("2020-01-02 03:04:05 UTC")  Time.iso8601("2020-01-02T03:04:05Z")  Time.strptime("2020-01-02 +0000", "%F %z")  t.httpdate  t.rfc2822  t.to_date  Date.parse("2 Jan 2020")  (date >> 1).strftime("%F")  (date..date + n / 8).count(&:sunday?)  date.to_time.class
URI.parse("https://example.com/a/b?c=d#e").host  (uri + "../x").to_s  URI.encode_www_form(table.map { it.first(2) })  URI.decode_www_form(query)  network.include?(IPAddr.new("192.0.2.7"))  IPAddr.new("2001:db8::1").to_s  OpenStruct.new(records[0]).name  delegator.size  stack.first
(matrix * matrix).trace  matrix.inverse.trace  matrix.determinant  (n * 7919 + 1).prime_division  Prime.first(n / 8)  (BigDecimal("1.25") * n / 3).round(2).to_s  TSort.tsort(edges.method(:each_key), ->(node, &visit) { edges[node].each(&visit) })
