//! Between character indexes and byte offsets.
//!
//! A long multibyte string remembers the last place asked for and how far it has been counted, so a loop that
//! indexes it pays for the distance it moves. Invariant: while a string has a known code range and the `INDEXED`
//! flag, a memo that bears its address is right. A write drops the flag unless it only appends valid text.

use std::cell::Cell;
use std::ops::Range;

use balas_encoding::starts_utf8_char;
use balas_vm::object::string::INDEXED;
use balas_vm::prelude::*;

/// Below this many bytes, walking from the start is as quick as consulting a memo.
const REMEMBERED_FROM: usize = 64;

/// A character boundary, in both units.
#[derive(Clone, Copy)]
struct Place {
    byte: usize,
    index: usize,
}

const START: Place = Place { byte: 0, index: 0 };

struct Memo {
    /// Only compared, so it keeps nothing alive.
    owner: Cell<u64>,
    last: Cell<Place>,
    counted: Cell<Place>,
}

static MEMOS: Locked<[Memo; 8]> =
    Locked::new([const { Memo { owner: Cell::new(0), last: Cell::new(START), counted: Cell::new(START) } }; 8]);

/// The string's code range must be known.
fn memo(string: RString) -> &'static Memo {
    let memo = &MEMOS[(string.bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61) as usize];
    // C may shorten a string behind the flag's back.
    let fits = memo.last.get().byte.max(memo.counted.get().byte) <= string.len();
    if !(string.has_flag(INDEXED) && memo.owner.get() == string.bits() && fits) {
        string.set_flag(INDEXED, true);
        memo.owner.set(string.bits());
        memo.last.set(START);
        memo.counted.set(START);
    }
    memo
}

/// Whether each byte is a character.
#[inline]
pub fn is_bytewise(string: RString) -> bool {
    string.known_code_range() == CodeRange::SevenBit || string.encoding().is_single_byte() || string.is_ascii_only()
}

#[inline]
fn is_valid_utf8(string: RString) -> bool {
    string.known_code_range() == CodeRange::Valid && string.encoding().is_utf8_like()
}

/// Where the last `count` characters of valid UTF-8 start.
fn utf8_offset_from_back(bytes: &[u8], count: usize) -> Option<usize> {
    let Some(skipped) = count.checked_sub(1) else { return Some(bytes.len()) };
    (0..bytes.len()).rev().filter(|at| starts_utf8_char(bytes[*at])).nth(skipped)
}

#[method(String, "length", "size")]
#[inline]
pub fn char_len(string: RString) -> usize {
    if is_bytewise(string) { string.len() } else { multibyte_len(string) }
}

fn multibyte_len(string: RString) -> usize {
    let count = |from: usize| string.encoding().count_chars(&string.bytes()[from..], string.known_code_range());
    if string.len() < REMEMBERED_FROM {
        return count(0);
    }
    let counted = &memo(string).counted;
    counted.set(Place { byte: string.len(), index: counted.get().index + count(counted.get().byte) });
    counted.get().index
}

/// How many characters come before a byte offset, which is clamped to the length.
pub fn char_index(string: RString, byte: usize) -> usize {
    let byte = byte.min(string.len());
    if is_bytewise(string) {
        return byte;
    }
    let count = |span: Range<usize>| string.encoding().count_chars(&string.bytes()[span], string.known_code_range());
    if string.len() < REMEMBERED_FROM || !is_boundary(string, byte) {
        return count(0..byte);
    }
    let last = &memo(string).last;
    let index = match last.get() {
        from if from.byte <= byte => from.index + count(from.byte..byte),
        from if from.byte - byte < byte => from.index.saturating_sub(count(byte..from.byte)),
        _ => count(0..byte),
    };
    last.set(Place { byte, index });
    index
}

/// Where character `index` starts: the length in bytes when there are exactly that many, `None` when fewer.
#[inline]
pub fn byte_offset(string: RString, index: usize) -> Option<usize> {
    if is_bytewise(string) { (index <= string.len()).then_some(index) } else { multibyte_offset(string, index) }
}

