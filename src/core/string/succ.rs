//! The successor of a string, and the sequence that `upto` and Ranges walk.

use std::cmp::Ordering;

use balas_encoding::{CType, CharLen};
use balas_vm::prelude::*;

use super::compare;

#[derive(Clone, Copy, PartialEq)]
enum Stepped {
    Found,
    Wrapped,
    NoCharacter,
}

/// Moves a character to the next or the previous one of the same length.
fn step(character: &mut [u8], encoding: Encoding, is_up: bool) -> Stepped {
    let len = character.len();
    if encoding.min_len() > 1 {
        let mut buffer = [0; 8];
        let code = encoding.decode(character).and_then(|(code, _)| code.checked_add_signed(if is_up { 1 } else { -1 }));
        return match code.and_then(|code| encoding.encode(code, &mut buffer)) {
            None => Stepped::NoCharacter,
            Some(new_len) if new_len != len => Stepped::Wrapped,
            Some(_) => {
                character.copy_from_slice(&buffer[..len]);
                Stepped::Found
            }
        };
    }
    let (limit, restart) = if is_up { (0xff, 0) } else { (0, 0xff) };
    loop {
        let Some(at) = character.iter().rposition(|byte| *byte != limit) else {
            character.fill(restart);
            return Stepped::Wrapped;
        };
        character[at + 1..].fill(restart);
        character[at] = if is_up { character[at] + 1 } else { character[at] - 1 };
        // Skip at once every sequence that starts as this one does.
        match encoding.precise_len(character) {
            CharLen::Valid(found) if found == len => return Stepped::Found,
            CharLen::Valid(found) => character[found..].fill(limit),
            CharLen::Invalid if at < len - 1 => {
                let viable = (1..len).rev().find(|end| encoding.precise_len(&character[..*end]) != CharLen::Invalid);
                character[viable.unwrap_or(0) + 1..].fill(limit);
            }
            _ => {}
        }
    }
}

/// Moves a letter or a digit up within its run. When it wraps to the start of the run, sets what to carry.
fn step_alphanumeric(character: &mut [u8], encoding: Encoding, carry: &mut Vec<u8>) -> Stepped {
    let has_type = |bytes: &[u8], kind| encoding.decode(bytes).is_some_and(|(code, _)| encoding.is_ctype(code, kind));
    let Some(kind) = [CType::Digit, CType::Alpha].into_iter().find(|kind| has_type(character, *kind)) else {
        return Stepped::NoCharacter;
    };
    let moves = |bytes: &mut [u8], is_up| step(bytes, encoding, is_up) == Stepped::Found && has_type(bytes, kind);
    let mut buffer = [0; 8];
    let trial = &mut buffer[..character.len()];
    trial.copy_from_slice(character);
    // A run may have a gap of one character.
    if (0..2).any(|_| moves(trial, true)) {
        character.copy_from_slice(trial);
        return Stepped::Found;
    }
    trial.copy_from_slice(character);
    let mut stepped = Stepped::NoCharacter;
    while moves(trial, false) {
        character.copy_from_slice(trial);
        stepped = Stepped::Wrapped;
    }
    if stepped == Stepped::Wrapped {
        *carry = character.to_vec();
        if kind == CType::Digit {
            step(carry, encoding, true);
        }
    }
    stepped
}

