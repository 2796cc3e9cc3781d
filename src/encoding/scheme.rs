//! Which byte sequences are characters, and which code each one has. Many encodings share one scheme.

use std::ops::RangeInclusive;

/// What stands at the start of some bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CharLen {
    /// A character of this many bytes.
    Valid(usize),
    /// The start of a character that needs at least this many more bytes.
    Incomplete(usize),
    Invalid,
}
use CharLen::{Incomplete, Invalid, Valid};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Scheme {
    Utf8,
    Cesu8,
    Utf16Be,
    Utf16Le,
    Utf32Be,
    Utf32Le,
    Byte,
    Ascii,
    EucJp,
    EucKr,
    EucTw,
    ShiftJis,
    Big5,
    Cp949,
    Gbk,
    Gb18030,
    EmacsMule,
}
use Scheme::*;

const CONTINUATION: RangeInclusive<u8> = 0x80..=0xBF;
const EUC: RangeInclusive<u8> = 0xA1..=0xFE;
const MULE: RangeInclusive<u8> = 0xA0..=0xFF;
const DIGIT: RangeInclusive<u8> = 0x30..=0x39;

/// Checks the bytes after the first against one range each.
#[inline(always)]
fn trail<const N: usize>(bytes: &[u8], ranges: [RangeInclusive<u8>; N]) -> CharLen {
    for (at, range) in ranges.iter().enumerate() {
        match bytes.get(at + 1) {
            None => return Incomplete(N - at),
            Some(byte) if !range.contains(byte) => return Invalid,
            Some(_) => {}
        }
    }
    Valid(N + 1)
}

#[inline(always)]
fn pair(bytes: &[u8], is_trail: impl Fn(u8) -> bool) -> CharLen {
    match bytes.get(1) {
        None => Incomplete(1),
        Some(&byte) if is_trail(byte) => Valid(2),
        Some(_) => Invalid,
    }
}

#[inline]
pub(crate) fn utf8_len(bytes: &[u8]) -> CharLen {
    match bytes.first() {
        None => Incomplete(1),
        Some(0..=0x7F) => Valid(1),
        Some(0xC2..=0xDF) => trail(bytes, [CONTINUATION]),
        Some(0xE0) => trail(bytes, [0xA0..=0xBF, CONTINUATION]),
        Some(0xED) => trail(bytes, [0x80..=0x9F, CONTINUATION]),
        Some(0xE1..=0xEF) => trail(bytes, [CONTINUATION; 2]),
        Some(0xF0) => trail(bytes, [0x90..=0xBF, CONTINUATION, CONTINUATION]),
        Some(0xF1..=0xF3) => trail(bytes, [CONTINUATION; 3]),
        Some(0xF4) => trail(bytes, [0x80..=0x8F, CONTINUATION, CONTINUATION]),
        Some(_) => Invalid,
    }
}

fn cesu8_len(bytes: &[u8]) -> CharLen {
    match bytes {
        [0xED, 0xA0..=0xAF, ..] => trail(bytes, [0xA0..=0xAF, CONTINUATION, 0xED..=0xED, 0xB0..=0xBF, CONTINUATION]),
        [0xF0..=0xFF, ..] => Invalid,
        _ => utf8_len(bytes),
    }
}

/// `high` is where a unit's most significant byte stands.
fn utf16_len(bytes: &[u8], high: usize) -> CharLen {
    let len = match (bytes.get(high), bytes.get(high + 2)) {
        (Some(0xD8..=0xDB), None | Some(0xDC..=0xDF)) => 4,
        (Some(0xD8..=0xDF), _) => return Invalid,
        _ => 2,
    };
    if bytes.len() < len { Incomplete(len - bytes.len()) } else { Valid(len) }
}

fn utf32_len(bytes: &[u8], read: fn([u8; 4]) -> u32) -> CharLen {
    match bytes.first_chunk() {
        None => Incomplete(4 - bytes.len()),
        Some(&unit) => char::from_u32(read(unit)).map_or(Invalid, |_| Valid(4)),
    }
}

#[inline]
pub(crate) fn utf8_code(character: &[u8]) -> u32 {
    let low = |byte: u8| u32::from(byte & 0x3F);
    match *character {
        [a] => a.into(),
        [a, b] => u32::from(a & 0x1F) << 6 | low(b),
        [a, b, c] => u32::from(a & 0x0F) << 12 | low(b) << 6 | low(c),
        [a, b, c, d] => u32::from(a & 0x07) << 18 | low(b) << 12 | low(c) << 6 | low(d),
        _ => 0,
    }
}

fn join_surrogates(high: u32, low: u32) -> u32 {
    0x10000 + ((high & 0x3FF) << 10 | low & 0x3FF)
}

