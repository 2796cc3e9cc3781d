//! Walking bytes as characters: validity, lengths, offsets and boundaries.
//!
//! A `CodeRange` argument is a hint that must be true of the bytes, or `Unknown`. A wrong hint gives a wrong answer,
//! never an offset outside the bytes.

use crate::Encoding;
use crate::scheme::CharLen::{self, Valid};
use crate::scheme::{Scheme, utf8_code, utf8_len};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum CodeRange {
    Unknown = 0,
    SevenBit = 1,
    Valid = 2,
    Broken = 3,
}

const HIGH_BITS: u64 = 0x8080_8080_8080_8080;

/// How many bytes at the start are ASCII.
#[inline]
pub fn ascii_prefix_len(bytes: &[u8]) -> usize {
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        let high = u64::from_le_bytes(word) & HIGH_BITS;
        if high != 0 {
            return index * 8 + high.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|byte| byte.is_ascii()).count()
}

/// Whether the byte is no continuation byte.
#[inline]
pub fn starts_utf8_char(byte: u8) -> bool {
    byte as i8 >= -0x40
}

#[inline]
fn utf8_starts_in(word: [u8; 8]) -> usize {
    let word = u64::from_le_bytes(word);
    let starts = ((!word | word << 1) & HIGH_BITS) >> 7;
    (starts.wrapping_mul(0x0101_0101_0101_0101) >> 56) as usize
}

fn count_utf8(bytes: &[u8]) -> usize {
    // Sums that fit a byte let the compiler add a whole vector of them at once.
    let count = |block: &[u8]| block.iter().fold(0u8, |sum, &byte| sum.wrapping_add(starts_utf8_char(byte).into()));
    bytes.chunks(224).map(|block| usize::from(count(block))).sum()
}

fn utf8_offset(bytes: &[u8], mut remaining: usize) -> Option<usize> {
    let mut at = 0;
    for &word in bytes.as_chunks::<8>().0 {
        let Some(rest) = remaining.checked_sub(utf8_starts_in(word)) else { break };
        remaining = rest;
        at += 8;
    }
    (at..=bytes.len()).filter(|&at| bytes.get(at).is_none_or(|&byte| starts_utf8_char(byte))).nth(remaining)
}

impl Encoding {
    /// Classifies the start of `bytes`. Empty input is `Incomplete(1)`.
    #[inline]
    pub fn precise_len(self, bytes: &[u8]) -> CharLen {
        match self.scheme() {
            Scheme::Utf8 => utf8_len(bytes),
            scheme => scheme.precise_len(bytes),
        }
    }

    /// The length of the first character, where a broken one is a single unit. Zero only for empty input.
    #[inline]
    pub fn char_len(self, bytes: &[u8]) -> usize {
        match self.precise_len(bytes) {
            Valid(len) => len,
            _ => self.min_len().min(bytes.len()),
        }
    }

    /// The code and length of the first character, if it is valid.
    #[inline(always)]
    pub fn decode(self, bytes: &[u8]) -> Option<(u32, usize)> {
        let bits = |byte: u8, mask: u8, shift: u32| u32::from(byte & mask) << shift;
        match (self, bytes) {
            (Self::UTF_8, &[a @ ..0x80, ..]) => Some((a.into(), 1)),
            (Self::UTF_8, &[a @ 0xC2..=0xDF, b @ 0x80..0xC0, ..]) => Some((bits(a, 0x1F, 6) | bits(b, 0x3F, 0), 2)),
            (Self::UTF_8, &[a @ 0xE1..0xED, b @ 0x80..0xC0, c @ 0x80..0xC0, ..]) => {
                Some((bits(a, 0xF, 12) | bits(b, 0x3F, 6) | bits(c, 0x3F, 0), 3))
            }
            _ => self.decode_any(bytes),
        }
    }

    fn decode_any(self, bytes: &[u8]) -> Option<(u32, usize)> {
        let Valid(len) = self.precise_len(bytes) else { return None };
        let code = match self.scheme() {
            Scheme::Utf8 => utf8_code(&bytes[..len]),
            scheme => scheme.code(&bytes[..len]),
        };
        Some((code, len))
    }

    /// Writes the character with this code and returns its length, if there is one.
    #[inline]
    pub fn encode(self, code: u32, out: &mut [u8; 8]) -> Option<usize> {
        self.scheme().encode(code, out)
    }