#[method(String, "succ", "next", copies)]
pub fn succ(string: RString) -> RString {
    let (original, encoding) = (string.bytes(), string.encoding());
    if original.is_empty() {
        return string.dup();
    }
    if let [.., b'0'..=b'8' | b'a'..=b'y' | b'A'..=b'Y'] = original
        && string.is_ascii_only()
    {
        let next = RString::new(original, encoding);
        next.builder().bytes_mut()[original.len() - 1] += 1;
        next.set_code_range(CodeRange::SevenBit);
        return next;
    }
    let previous = |end: usize| Some(encoding.char_head(original, end.checked_sub(1)?));
    let starts = || std::iter::successors(previous(original.len()), |end| previous(*end));
    let span = |start: usize| encoding.decode(&original[start..]).map(|(_, len)| start..start + len);
    let mut bytes = original.to_vec();
    let (mut carry, mut carry_at, mut last_wrapped, mut stepped) = (vec![1], 0, None::<u8>, Stepped::Found);
    for start in starts() {
        let changes_kind = |wrapped: u8| {
            let (this, is_letter) = (bytes[start], wrapped.is_ascii_alphabetic());
            if is_letter { this.is_ascii_digit() } else { wrapped.is_ascii_digit() && this.is_ascii_alphabetic() }
        };
        if stepped == Stepped::NoCharacter && last_wrapped.is_some_and(changes_kind) {
            break;
        }
        let Some(span) = span(start) else { continue };
        stepped = step_alphanumeric(&mut bytes[span], encoding, &mut carry);
        match stepped {
            Stepped::Found => return RString::new(&bytes, encoding),
            Stepped::Wrapped => (last_wrapped, carry_at) = (Some(bytes[start]), start),
            Stepped::NoCharacter => {}
        }
    }
    for span in starts().filter_map(span).take_while(|_| last_wrapped.is_none()) {
        carry_at = span.start;
        let character = &mut bytes[span];
        if step(character, encoding, true) == Stepped::Found {
            return RString::new(&bytes, encoding);
        }
        if encoding.precise_len(character) != CharLen::Valid(character.len()) {
            step(character, encoding, true);
        }
        if !encoding.is_ascii_compatible() {
            carry = character.to_vec();
        }
    }
    bytes.splice(carry_at..carry_at, carry);
    RString::new(&bytes, encoding)
}

#[method(String, "succ!", "next!", copies)]
pub fn succ_in_place(vm: &mut Vm, string: RString) -> Result<RString> {
    string.replace(vm, succ(string)).map(|()| string)
}

/// The number that a string of digits without a leading zero spells.
fn plain_number(string: RString) -> Option<dashu_int::UBig> {
    let is_plain = string.bytes().iter().all(u8::is_ascii_digit);
    std::str::from_utf8(string.bytes()).ok().filter(|_| is_plain)?.parse().ok()
}

/// Visits the strings from `first` to `last`, until `visit` returns false.
pub fn upto(
    vm: &mut Vm,
    first: RString,
    last: RString,
    is_exclusive: bool,
    mut visit: impl FnMut(&mut Vm, RString) -> Result<bool>,
) -> Result<()> {
    let encoding = first.check_encoding(last)?;
    if first.is_ascii_only() && last.is_ascii_only() {
        if let (&[from], &[to]) = (first.bytes(), last.bytes()) {
            for byte in from..to + u8::from(!is_exclusive) {
                if !visit(vm, RString::new(&[byte], encoding))? {
                    break;
                }
            }
            return Ok(());
        }
        if let (Some(mut number), Some(to)) = (plain_number(first), plain_number(last)) {
            let end = to + u8::from(!is_exclusive);
            let width = first.len();
            let padded = |digits: String| "0".repeat(width.saturating_sub(digits.len())) + &digits;
            while number < end && visit(vm, RString::ascii(padded(number.to_string())))? {
                number += 1u8;
                vm.poll()?;
            }
            return Ok(());
        }
    }
    match compare(first, last) {
        Ordering::Greater => return Ok(()),
        Ordering::Equal if is_exclusive => return Ok(()),
        _ => {}
    }
    let after_last: RString = vm.call(last, id!("succ"), &[])?.to(vm)?;
    let mut current = first.dup();
    while !current.equals(after_last) {
        let next = (is_exclusive || !current.equals(last)).then(|| vm.call(current, id!("succ"), &[])).transpose()?;
        let (true, Some(next)) = (visit(vm, current)?, next) else { break };
        current = next.to(vm)?;
        if is_exclusive && current.equals(last) || current.len() > last.len() || current.is_empty() {
            break;
        }
        vm.poll()?;
    }
    Ok(())
}

#[primitive]
fn string_upto(vm: &mut Vm, first: RString, last: RString, is_exclusive: bool, block: Value) -> Result<RString> {
    let block = Block::convert(vm, block)?;
    upto(vm, first, last, is_exclusive, |vm, string| block.call(vm, &[string.value()]).map(|_| true)).map(|()| first)
}