fn multibyte_offset(string: RString, index: usize) -> Option<usize> {
    let forward = |from: Place| advance(string, from.byte, index - from.index);
    if string.len() < REMEMBERED_FROM || index == 0 {
        return forward(START);
    }
    let last = &memo(string).last;
    let byte = match last.get() {
        from if from.index <= index => forward(from),
        from if from.index - index < index / 4 && is_valid_utf8(string) => {
            utf8_offset_from_back(&string.bytes()[..from.byte], from.index - index)
        }
        _ => forward(START),
    }?;
    last.set(Place { byte, index });
    Some(byte)
}

/// The offset `count` characters after the boundary `from`.
#[inline]
pub fn advance(string: RString, from: usize, count: usize) -> Option<usize> {
    Some(from + string.encoding().char_offset(&string.bytes()[from..], string.known_code_range(), count)?)
}

/// As [`byte_offset`], counting a negative index from the back.
#[inline]
pub fn locate(string: RString, index: i64) -> Option<usize> {
    let distance = index.unsigned_abs() as usize;
    match () {
        _ if index >= 0 => byte_offset(string, distance),
        _ if is_bytewise(string) => string.len().checked_sub(distance),
        _ if is_valid_utf8(string) && distance < REMEMBERED_FROM => utf8_offset_from_back(string.bytes(), distance),
        _ => byte_offset(string, char_len(string).checked_sub(distance)?),
    }
}

/// Whether a character starts at this offset, or it is at or past the end. As in CRuby, a stray continuation byte of
/// UTF-8 starts none.
#[inline]
pub fn is_boundary(string: RString, at: usize) -> bool {
    match string.encoding() {
        _ if at == 0 || string.known_code_range() == CodeRange::SevenBit => true,
        encoding if encoding.is_utf8_like() => string.bytes().get(at).is_none_or(|byte| starts_utf8_char(*byte)),
        encoding => encoding.char_head(string.bytes(), at) == at,
    }
}

/// Where the character that ends at `end` starts. `end` is not zero.
#[inline]
pub fn previous_boundary(string: RString, end: usize) -> usize {
    let (bytes, encoding) = (&string.bytes()[..end], string.encoding());
    if encoding.is_utf8_like() {
        utf8_offset_from_back(bytes, 1).unwrap_or(0)
    } else {
        encoding.char_head(bytes, end - 1)
    }
}

/// A new String of `len` bytes that start and end at character boundaries, which lets it inherit the code range.
#[inline]
pub fn slice_chars(string: RString, start: usize, len: usize) -> Result<RString> {
    let part = string.byte_slice(start, len)?;
    if string.known_code_range() == CodeRange::Valid && part.known_code_range() == CodeRange::Unknown {
        part.set_code_range(valid_code_range(part));
    }
    Ok(part)
}

/// The code range of a string that is known not to be broken.
#[inline]
pub(super) fn valid_code_range(string: RString) -> CodeRange {
    // Looking at the end first keeps a loop of `chop!` from scanning a long ASCII start each time.
    let bytes = string.bytes();
    let is_ascii = string.encoding().is_ascii_compatible() && bytes.last().is_none_or(u8::is_ascii) && bytes.is_ascii();
    if is_ascii { CodeRange::SevenBit } else { CodeRange::Valid }
}

/// Runs a write that leaves the bytes before `from` alone, and keeps a remembered place that lies there.
pub(super) fn keeping_place(string: RString, from: usize, write: impl FnOnce() -> Result<()>) -> Result<()> {
    let is_remembered = string.has_flag(INDEXED) && is_valid_utf8(string);
    let place = is_remembered.then(|| memo(string).last.get()).filter(|place| place.byte <= from);
    write()?;
    if let Some(place) = place.filter(|_| is_valid_utf8(string)) {
        memo(string).last.set(place);
    }
    Ok(())
}
