//! Which names constants and variables may have.

use balas_encoding::CType;
use balas_vm::prelude::*;

fn is_word(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|first| !first.is_ascii_digit())
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii())
}

pub fn is_constant_name(name: RString) -> bool {
    let (bytes, encoding) = (name.bytes(), name.encoding());
    let starts_upper = match bytes.first() {
        Some(first) if first.is_ascii() => first.is_ascii_uppercase(),
        _ => encoding.decode(bytes).is_some_and(|(code, _)| {
            encoding.is_ctype(code, CType::Upper) || encoding.property(b"Lt").is_some_and(|set| set.contains(code))
        }),
    };
    starts_upper && is_identifier(name)
}

/// The name of a local variable or of a constant.
pub fn is_identifier(name: RString) -> bool {
    let encoding = name.encoding();
    if name.is_ascii_only() {
        return is_word(name.bytes());
    }
    // A trailing byte of some encodings looks like ASCII punctuation.
    let mut rest = name.bytes();
    while let Some((code, len)) = encoding.decode(rest) {
        if len == 1 && !(code >= 0x80 || is_word(&[b'_', code as u8])) {
            return false;
        }
        rest = &rest[len..];
    }
    encoding.is_ascii_compatible() && rest.is_empty() && !name.bytes()[0].is_ascii_digit()
}

/// Whether `name` is `sigil` and then an identifier.
pub fn is_variable_name(name: RString, sigil: &str) -> bool {
    match name.bytes().strip_prefix(sigil.as_bytes()) {
        Some(rest) if rest.is_ascii() => is_word(rest),
        Some(rest) => is_identifier(RString::new(rest, name.encoding())),
        None => false,
    }
}

/// The parts of `A::B::C`.
pub fn path_segments(path: RString) -> impl Iterator<Item = RString> {
    let mut rest = Some(path.bytes());
    std::iter::from_fn(move || {
        let text = rest?;
        let end = memchr::memmem::find(text, b"::");
        rest = end.map(|end| &text[end + 2..]);
        Some(RString::new(&text[..end.unwrap_or(text.len())], path.encoding()))
    })
}
