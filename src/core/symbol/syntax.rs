//! Which names can be written without quotes.

use balas_vm::prelude::*;

use crate::encoding::for_inspect;
use crate::string::escape::is_printable;

const OPERATORS: &str = "[] []= ** ! != !~ +@ -@ + - * / % & | ^ ~ < <= <=> << > >= >> == === =~ `";

/// What follows the identifier at the start of `bytes`, if there is one.
fn after_identifier(bytes: &[u8], encoding: Encoding) -> Option<&[u8]> {
    let is_word = |character: &&[u8]| matches!(character[0], b'_' | 0x80..) || character[0].is_ascii_alphanumeric();
    let len: usize = encoding.chars(bytes).take_while(is_word).map(<[u8]>::len).sum();
    (len > 0 && !bytes[0].is_ascii_digit()).then(|| &bytes[len..])
}

fn is_legible(name: RString) -> bool {
    let encoding = name.encoding();
    let is_shown = |character| encoding.decode(character).is_some_and(|(code, _)| is_printable(encoding, code));
    name.is_ascii_only() || encoding == for_inspect() && encoding.chars(name.bytes()).all(is_shown)
}

/// Whether `:name` reads back as the symbol.
pub fn is_plain(symbol: Symbol) -> bool {
    let encoding = symbol.name().encoding();
    let is_identifier = |bytes| after_identifier(bytes, encoding).is_some_and(<[u8]>::is_empty);
    is_legible(symbol.name())
        && match symbol.bytes() {
            [b'$', special] if b"~*$?!@/\\;,.=:<>\"&`'+0".contains(special) => true,
            [b'$', b'1'..=b'9', digits @ ..] => digits.iter().all(u8::is_ascii_digit),
            [b'$', b'-', option @ ..] => {
                encoding.chars(option).count() == 1 && (is_identifier(option) || option[0].is_ascii_digit())
            }
            [b'@', b'@', name @ ..] | [b'@' | b'$', name @ ..] => is_identifier(name),
            name => match after_identifier(name, encoding) {
                Some(suffix) => matches!(suffix, [] | [b'?' | b'!' | b'=']),
                None => OPERATORS.split(' ').any(|operator| operator.as_bytes() == name),
            },
        }
}

/// Whether `name: value` reads back with the symbol as its key.
pub fn is_label(symbol: Symbol) -> bool {
    let suffix = || after_identifier(symbol.bytes(), symbol.name().encoding());
    is_legible(symbol.name()) && matches!(suffix(), Some([] | [b'?' | b'!']))
}
