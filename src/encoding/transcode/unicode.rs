//! Conversions between UTF-8 and the other forms of Unicode.

use super::codec::Read;
use super::{COMPOSITIONS, STATEFUL};
use crate::archive::word;
use crate::{CharLen, Encoding};

/// The first character's code and length, or what is wrong with it.
#[inline]
pub(super) fn read_char(encoding: Encoding, input: &[u8]) -> Result<(u32, usize), Read> {
    encoding.decode(input).ok_or_else(|| {
        let is_invalid = |len: &usize| match (encoding, &input[..*len]) {
            (Encoding::UTF_32BE, [1..=0xFF, ..] | [_, 0x11..=0xFF, ..] | [_, 0, 0xD8..=0xDF, ..]) => true,
            (Encoding::UTF_32LE, [_, _, 0x11..=0xFF, ..] | [_, 0xD8..=0xDF, 0, ..]) => true,
            (_, start) => encoding.precise_len(start) == CharLen::Invalid,
        };
        (1..=input.len().min(encoding.max_len())).find(is_invalid).map_or(Read::Incomplete, Read::Invalid)
    })
}

#[inline(always)]
pub(super) fn push_utf8(code: u32, out: &mut Vec<u8>) {
    let trail = |shift: u32| 0x80 | (code >> shift) as u8 & 0x3F;
    match code {
        0..0x80 => out.push(code as u8),
        0x80..0x800 => out.extend_from_slice(&[0xC0 | (code >> 6) as u8, trail(0)]),
        0x800..0x10000 => out.extend_from_slice(&[0xE0 | (code >> 12) as u8, trail(6), trail(0)]),
        _ => out.extend_from_slice(&[0xF0 | (code >> 18) as u8, trail(12), trail(6), trail(0)]),
    }
}

#[inline(always)]
fn push_char(encoding: Encoding, code: u32, out: &mut Vec<u8>) {
    match (encoding, u16::try_from(code)) {
        (Encoding::UTF_8, _) => push_utf8(code, out),
        (Encoding::UTF_16LE, Ok(unit)) => out.extend_from_slice(&unit.to_le_bytes()),
        (Encoding::UTF_16BE, Ok(unit)) => out.extend_from_slice(&unit.to_be_bytes()),
        _ => {
            let mut buffer = [0; 8];
            let len = encoding.encode(code, &mut buffer).unwrap_or(0);
            out.extend(buffer.into_iter().take(len));
        }
    }
}

const BYTE_ORDER_MARK: u32 = 0xFEFF;

/// The big- and little-endian forms of UTF-16 or UTF-32.
fn byte_orders(encoding: Encoding) -> Option<[Encoding; 2]> {
    match encoding {
        Encoding::UTF_16 => Some([Encoding::UTF_16BE, Encoding::UTF_16LE]),
        Encoding::UTF_32 => Some([Encoding::UTF_32BE, Encoding::UTF_32LE]),
        _ => None,
    }
}

/// `from` or `to` is UTF-16 or UTF-32 until the byte order mark has passed, and then one byte order.
pub(super) struct Recoder {
    from: Encoding,
    to: Encoding,
    /// Input with a byte order mark is judged only in whole units of this size.
    judged_unit: usize,
}

/// The size of the pieces in which broken input is discarded.
pub(super) fn unit_len(encoding: Encoding) -> usize {
    byte_orders(encoding).map_or(encoding, |[big, _]| big).min_len()
}

impl Recoder {
    pub(super) fn new(from: Encoding, to: Encoding) -> Self {
        Self { from, to, judged_unit: byte_orders(from).map_or(1, |_| unit_len(from)) }
    }

    /// Converts the common characters at the start of `input` between UTF-8 and UTF-16, and returns their length.
    pub(super) fn convert_run(&self, input: &[u8], out: &mut Vec<u8>) -> usize {
        let mut rest = input;
        match (self.from, self.to) {
            (Encoding::UTF_8, to @ (Encoding::UTF_16LE | Encoding::UTF_16BE)) => {
                while let Some((code @ ..0x10000, len)) = Encoding::UTF_8.decode(rest) {
                    push_char(to, code, out);
                    rest = &rest[len..];
                }
            }
            (from @ (Encoding::UTF_16LE | Encoding::UTF_16BE), Encoding::UTF_8) => {
                let read =
                    |unit| if from == Encoding::UTF_16LE { u16::from_le_bytes(unit) } else { u16::from_be_bytes(unit) };
                while let Some((unit, after)) = rest.split_first_chunk()
                    && let code @ (..0xD800 | 0xE000..) = read(*unit)
                {
                    push_utf8(code.into(), out);
                    rest = after;
                }
            }
            _ => {}
        }
        input.len() - rest.len()
    }

    #[inline]
    pub(super) fn convert(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<Read, Read> {
        let unit = self.judged_unit;
        if input.len() < unit {
            return Err(Read::Incomplete);
        }
        if let Some(orders) = byte_orders(self.from) {
            let is_marked = |order: &Encoding| order.decode(input) == Some((BYTE_ORDER_MARK, unit));
            self.from = orders.into_iter().find(is_marked).ok_or(Read::Invalid(unit))?;
            return Ok(Read::Converted(unit));
        }
        let (code, len) = read_char(self.from, input)?;
        if let Some([big, _]) = byte_orders(self.to) {
            self.to = big;
            push_char(big, BYTE_ORDER_MARK, out);
        }
        push_char(self.to, code, out);
        Ok(Read::Converted(len))
    }
}

/// UTF8-MAC to UTF-8. It holds each character back, since a combining mark may follow.
#[derive(Default)]
pub(super) struct Composer {
    held: Option<u32>,
}

impl Composer {
    pub(super) fn convert(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<Read, Read> {
        let (code, len) = read_char(Encoding::UTF_8, input)?;
        let rows = STATEFUL.at(COMPOSITIONS).as_chunks::<12>().0;
        let composed = self.held.filter(|_| code >= 0x80).and_then(|held| {
            rows.binary_search_by_key(&(held, code), |row| (word(row, 0), word(row, 1)))
                .ok()
                .map(|at| word(&rows[at], 2))
        });
        if composed.is_none() {
            self.finish(out);
        }
        self.held = composed.or(Some(code));
        if len == 4 {
            self.finish(out);
        }
        Ok(Read::Converted(len))
    }

    pub(super) fn finish(&mut self, out: &mut Vec<u8>) {
        if let Some(code) = self.held.take() {
            push_utf8(code, out);
        }
    }
}
