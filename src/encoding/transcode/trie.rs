//! Stateless conversions, as tries over the input bytes. All share one file, in which equal nodes are stored once.
//!
//! A node is its first byte, its number of entries less one, its kind, and the entries; other bytes are invalid.
//! Kind 0 has 32-bit entries whose top byte is a tag: 0 for the constants below, 1 to 3 for that many bytes of output,
//! `NODE`, or `LONG` for the offset of output with its length before it. Other kinds have 16-bit entries, which are
//! `UNDEFINED`, `INVALID` or output: a code point to write as UTF-8 (kind 1), one or two bytes (kind 2), or two bytes
//! that follow the kind itself.

use super::codec::Read;
use super::unicode::push_utf8;
use crate::archive::word;

static NODES: &[u8] = include_bytes!("../tables/tries.bin");

const UNDEFINED: u32 = 0;
const INVALID: u32 = 1;
const COPY: u32 = 2;
const NODE: u8 = 4;
const LONG: u8 = 5;
const OFFSET: u32 = 0xFF_FFFF;

#[derive(Clone, Copy)]
pub(super) struct Trie {
    root: u32,
    pub(super) keeps_ascii: bool,
}

impl Trie {
    pub(super) fn new(entry: &[u8]) -> Self {
        Self { root: word(entry, 0) & OFFSET, keeps_ascii: entry[4] == 1 }
    }

    #[inline]
    pub(super) fn convert(self, input: &[u8], out: &mut Vec<u8>) -> Read {
        let mut node = self.root as usize;
        for (len, &byte) in (1..).zip(input) {
            let (header, entries) = NODES[node..].split_at(3);
            let Some(index) = byte.checked_sub(header[0]).filter(|&index| index <= header[1]).map(usize::from) else {
                return Read::Invalid(len);
            };
            let kind = header[2];
            let entry =
                if kind == 0 { word(entries, index) } else { u16::from_le_bytes(entries.as_chunks().0[index]).into() };
            let offset = (entry & OFFSET) as usize;
            match (entry, kind, entry.to_le_bytes()) {
                (UNDEFINED, ..) => return Read::Undefined(len),
                (INVALID, ..) => return Read::Invalid(len),
                (COPY, 0, _) => out.extend_from_slice(&input[..len]),
                (_, 0, [.., NODE]) => {
                    node = offset;
                    continue;
                }
                (_, 0, [.., LONG]) => out.extend_from_slice(&NODES[offset + 1..][..NODES[offset].into()]),
                (_, 0, [bytes @ .., count]) => out.extend(bytes.into_iter().take(count.into())),
                (_, 1, _) => push_utf8(entry, out),
                (_, 2, [low, 0, ..]) => out.push(low),
                (_, 2, [low, high, ..]) => out.extend_from_slice(&[high, low]),
                (_, _, [low, high, ..]) => out.extend_from_slice(&[kind, high, low]),
            }
            return Read::Converted(len);
        }
        Read::Incomplete
    }
}
