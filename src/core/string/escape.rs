//! Strings as source text: `inspect`, `dump` and `undump`.

use std::io::Write;

use balas_encoding::CType;
use balas_vm::{prelude::*, shortage::before_using};

use super::push_code;
use crate::encoding;

/// The letters that follow a backslash, with what each stands for.
const ESCAPES: [(u8, u8); 8] =
    [(b'n', b'\n'), (b'r', b'\r'), (b't', b'\t'), (b'f', 12), (b'v', 11), (b'b', 8), (b'a', 7), (b'e', 27)];

/// Writes an ASCII character that has a form of its own, and says whether it has.
#[inline]
fn push_ascii(out: &mut Vec<u8>, byte: u8, next: impl FnOnce() -> Option<u32>) -> bool {
    match byte {
        b'"' | b'\\' => out.extend([b'\\', byte]),
        b'#' if next().is_some_and(|next| matches!(u8::try_from(next), Ok(b'{' | b'$' | b'@'))) => out.extend(b"\\#"),
        b' '..=b'~' => out.push(byte),
        _ => match ESCAPES.iter().find(|(_, meant)| *meant == byte) {
            Some((letter, _)) => out.extend([b'\\', *letter]),
            None => return false,
        },
    }
    true
}

pub(crate) fn push_numeric(out: &mut Vec<u8>, code: u32, is_unicode: bool) {
    let digit = |shift: u32| b"0123456789ABCDEF"[(code >> shift) as usize & 15];
    // Writing to a Vec cannot fail.
    let _ = match (is_unicode, code) {
        (true, ..0x10000) => out.write_all(&[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]),
        (true, _) => write!(out, "\\u{{{code:X}}}"),
        (false, ..0x100) => out.write_all(&[b'\\', b'x', digit(4), digit(0)]),
        (false, _) => write!(out, "\\x{{{code:X}}}"),
    };
}

/// Raises if there is no room to build the escaped form of a huge text.
fn checked(string: RString) -> Result<RString> {
    /// A growing `Vec` and its copy; and the longest escape of a byte.
    const COPIES: usize = 3;
    const LONGEST: usize = 6;
    if string.len() > 1 << 20 {
        let escaped = string.bytes().iter().filter(|byte| !byte.is_ascii_alphanumeric() && **byte != b' ').count();
        before_using((string.len() + escaped * (LONGEST - 1)) * COPIES)?;
    }
    Ok(string)
}

#[method(String, "inspect")]
pub fn inspect_any(string: RString) -> Result<RString> {
    checked(string).map(inspect)
}

pub fn inspect(string: RString) -> RString {
    let (encoding, shown_in) = (string.encoding(), encoding::for_inspect());
    let knows_ascii = encoding.is_ascii_compatible() || encoding.is_unicode();
    let (mut rest, mut out) = (string.bytes(), Vec::with_capacity(string.len() + 8));
    out.push(b'"');
    while !rest.is_empty() {
        let decoded = encoding.decode(rest);
        let character;
        (character, rest) = rest.split_at(decoded.map_or(encoding.min_len().min(rest.len()), |(_, len)| len));
        let next = || encoding.decode(rest).map(|(code, _)| code);
        match decoded {
            None => character.iter().for_each(|byte| push_numeric(&mut out, (*byte).into(), false)),
            Some((code @ ..0x80, _)) if (knows_ascii || code < 0x20) && push_ascii(&mut out, code as u8, next) => {}
            Some((code, _)) if encoding == shown_in && is_printable(encoding, code) => out.extend(character),
            Some((code, _)) => push_numeric(&mut out, code, encoding.is_unicode()),
        }
    }
    out.push(b'"');
    RString::new(&out, shown_in)
}

/// The text in ASCII, with every other character escaped.
pub fn to_ascii(string: RString) -> RString {
    let (encoding, mut rest, mut out) = (string.encoding(), string.bytes(), Vec::new());
    while let Some(byte) = rest.first() {
        let decoded = encoding.decode(rest);
        match decoded {
            Some((code @ 0x20..0x7f, _)) => out.push(code as u8),
            Some((code @ ..0x80, _)) if push_ascii(&mut out, code as u8, || None) => {}
            Some((code, _)) => push_numeric(&mut out, code, encoding.is_unicode()),
            None => push_numeric(&mut out, (*byte).into(), false),
        }
        rest = &rest[decoded.map_or(1, |(_, len)| len)..];
    }
    RString::ascii(out)
}

pub(crate) fn is_printable(encoding: Encoding, code: u32) -> bool {
    encoding.is_ctype(code, CType::Print) && !(code == 0x85 && encoding.is_unicode())
}

#[method(String, "dump")]
pub fn dump_any(string: RString) -> Result<RString> {
    checked(string).map(dump)
}

