require "onig"

def try(syntax, source, text, options = 0, search_options = 0)
  p [syntax, source, search(syntax, source, text, options, search_options)]
end

syntaxes = %i[asis basic extended emacs grep gnu java perl58 perl58_ng perl python ruby]
syntaxes.each do |syntax|
  puts "#{syntax} #{syntax_bits(syntax)}"
  ["(a|b)+", '\(a\)\1', 'a\{2\}', '\d+$', "a.b"].each { try(syntax, it, "(a|b)+ aa a\nb 12\n3") }
end

try :ruby, '(?<word>\p{Hiragana}+)\s\k<word>', "é ああ ああ"
try :ruby, '\u00e9|\xE3\x81\x82', "あé"
try :ruby, '\xff.', "a\xFF\xFE".b
try :ruby, "straße", "STRASSE", 1
try :ruby, "a . b", "a\nb", 2 | 4
try :ruby, "a|ab|abc", "abc", 1 << 4
try :ruby, "a*", "baa", 1 << 5
try :ruby, "(a)(?<n>b)", "ab", 1 << 8
try :ruby, "(a)(b)", "ab", 1 << 7
try :ruby, "^a|b$", "ab", 0, 1 << 9
try :ruby, "^a|b$", "ab", 0, 1 << 9 | 1 << 10
try :ruby, '\Aa|b\z', "ab", 0, 1 << 11
try :perl, '\Q.*\E(?<n>é)\K\R', "a.*é\r\n"
try :perl, "(?s)a.(?m)^b", "a\nb"
try :perl, '\w+', "éa"
try :python, "(?P<x>a+)(?P=x)", "aaaa"
try :java, '[a-z&&[^b]]++\w', "abcd1é"
try :perl, "b.".encode("UTF-16LE"), "abあ".encode("UTF-16LE")
try :perl, "い.".encode("EUC-JP"), "あいう".encode("EUC-JP")

%i[ruby perl].product(["(", "[a", "[b-a]", "*", '\1', '\k<nope>', '\p{nope}', "(?<1>.)", "a\\", "a{100001}"]) do |syntax, source|
  try syntax, source, "é"
end
try :ruby, "\\k<#{"long" * 20}>", "é"

p copy_of_local(:ruby, "(?<first>é)(.)(?<second>b)", "ÉaB"), copy_of_local(:perl, "(?<first>é)(.)", "ÉaB")
p copy_of_regexp(/^(?<x>é)|b/i, "éB")
p initialized(1 << 6, "UTF-8"), initialized(0, nil), initialized(1 << 7 | 1 << 8, "UTF-8")
%i[ruby perl].each { p scan(it, '\d+', "1 22 333"), scan(it, "x*", "éxx"), scan(it, ".", "abcdefg") }
p without_lock

p define_like, syntax_bits(:like)
try :like, "a_c%.", "xabc\n*."
p set_default_syntax(:grep)
try :default, 'a\|b', "b"
p set_default_syntax(nil)
try :default, 'a\|b', "b"

puts set_limits(8, 200, 0)
try :ruby, "#{"(" * 20}a#{")" * 20}", "a"
p search(:ruby, "(a|b)*c", "#{"ab" * 5000}c", 0, 0)
try :ruby, "straße", "STRASSE", 1
puts set_limits(0, 0, 1 << 30)

def Warning.warn(message) = puts(message)
try :ruby, "a]", "a]"
silence
try :ruby, "a]", "a]"

puts swap_default_encoding("UTF-8"), swap_default_encoding("BINARY")
p lengths("éa\0b"), lengths("aあ".encode("UTF-16BE")), lengths("ab")
upcase, downcase, titlecase = 1 << 13, 1 << 14, 1 << 15
p map_case("éab C", upcase), map_case("ab C", upcase | titlecase), map_case("ab", downcase), map_case("A\xFF", downcase)
puts start_and_end
