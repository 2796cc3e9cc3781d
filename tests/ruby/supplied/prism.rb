# What Prism.dump writes, the standard library reads back.
# test: gc-stress 50000
require "prism"

source = <<~'RUBY'
  # frozen_string_literal: true
  =begin
  =end
  def größe(a, b = -2**70, *, k: 1.5r, **) = a&.b[__FILE__, $1, 2.5] { _2 }
  unused = <<~TEXT
    é\n#{1 if /x/}
  TEXT
  1 +
  __END__
RUBY
facts = ->(result) { [result.value.inspect, result.comments.map(&:slice), result.magic_comments.map(&:key), result.data_loc&.slice,
                      (result.errors + result.warnings).map { [it.type, it.message, it.level, it.location.start_line] }] }
[source, "", "# encoding: binary\n:é", File.read(__FILE__)].each do |text|
  dumped = Prism.dump(text, line: -3)
  p [dumped.encoding, facts[Prism.load(text, dumped)] == facts[Prism.parse(text, line: -3)]]
end
p Prism.load(File.read(__FILE__), Prism.dump_file(__FILE__)).success?, Prism.parse("def f(&nil) end").success?
p Prism.parse("__FILE__", frozen_string_literal: true).value.statements.body[0].static_literal?

["", "U m*", "s!<3 # note\nG@*x*P*", "C!", "l<>", "%", "a99999999999999999999"].product(%i[pack unpack]) do |format, variant|
  parsed = Prism::Pack.parse(:v3_2_0, variant, format)
  p parsed.encoding, parsed.directives.map { [it.source, it.type, it.signed, it.endian, it.size, it.length_type, it.length] }
rescue ArgumentError, RangeError => error
  p error
end