pub fn dump(string: RString) -> RString {
    let (mut rest, encoding) = (string.bytes(), string.encoding());
    let mut out = vec![b'"'];
    while let Some(&byte) = rest.first() {
        let mut len = 1;
        if !push_ascii(&mut out, byte, || rest.get(1).map(|next| (*next).into())) {
            let unicode = encoding.decode(rest).filter(|_| encoding == Encoding::UTF_8 && !byte.is_ascii());
            push_numeric(&mut out, unicode.map_or(byte.into(), |(code, _)| code), unicode.is_some());
            len = unicode.map_or(1, |(_, len)| len);
        }
        rest = &rest[len..];
    }
    out.push(b'"');
    if encoding.is_ascii_compatible() {
        return RString::new(&out, encoding);
    }
    out.extend(format!(".dup.force_encoding(\"{}\")", encoding.name()).bytes());
    RString::binary(out)
}

/// Takes up to `most` hexadecimal digits, and gives their value and their count.
fn take_hex(rest: &mut &[u8], most: usize) -> (u32, usize) {
    let digits = rest.iter().take(most).map_while(|byte| char::from(*byte).to_digit(16));
    let (value, count) = digits.fold((0u32, 0), |(value, count), digit| (value.wrapping_shl(4) | digit, count + 1));
    *rest = &rest[count..];
    (value, count)
}

/// Reads what follows `\u`.
fn undump_unicode(rest: &mut &[u8], out: &mut Vec<u8>) -> Result<()> {
    let mut push = |(code, count): (u32, usize), is_well_formed: fn(usize) -> bool| {
        match code {
            _ if !is_well_formed(count) => raise!(RuntimeError, "invalid Unicode escape"),
            0x11_0000.. => raise!(RuntimeError, "invalid Unicode codepoint (too large)"),
            0xd800..0xe000 => raise!(RuntimeError, "invalid Unicode codepoint"),
            _ => push_code(out, Encoding::UTF_8, code),
        }
        Ok(())
    };
    let Some(inside) = rest.strip_prefix(b"{") else { return push(take_hex(rest, 4), |count| count == 4) };
    *rest = inside;
    loop {
        *rest = rest.trim_ascii_start();
        match rest {
            [] => raise!(RuntimeError, "unterminated Unicode escape"),
            [b'}', after @ ..] => break *rest = after,
            _ => push(take_hex(rest, 7), |count| (1..=6).contains(&count))?,
        }
    }
    Ok(())
}

#[method(String, copies)]
pub fn undump(string: RString) -> Result<RString> {
    let malformed =
        || err!(RuntimeError, r#"invalid dumped string; not wrapped with '"' nor '"...".force_encoding("...")' form"#);
    let mut encoding = string.encoding();
    crate::encoding::require_ascii_compatible(encoding)?;
    if !string.is_ascii_only() {
        raise!(RuntimeError, "non-ASCII character detected");
    } else if string.bytes().contains(&0) {
        raise!(RuntimeError, "string contains null byte");
    }
    let mut rest = string.bytes().strip_prefix(b"\"").filter(|rest| !rest.is_empty()).ok_or_else(malformed)?;
    let (mut out, mut has_unicode, mut has_binary) = (Vec::new(), false, false);
    loop {
        match *rest.split_off_first().ok_or_else(|| err!(RuntimeError, "unterminated dumped string"))? {
            b'"' => break,
            b'\\' => match *rest.split_off_first().ok_or_else(|| err!(RuntimeError, "invalid escape"))? {
                plain @ (b'\\' | b'"' | b'#') => out.push(plain),
                b'u' => {
                    (has_unicode, encoding) = (true, Encoding::UTF_8);
                    undump_unicode(&mut rest, &mut out)?;
                }
                b'x' => {
                    let (byte, 2) = take_hex(&mut rest, 2) else { raise!(RuntimeError, "invalid hex escape") };
                    has_binary |= byte >= 0x80;
                    out.push(byte as u8);
                }
                other => match ESCAPES.iter().find(|(letter, _)| *letter == other) {
                    Some((_, meant)) => out.push(*meant),
                    None => out.extend([b'\\', other]),
                },
            },
            byte => out.push(byte),
        }
        if has_unicode && has_binary {
            raise!(RuntimeError, "hex escape and Unicode escape are mixed");
        }
    }
    if !rest.is_empty() {
        if has_unicode {
            raise!(RuntimeError, "dumped string contained Unicode escape but used force_encoding");
        }
        let name = rest.strip_prefix(b".dup").unwrap_or(rest).strip_prefix(b".force_encoding(\"");
        let name = name.and_then(|name| name.strip_suffix(b"\")")).filter(|name| !name.contains(&b'"'));
        encoding = encoding::named(name.ok_or_else(malformed)?)
            .ok_or_else(|| err!(RuntimeError, "dumped string has unknown encoding name"))?;
    }
    Ok(RString::new(&out, encoding))
}
