//! Patterns as text: `inspect`, `to_s`, `Regexp.quote`, and the messages that show a pattern.

use balas_vm::call::string_or_description;
use balas_vm::prelude::*;
use smallvec::SmallVec;

use super::options::{EXTENDED, FIXED_ENCODING, IGNORE_CASE, MULTILINE, NO_ENCODING, SYNTAX};
use super::{Pattern, RRegexp};
use crate::string::escape::push_numeric;

const ESCAPED_SLASH: &[u8] = b"\\/";

const LETTERS: [(u8, u32); 3] = [(b'm', MULTILINE), (b'i', IGNORE_CASE), (b'x', EXTENDED)];

pub(super) fn option_bit(letter: u8) -> Option<u32> {
    LETTERS.iter().find(|known| known.0 == letter).map(|known| known.1)
}

fn option_letters(options: u32) -> SmallVec<[u8; 8]> {
    LETTERS.iter().filter(|known| options & known.1 != 0).map(|known| known.0).collect()
}

/// The character as a byte, if it is ASCII.
#[inline]
pub(super) fn as_ascii(char: &[u8], encoding: Encoding) -> Option<u8> {
    match char {
        [byte] if encoding.min_len() == 1 => byte.is_ascii().then_some(*byte),
        _ => encoding.decode(char).and_then(|(code, _)| u8::try_from(code).ok()).filter(u8::is_ascii),
    }
}

/// Appends ASCII text in any encoding.
pub(super) fn push_ascii(out: &mut Vec<u8>, text: &[u8], encoding: Encoding) {
    if encoding.is_ascii_compatible() {
        return out.extend_from_slice(text);
    }
    for &byte in text {
        let mut char = [byte; 8];
        let len = encoding.encode(byte.into(), &mut char).unwrap_or(1);
        out.extend(&char[..len]);
    }
}

/// Appends a pattern as it would stand between slashes. Once anything needs an escape, or when `readable` is another
/// encoding, non-ASCII characters get one too; without `readable` they never do.
fn push_escaped(out: &mut Vec<u8>, source: &[u8], encoding: Encoding, readable: Option<Encoding>, slash: &[u8]) {
    let is_plain = |char: &[u8]| match as_ascii(char, encoding) {
        Some(byte) => byte != b'/' && (b' '..=b'~').contains(&byte),
        None => readable == Some(encoding) && encoding.decode(char).is_some(),
    };
    let is_plain_ascii = || source.iter().all(|byte| *byte != b'/' && (b' '..=b'~').contains(byte));
    if encoding.is_ascii_compatible() && (is_plain_ascii() || encoding.chars(source).all(is_plain)) {
        return out.extend(source);
    }
    let target = if readable.is_some() { Encoding::US_ASCII } else { encoding };
    let mut chars = encoding.chars(source);
    while let Some(char) = chars.next() {
        let escape = match (as_ascii(char, encoding), encoding.decode(char)) {
            (Some(b'\\'), _) => {
                out.extend(char.iter().chain(chars.next().unwrap_or_default()));
                continue;
            }
            (Some(b'/'), _) => {
                push_ascii(out, slash, target);
                continue;
            }
            (Some(b' '..=b'~' | b'\t'..=b'\r'), _) => None,
            (Some(byte), _) => Some(format!("\\x{byte:02X}")),
            (None, None) => Some(char.iter().map(|byte| format!("\\x{byte:02X}")).collect()),
            (None, Some(_)) if readable.is_none() => None,
            (None, Some((code, _))) => {
                push_numeric(out, code, encoding.is_unicode());
                continue;
            }
        };
        match escape {
            Some(escape) => push_ascii(out, escape.as_bytes(), target),
            None => out.extend(char),
        }
    }
}

/// `prefix`, then the pattern as a literal.
fn as_literal(prefix: &[u8], source: RString, options: u32) -> RString {
    let (encoding, readable) = (source.encoding(), crate::encoding::for_inspect());
    let mut out = [prefix, b"/"].concat();
    push_escaped(&mut out, source.bytes(), encoding, Some(readable), ESCAPED_SLASH);
    out.push(b'/');
    out.extend(option_letters(options));
    out.extend((options & NO_ENCODING != 0).then_some(b'n'));
    RString::new(&out, if encoding.is_ascii_compatible() { encoding } else { Encoding::US_ASCII })
}

