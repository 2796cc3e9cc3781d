//! The ISO-2022-JP family, where escape sequences switch between character sets.

use std::ops::RangeInclusive;

use super::codec::Read;
use super::{FULL_WIDTH_KATAKANA, STATEFUL};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// The other side is stateless ISO-2022-JP, which tags each character with its set.
    Standard,
    /// The other side is CP51932. Half-width katakana are written in full width.
    Cp50220,
    /// The other side is CP51932.
    Cp50221,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Set {
    Ascii,
    Katakana,
    Jis1978,
    Jis1983,
}

const ESCAPE: u8 = 0x1B;
const SHIFT_OUT: u8 = 0x0E;
const SHIFT_IN: u8 = 0x0F;
const TAG_1978: u8 = 0x90;
const TAG_1983: u8 = 0x92;
const TAG_KATAKANA: u8 = 0x8E;

fn byte_in(input: &[u8], at: usize, range: RangeInclusive<u8>) -> Result<u8, Read> {
    let byte = *input.get(at).ok_or(Read::Incomplete)?;
    if range.contains(&byte) { Ok(byte) } else { Err(Read::Invalid(at + 1)) }
}

pub(super) struct Decoder {
    microsoft: bool,
    set: Set,
}

impl Decoder {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { microsoft: dialect != Dialect::Standard, set: Set::Ascii }
    }

    pub(super) fn convert(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<Read, Read> {
        let lead = input[0];
        match (lead, self.set) {
            (ESCAPE, _) => {
                self.set = match input[1..] {
                    [] | [b'(' | b'$'] => return Err(Read::Incomplete),
                    [b'(', b'B' | b'J', ..] => Set::Ascii,
                    [b'(', b'I', ..] if self.microsoft => Set::Katakana,
                    [b'$', b'@', ..] => Set::Jis1978,
                    [b'$', b'B', ..] => Set::Jis1983,
                    [b'(' | b'$', ..] => return Err(Read::Invalid(3)),
                    _ => return Err(Read::Invalid(2)),
                };
                return Ok(Read::Converted(3));
            }
            (SHIFT_OUT, _) if self.microsoft => self.set = Set::Katakana,
            (SHIFT_IN, _) if self.microsoft => self.set = Set::Ascii,
            (SHIFT_OUT | SHIFT_IN, _) => return Err(Read::Invalid(1)),
            (0xA1..=0xDF, Set::Ascii | Set::Katakana) | (0x21..=0x5F, Set::Katakana) if self.microsoft => {
                out.extend([TAG_KATAKANA, lead | 0x80])
            }
            (0x80..=0x92, Set::Ascii) if self.microsoft => out.push(lead),
            (0..=0x7F, Set::Ascii) => out.push(lead),
            (0x21..=0x7E, Set::Jis1978 | Set::Jis1983) if self.has_row(lead) => {
                let cell = byte_in(input, 1, 0x21..=0x7E)?;
                if !self.microsoft {
                    out.push(if self.set == Set::Jis1978 { TAG_1978 } else { TAG_1983 });
                }
                out.extend([lead | 0x80, cell | 0x80]);
                return Ok(Read::Converted(2));
            }
            _ => return Err(Read::Invalid(1)),
        }
        Ok(Read::Converted(1))
    }

    fn has_row(&self, row: u8) -> bool {
        !self.microsoft
            || matches!((row, self.set), (0x21..=0x28 | 0x30..=0x74, _) | (0x2D | 0x79..=0x7C, Set::Jis1983))
    }
}

pub(super) struct Encoder {
    dialect: Dialect,
    set: Set,
    /// A half-width katakana that a voicing mark may still join.
    held: Option<u8>,
}

impl Encoder {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { dialect, set: Set::Ascii, held: None }
    }

    pub(super) fn convert(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<Read, Read> {
        let standard = self.dialect == Dialect::Standard;
        let trail = |at| byte_in(input, at, 0xA1..=0xFE);
        let len = match input[0] {
            ESCAPE | SHIFT_OUT | SHIFT_IN if standard => return Err(Read::Invalid(1)),
            ESCAPE | SHIFT_OUT | SHIFT_IN => return Err(Read::Undefined(1)),
            byte @ 0..=0x7F => self.write(Set::Ascii, &[byte], out),
            TAG_1978 if standard => 1 + self.write(Set::Jis1978, &[trail(1)?, trail(2)?], out),
            TAG_1983 if standard => 1 + self.write(Set::Jis1983, &[trail(1)?, trail(2)?], out),
            row @ 0xA1..=0xFE if !standard => self.write(Set::Jis1983, &[row, trail(1)?], out),
            TAG_KATAKANA if !standard => {
                self.write_katakana(trail(1)?, out);
                2
            }
            _ => return Err(Read::Invalid(1)),
        };
        Ok(Read::Converted(len))
    }

    pub(super) fn finish(&mut self, out: &mut Vec<u8>) {
        self.write(Set::Ascii, &[], out);
    }

    fn write_katakana(&mut self, kana: u8, out: &mut Vec<u8>) {
        match (self.held, kana) {
            (Some(_), 0xDE) | (Some(0xCA..=0xCE), 0xDF) => self.release(kana - 0xDD, out),
            (_, 0xA1..=0xDF) if self.dialect == Dialect::Cp50220 => {
                self.release(0, out);
                self.held = Some(kana);
                if !matches!(kana, 0xB6..=0xC4 | 0xCA..=0xCE) {
                    self.release(0, out);
                }
            }
            _ => _ = self.write(Set::Katakana, &[kana], out),
        }
    }

    /// Writes the held katakana in full width. Its voiced forms stand one and two cells after it.
    fn release(&mut self, voicing: u8, out: &mut Vec<u8>) {
        if let Some(kana) = self.held.take() {
            let [row, cell] = STATEFUL.at(FULL_WIDTH_KATAKANA).as_chunks().0[usize::from(kana - 0xA1)];
            self.write(Set::Jis1983, &[row, cell + voicing], out);
        }
    }

    fn write(&mut self, set: Set, bytes: &[u8], out: &mut Vec<u8>) -> usize {
        self.release(0, out);
        if std::mem::replace(&mut self.set, set) != set {
            out.extend_from_slice(match set {
                Set::Ascii => b"\x1B(B",
                Set::Katakana => b"\x1B(I",
                Set::Jis1978 => b"\x1B$@",
                Set::Jis1983 => b"\x1B$B",
            });
        }
        out.extend(bytes.iter().map(|byte| byte & 0x7F));
        bytes.len()
    }
}