    /// Where the character that holds byte `at` starts; `at` itself at or past the end.
    pub fn char_head(self, bytes: &[u8], at: usize) -> usize {
        if at >= bytes.len() {
            return at;
        }
        let known_boundary = match self.scheme() {
            Scheme::Byte | Scheme::Ascii => return at,
            Scheme::Utf32Be | Scheme::Utf32Le => return at & !3,
            Scheme::Utf8 if starts_utf8_char(bytes[at]) => return at,
            // These resynchronize: no valid character starts inside another.
            Scheme::Utf8 | Scheme::Cesu8 | Scheme::Utf16Be | Scheme::Utf16Le | Scheme::EmacsMule => {
                let unit = self.min_len();
                let at = at & !(unit - 1);
                let mut heads = (at.saturating_sub(self.max_len() - unit)..at).step_by(unit);
                return heads.find(|&head| head + self.char_len(&bytes[head..]) > at).unwrap_or(at);
            }
            // An ASCII byte ends a character, but for the digits inside one of GB18030.
            scheme => bytes[..at]
                .iter()
                .rposition(|byte| byte.is_ascii() && !(scheme == Scheme::Gb18030 && byte.is_ascii_digit()))
                .map_or(0, |last| last + 1),
        };
        let mut head = known_boundary;
        loop {
            let next = head + self.char_len(&bytes[head..]);
            if next > at {
                return head;
            }
            head = next;
        }
    }

    /// The code range of `bytes`; never `Unknown`.
    #[inline]
    pub fn scan(self, bytes: &[u8]) -> CodeRange {
        if self.is_ascii_compatible() && bytes.is_ascii() {
            CodeRange::SevenBit
        } else if self.valid_prefix_len(bytes) == bytes.len() {
            CodeRange::Valid
        } else {
            CodeRange::Broken
        }
    }

    /// How many bytes at the start are whole, valid characters.
    pub fn valid_prefix_len(self, bytes: &[u8]) -> usize {
        match self.scheme() {
            Scheme::Byte => bytes.len(),
            Scheme::Utf8 => {
                // In text with many errors the next is near, and the vectorized check costs most when it finds one.
                let mut at = 0;
                while at < 16 {
                    let Valid(len) = utf8_len(&bytes[at..]) else { return at };
                    at += len;
                }
                at + encoding_rs::Encoding::utf8_valid_up_to(&bytes[at..])
            }
            scheme => {
                let mut at = 0;
                while let Valid(len) = scheme.precise_len(&bytes[at..]) {
                    at += len;
                }
                at
            }
        }
    }

    #[inline]
    pub fn count_chars(self, bytes: &[u8], range: CodeRange) -> usize {
        if range == CodeRange::SevenBit || self.is_single_byte() {
            return bytes.len();
        }
        self.count_multibyte(bytes, range)
    }

    fn count_multibyte(self, bytes: &[u8], range: CodeRange) -> usize {
        match self.scheme() {
            Scheme::Utf32Be | Scheme::Utf32Le => bytes.len().div_ceil(4),
            Scheme::Utf8 if range == CodeRange::Valid => count_utf8(bytes),
            Scheme::Utf8 => {
                bytes.utf8_chunks().map(|run| count_utf8(run.valid().as_bytes()) + run.invalid().len()).sum()
            }
            _ if self.is_ascii_compatible() => {
                let (mut at, mut count) = (0, 0);
                while let Some(first) = bytes.get(at) {
                    at += if first.is_ascii() { 1 } else { self.char_len(&bytes[at..]) };
                    count += 1;
                }
                count
            }
            _ => self.chars(bytes).count(),
        }
    }

    /// The byte offset of character `n`: `bytes.len()` when there are exactly `n` characters, `None` when fewer.
    #[inline]
    pub fn char_offset(self, bytes: &[u8], range: CodeRange, n: usize) -> Option<usize> {
        if n > bytes.len() {
            return None;
        }
        if range == CodeRange::SevenBit || self.is_single_byte() {
            return Some(n);
        }
        match self.scheme() {
            Scheme::Utf8 if range == CodeRange::Valid => utf8_offset(bytes, n),
            Scheme::Utf32Be | Scheme::Utf32Le => (n <= bytes.len().div_ceil(4)).then(|| (n * 4).min(bytes.len())),
            _ => (0..n).try_fold(0, |at, _| (at < bytes.len()).then(|| at + self.char_len(&bytes[at..]))),
        }
    }

    /// The bytes of each character, broken ones as `char_len` cuts them.
    #[inline]
    pub fn chars(self, bytes: &[u8]) -> Chars<'_> {
        Chars { encoding: self, rest: bytes }
    }
}

#[derive(Clone)]
pub struct Chars<'a> {
    encoding: Encoding,
    rest: &'a [u8],
}

impl<'a> Iterator for Chars<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let len = self.encoding.char_len(self.rest);
        self.rest.split_off(..len).filter(|character| !character.is_empty())
    }
}