impl Scheme {
    pub(crate) const fn len_bounds(self) -> (u8, u8) {
        match self {
            Byte | Ascii => (1, 1),
            EucKr | ShiftJis | Big5 | Cp949 | Gbk => (1, 2),
            EucJp => (1, 3),
            Utf8 | EucTw | Gb18030 | EmacsMule => (1, 4),
            Cesu8 => (1, 6),
            Utf16Be | Utf16Le => (2, 4),
            Utf32Be | Utf32Le => (4, 4),
        }
    }

    #[inline]
    pub(crate) fn is_unicode(self) -> bool {
        matches!(self, Utf8 | Cesu8 | Utf16Be | Utf16Le | Utf32Be | Utf32Le)
    }

    pub(crate) fn precise_len(self, bytes: &[u8]) -> CharLen {
        let Some(&lead) = bytes.first() else { return Incomplete(1) };
        match (self, lead) {
            (Utf8, _) => utf8_len(bytes),
            (Cesu8, _) => cesu8_len(bytes),
            (Utf16Be, _) => utf16_len(bytes, 0),
            (Utf16Le, _) => utf16_len(bytes, 1),
            (Utf32Be, _) => utf32_len(bytes, u32::from_be_bytes),
            (Utf32Le, _) => utf32_len(bytes, u32::from_le_bytes),
            (Byte, _) | (_, 0..=0x7F) | (ShiftJis, 0xA1..=0xDF) | (Cp949 | Gbk, 0x80) => Valid(1),
            (EucJp, 0x8E) | (EucJp | EucKr | EucTw, 0xA1..=0xFE) => trail(bytes, [EUC]),
            (EucJp, 0x8F) => trail(bytes, [EUC; 2]),
            (EucTw, 0x8E) => trail(bytes, [0xA1..=0xB0, EUC, EUC]),
            (ShiftJis, 0x81..=0x9F | 0xE0..=0xFC) => pair(bytes, |byte| matches!(byte, 0x40..=0x7E | 0x80..=0xFC)),
            (Big5, 0xA1..=0xFE) => pair(bytes, |byte| matches!(byte, 0x40..=0x7E | 0xA1..=0xFE)),
            (Cp949, 0x81..=0xFE) => pair(bytes, |byte| matches!(byte, 0x41..=0x5A | 0x61..=0x7A | 0x81..=0xFE)),
            (Gb18030, 0x81..=0xFE) if bytes.get(1).is_some_and(u8::is_ascii_digit) => {
                trail(bytes, [DIGIT, 0x81..=0xFE, DIGIT])
            }
            (Gbk | Gb18030, 0x81..=0xFE) => pair(bytes, |byte| matches!(byte, 0x40..=0x7E | 0x80..=0xFE)),
            (EmacsMule, 0x81..=0x8F) => trail(bytes, [MULE]),
            (EmacsMule, 0x90..=0x99) => trail(bytes, [MULE; 2]),
            (EmacsMule, 0x9A..=0x9B) => trail(bytes, [0xE0..=0xEF, MULE]),
            (EmacsMule, 0x9C) => trail(bytes, [0xF0..=0xF4, MULE, MULE]),
            (EmacsMule, 0x9D) => trail(bytes, [0xF5..=0xFE, MULE, MULE]),
            _ => Invalid,
        }
    }

    /// The code of one whole, valid character.
    pub(crate) fn code(self, character: &[u8]) -> u32 {
        let push = |code: u32, &byte: &u8| code << 8 | u32::from(byte);
        if let (Cesu8, 6) | (Utf16Be | Utf16Le, 4) = (self, character.len()) {
            let (high, low) = character.split_at(character.len() / 2);
            return join_surrogates(self.code(high), self.code(low));
        }
        match self {
            Utf8 | Cesu8 => utf8_code(character),
            Utf16Le | Utf32Le => character.iter().rev().fold(0, push),
            _ => character.iter().fold(0, push),
        }
    }

    pub(crate) fn encode(self, code: u32, out: &mut [u8; 8]) -> Option<usize> {
        if !self.is_unicode() {
            let len = 4 - (code | 1).leading_zeros() as usize / 8;
            out[..len].copy_from_slice(&code.to_be_bytes()[4 - len..]);
            return (self.precise_len(&out[..len]) == Valid(len)).then_some(len);
        }
        let character = char::from_u32(code)?;
        let mut len = 0;
        let mut put = |bytes: &[u8]| {
            out[len..len + bytes.len()].copy_from_slice(bytes);
            len += bytes.len();
        };
        match self {
            Utf32Be => put(&code.to_be_bytes()),
            Utf32Le => put(&code.to_le_bytes()),
            Utf16Be => character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| put(&unit.to_be_bytes())),
            Utf16Le => character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| put(&unit.to_le_bytes())),
            Cesu8 if code > 0xFFFF => {
                for &mut unit in character.encode_utf16(&mut [0; 2]) {
                    put(&[0xED, 0x80 | (unit >> 6) as u8 & 0x3F, 0x80 | unit as u8 & 0x3F]);
                }
            }
            _ => return Some(character.encode_utf8(out).len()),
        }
        Some(len)
    }
}
