# frozen_string_literal: true

# Writes registry.rs, the names of the encodings in the order of Encoding.list. Run it with the reference Ruby.

SCHEMES = {
  /\AUS-ASCII\z/ => "Ascii", /\AUTF-?8/ => "Utf8", /\ACESU/ => "Cesu8",
  /\AUTF-16BE/ => "Utf16Be", /\AUTF-16LE/ => "Utf16Le", /\AUTF-32BE/ => "Utf32Be", /\AUTF-32LE/ => "Utf32Le",
  /\A(EUC-J|eucJP|CP51932)/ => "EucJp", /\A(Windows-31J|Shift_JIS|MacJapanese|SJIS)/ => "ShiftJis",
  /\A(Big5|CP95[01])/ => "Big5", /\ACP949/ => "Cp949", /\A(Emacs|stateless)/ => "EmacsMule",
  /\A(EUC-KR|GB2312|GB12345)/ => "EucKr", /\AEUC-TW/ => "EucTw", /\AGB18030/ => "Gb18030", /\AGBK/ => "Gbk"
}.freeze
SETTINGS = %w[locale external filesystem internal].freeze

rows = Encoding.list.map do |encoding|
  name, *aliases = encoding.names - SETTINGS
  scheme = SCHEMES.find { |pattern, _| pattern.match?(name) }&.last || "Byte"
  "    #{encoding.dummy? ? "dummy" : "entry"}(c#{name.inspect}, #{scheme}, &#{aliases.inspect}),\n"
end
File.write(File.join(__dir__, "registry.rs"), <<~RUST)
  //! The built-in encodings, by index. Written by `registry.rb`.

  use crate::encoding::{Entry, dummy, entry};
  use crate::scheme::Scheme::*;

  #[rustfmt::skip]
  pub(crate) const ENTRIES: [Entry; #{rows.size}] = [
  #{rows.join}];
RUST
