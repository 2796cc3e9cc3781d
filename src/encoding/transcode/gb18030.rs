//! GB18030. Its shorter characters are in a trie; the four-byte ones number the rest of Unicode in long runs.

use super::codec::Read;
use super::trie::Trie;
use super::unicode::{push_utf8, read_char};
use super::{GB18030_BY_CODE, GB18030_BY_POSITION, STATEFUL};
use crate::Encoding;
use crate::archive::word;

/// The first value of each of the four bytes, and how many values it has.
const DIGITS: [(u8, u32); 4] = [(0x81, 126), (0x30, 10), (0x81, 126), (0x30, 10)];

/// Looks `key` up in rows of (position, code point, length), by the column that the table is sorted on.
fn translate(table: usize, column: usize, key: u32) -> Option<u32> {
    let rows = STATEFUL.at(table).as_chunks::<12>().0;
    let row = rows[..rows.partition_point(|row| word(row, column) <= key)].last()?;
    let distance = key - word(row, column);
    (distance < word(row, 2)).then(|| word(row, 1 - column) + distance)
}

pub(super) fn decode(trie: Trie, encoding: Encoding, input: &[u8], out: &mut Vec<u8>) -> Result<Read, Read> {
    let [0x81..=0xFE, 0x30..=0x39, ..] = input else { return Ok(trie.convert(input, out)) };
    read_char(encoding, input)?;
    let position =
        DIGITS.iter().zip(input).fold(0, |sum, (&(first, count), byte)| sum * count + u32::from(byte - first));
    push_utf8(translate(GB18030_BY_POSITION, 0, position).ok_or(Read::Undefined(4))?, out);
    Ok(Read::Converted(4))
}

pub(super) fn encode(trie: Trie, input: &[u8], out: &mut Vec<u8>) -> Result<Read, Read> {
    let read = trie.convert(input, out);
    let Read::Undefined(len) = read else { return Ok(read) };
    let mut position = translate(GB18030_BY_CODE, 1, read_char(Encoding::UTF_8, input)?.0).ok_or(read)?;
    let mut bytes = [0; 4];
    for (byte, (first, count)) in bytes.iter_mut().zip(DIGITS).rev() {
        *byte = first + (position % count) as u8;
        position /= count;
    }
    out.extend_from_slice(&bytes);
    Ok(Read::Converted(len))
}
