//! Replacing invalid bytes.

use balas_encoding::CharLen;
use balas_vm::convert::Nilable;
use balas_vm::prelude::*;

use super::{is_broken, push_code};
use crate::encoding::shown;

/// How many of the bytes at the start, where no character is, make one error: the longest start of a character.
fn invalid_len(encoding: Encoding, bytes: &[u8]) -> usize {
    let could_continue = |len: &usize| matches!(encoding.precise_len(&bytes[..*len]), CharLen::Incomplete(_));
    if could_continue(&bytes.len()) {
        return bytes.len();
    }
    let unit = encoding.min_len().min(bytes.len());
    (unit..encoding.max_len().min(bytes.len())).step_by(unit).rev().find(could_continue).unwrap_or(unit)
}

fn check_replacement(replacement: RString, encoding: Encoding) -> Result<RString> {
    if is_broken(replacement) {
        raise!(ArgumentError, "replacement must be valid byte sequence '{}'", super::inspect(replacement));
    }
    if if replacement.is_ascii_only() { encoding.min_len() != 1 } else { replacement.encoding() != encoding } {
        let (mine, theirs) = (shown(encoding), shown(replacement.encoding()));
        raise!(EncodingCompatibilityError, "incompatible character encodings: {mine} and {theirs}");
    }
    Ok(replacement)
}

/// The string with its invalid bytes replaced, or `None` if it has none.
pub fn scrubbed(vm: &mut Vm, string: RString, replacement: Value, block: Block) -> Result<Option<RString>> {
    if block.is_given() && !replacement.is_nil() {
        raise!(ArgumentError, "both of block and replacement given");
    }
    if !is_broken(string) {
        return Ok(None);
    }
    let encoding = string.encoding();
    let replacement = match replacement.to::<Nilable<RString>>(vm)?.0 {
        Some(given) => check_replacement(given, encoding)?,
        None => {
            let mut bytes = Vec::new();
            let has_mark = encoding == Encoding::UTF_8 || encoding.min_len() > 1;
            push_code(&mut bytes, encoding, if has_mark { 0xfffd } else { b'?'.into() });
            RString::new(&bytes, encoding)
        }
    };
    if encoding.is_dummy() {
        return Ok(None);
    }
    let (mut rest, out) = (string.dup().bytes(), RString::with_capacity(string.len(), encoding)?);
    loop {
        let (valid, invalid) = rest.split_at(encoding.valid_prefix_len(rest));
        if !valid.is_empty() {
            out.builder().append(valid)?;
        }
        if invalid.is_empty() {
            return Ok(Some(out));
        }
        let culprit;
        (culprit, rest) = invalid.split_at(invalid_len(encoding, invalid));
        let substitute = match block.proc() {
            Some(block) => {
                check_replacement(block.call(vm, &[RString::new(culprit, encoding).value()])?.to(vm)?, encoding)?
            }
            None => replacement,
        };
        out.builder().append(substitute.bytes())?;
    }
}

#[method(String, copies)]
pub fn scrub(vm: &mut Vm, string: RString, replacement: Option<Value>, block: Block) -> Result<RString> {
    Ok(scrubbed(vm, string, replacement.unwrap_or_default(), block)?.unwrap_or_else(|| string.dup()))
}

#[method(String, "scrub!", copies)]
fn scrub_in_place(vm: &mut Vm, string: RString, replacement: Option<Value>, block: Block) -> Result<RString> {
    let changed = scrubbed(vm, string, replacement.unwrap_or_default(), block)?;
    super::update(vm, string, changed).map(|_| string)
}