pub(super) fn syntax_error(error: &balas_regexp::Error, source: RString, options: u32) -> Error {
    let message = as_literal(&[&error.message[..], b": "].concat(), source, options & SYNTAX);
    Error::new(classes::RegexpError.get(), message)
}

#[method(Regexp)]
fn inspect(regexp: RRegexp) -> Result<RString> {
    if !regexp.is_initialized() {
        return Ok(string_or_description(Value::NIL, regexp.value()));
    }
    Ok(as_literal(b"", regexp.source()?, regexp.options()?))
}

#[method(Regexp)]
fn to_s(regexp: RRegexp) -> Result<RString> {
    as_group(regexp, ESCAPED_SLASH)
}

/// The source inside a group that sets its options, with each `/` written as `slash`.
pub(super) fn as_group(regexp: RRegexp, slash: &[u8]) -> Result<RString> {
    let (source, encoding) = (regexp.source()?.bytes(), regexp.encoding());
    let (options, source) =
        without_option_groups(regexp.options()?, source, encoding).unwrap_or((regexp.options()?, source));
    let disabled = option_letters(!options);
    let dash: &[u8] = if disabled.is_empty() { b"" } else { b"-" };
    let mut out = Vec::with_capacity(source.len() + 8);
    for part in [b"(?", &option_letters(options)[..], dash, &disabled, b":"] {
        push_ascii(&mut out, part, encoding);
    }
    push_escaped(&mut out, source, encoding, None, slash);
    push_ascii(&mut out, b")", encoding);
    Ok(RString::new(&out, encoding))
}

/// Folds option groups that cover the whole pattern into `options`, so that `to_s` does not wrap them again.
fn without_option_groups(mut options: u32, mut source: &[u8], encoding: Encoding) -> Option<(u32, &[u8])> {
    while source.len() >= 4
        && let Some(mut rest) = source.strip_prefix(b"(?")
    {
        for enable in [true, false] {
            if !enable {
                let Some(after_dash) = rest.strip_prefix(b"-") else { break };
                rest = after_dash;
            }
            while let Some(bit) = rest.first().and_then(|&letter| option_bit(letter)) {
                options = if enable { options | bit } else { options & !bit };
                rest = &rest[1..];
            }
        }
        match rest {
            [b')', after @ ..] => source = after,
            // The last parenthesis closes this group only if what is between stands on its own.
            [b':', inner @ .., b')'] => {
                let is_whole =
                    Pattern::cached(RString::new(inner, encoding), options & SYNTAX | FIXED_ENCODING).is_ok();
                return is_whole.then_some((options, inner));
            }
            _ => return None,
        }
    }
    Some((options, source))
}

/// What follows the backslash that quotes each byte; zero for a byte that needs none.
const QUOTED: [u8; 256] = {
    let (special, letters) = (b"\t\n\x0b\x0c\r[]{}()|-*.\\?+^$# ", b"tnvfr");
    let (mut table, mut index) = ([0; 256], 0);
    while index < special.len() {
        table[special[index] as usize] = if index < letters.len() { letters[index] } else { special[index] };
        index += 1;
    }
    table
};

/// A pattern that matches exactly `text`.
pub fn quote(text: RString) -> RString {
    let encoding = if text.is_ascii_only() { Encoding::US_ASCII } else { text.encoding() };
    let mut out = Vec::with_capacity(text.len() * 2);
    if encoding.is_single_byte() || encoding == Encoding::UTF_8 {
        for &byte in text.bytes() {
            match QUOTED[usize::from(byte)] {
                0 => out.push(byte),
                letter => out.extend_from_slice(&[b'\\', letter]),
            }
        }
    } else {
        for char in encoding.chars(text.bytes()) {
            match as_ascii(char, encoding).map_or(0, |byte| QUOTED[usize::from(byte)]) {
                0 => out.extend(char),
                letter => push_ascii(&mut out, &[b'\\', letter], encoding),
            }
        }
    }
    RString::new(&out, encoding)
}

#[method(Regexp, "quote", "escape", singleton, copies)]
pub(super) fn quote_operand(vm: &mut Vm, _class: Value, text: Value) -> Result<RString> {
    Ok(quote(text.cast::<Symbol>().map_or_else(|| text.to(vm), |symbol| Ok(symbol.name()))?))
}
