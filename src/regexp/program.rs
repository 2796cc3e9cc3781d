//! The form in which a pattern is run: a short list of ops over bytes, with the tables they index.
//!
//! Registers hold positions and counts. Group `n` has registers `2n` and `2n + 1`; the rest belong to single ops.
//! An op that changes a register which a later backtrack could still need logs the old value on the backtrack stack.

use std::ops::{BitAnd, BitOr};

use balas_encoding::Encoding;

use crate::class::Class;
use crate::tree::Assertion;

/// An index into `Program::ops`.
pub(crate) type Pc = u32;
pub(crate) type Register = u32;

/// How the subject's bytes make characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Every byte is below 0x80, whatever the encoding.
    Ascii,
    SingleByte,
    Utf8,
    /// Any other: a byte does not show whether it starts a character.
    Multibyte,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Match,
    Fail,
    Byte(u8),
    /// Indexes `literals`.
    Literal(u32),
    /// Matches characters that fold to the indexed `code_lists` entry.
    Folded(u32),
    /// One character of the indexed set.
    Set(u32),
    /// As many characters of a set as possible. `retreat` indexes the table of bytes before which it is worth giving
    /// some back, and is `None` when that never helps.
    Run {
        set: u32,
        min: u32,
        max: u32,
        retreat: Option<u32>,
    },
    Grapheme,
    Assert(Assertion),
    /// Steps back over this many characters.
    Back(u32),

    Jump(Pc),
    /// Tries `first`, then `second`, skipping either when the indexed table rules it out.
    Branch {
        first: Pc,
        second: Pc,
        table: u32,
    },

    /// Starts a group, which reads as unset until it is closed. `\K` opens group 0.
    Open {
        group: u32,
        undo: bool,
    },
    Close(u32),
    /// Closes a recursive group, whose start is in a register of the current call.
    CloseRecursive {
        group: u32,
        start: Register,
    },
    /// Leaves the group's capture on the stack for backreferences by level.
    Record(u32),
    /// `groups` indexes `code_lists`.
    Backref {
        groups: u32,
        ignore_case: bool,
        level: Option<i32>,
    },
    JumpIfUnset {
        group: u32,
        to: Pc,
    },

    SavePosition(Register),
    /// Leaves a loop if this turn consumed nothing (and, with `captures`, captured nothing new).
    ExitIfEmpty {
        start: Register,
        exit: Pc,
        captures: bool,
    },
    ResetCount(Register),
    Increment(Register),
    JumpIfBelow {
        count: Register,
        limit: u32,
        to: Pc,
    },

    /// Opens an atomic group or a look-around that ends just before `end`. It notes the stack height in `mark`, and the
    /// position in the next register. `consumes_ahead` is false when the body's text need not follow this point.
    Enter {
        mark: Register,
        end: Pc,
        consumes_ahead: bool,
    },
    /// Drops the choices made since `Enter`; with `rewind`, also returns to its position.
    Cut {
        mark: Register,
        rewind: bool,
    },
    /// The absence operator. Its body follows and ends in `Match`, just before `end`.
    Absent {
        end: Pc,
    },
    Call(Pc),
    Return,

    /// Skips work already done from this op at this position. `cut` is the op that success leads to, where it can be
    /// taken directly.
    Memo {
        slot: u32,
        cut: Option<Pc>,
    },
}

/// The index in a `Table` that stands for the end of the subject.
pub(crate) const END: usize = 256;
/// Flags for each byte and for `END`.
pub(crate) type Table = [u8; END + 1];
pub(crate) const TRY_FIRST: u8 = 1;
pub(crate) const TRY_SECOND: u8 = 2;

/// A set of bytes that may also hold `END`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ByteSet([u64; 5]);

impl ByteSet {
    pub const EMPTY: Self = Self([0; 5]);
    pub const ALL: Self = Self([!0, !0, !0, !0, 1]);
    pub const ASCII_OR_END: Self = Self([!0, !0, 0, 0, 1]);
    /// All but the continuation bytes of UTF-8.
    pub const UTF8_BOUNDARY: Self = Self([!0, !0, 0, !0, 1]);

    pub fn contains(self, byte: usize) -> bool {
        self.0[byte / 64] >> (byte % 64) & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        self.0.into_iter().enumerate().flat_map(|(index, word)| {
            let words = std::iter::successors(Some(word), |&word| Some(word & word.wrapping_sub(1)));
            words.take_while(|&word| word != 0).map(move |word| index * 64 + word.trailing_zeros() as usize)
        })
    }
}

impl FromIterator<usize> for ByteSet {
    fn from_iter<I: IntoIterator<Item = usize>>(bytes: I) -> Self {
        let mut set = Self::EMPTY;
        bytes.into_iter().for_each(|byte| set.0[byte / 64] |= 1 << (byte % 64));
        set
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitAnd for ByteSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

/// What a set makes of the character that starts with some byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Verdict {
    Out,
    /// A member, one byte long.
    In,
    /// It takes the whole character to tell.
    Decode,
}

/// A class as a program tests it.
pub(crate) struct Set {
    pub verdicts: [Verdict; 256],
    pub class: Class,
    /// The bytes whose verdict is not `Out`.
    pub first: ByteSet,
    /// Whether no verdict is `Decode`.
    pub is_bytewise: bool,
    /// The bytes that end a run, if the set is bytewise and there are at most two.
    pub stops: Option<Vec<u8>>,
}

impl Set {
    /// With `spans`, the set is only used for runs of any length, which may then step through UTF-8 by bytes.
    pub fn new(class: Class, layout: Layout, encoding: Encoding, spans: bool) -> Self {
        let single_bytes = match layout {
            Layout::SingleByte => 0x100,
            _ if encoding.is_ascii_compatible() => 0x80,
            _ => 0,
        };
        let mut verdicts = [Verdict::Out; 256];
        for &(first, last) in class.ranges().iter().take_while(|range| range.0 < single_bytes) {
            verdicts[first as usize..=last.min(single_bytes - 1) as usize].fill(Verdict::In);
        }
        match layout {
            Layout::Utf8 if spans && class.covers(0x80, 0x10_ffff) => verdicts[0x80..].fill(Verdict::In),
            Layout::Utf8 => {
                let lead = |code: u32| match code.clamp(0x80, 0x10_ffff) {
                    code @ ..0x800 => 0xc0 | code as usize >> 6,
                    code @ ..0x1_0000 => 0xe0 | code as usize >> 12,
                    code => 0xf0 | code as usize >> 18,
                };
                for &(first, last) in class.ranges().iter().filter(|range| range.1 >= 0x80) {
                    verdicts[lead(first)..=lead(last)].fill(Verdict::Decode);
                }
            }
            Layout::Multibyte if class.overlaps(single_bytes, u32::MAX) => {
                verdicts[single_bytes as usize..].fill(Verdict::Decode);
            }
            _ => {}
        }
        let first = (0..256).filter(|&byte| verdicts[byte] != Verdict::Out).collect();
        let is_bytewise = !verdicts.contains(&Verdict::Decode);
        let last_byte = if layout == Layout::Ascii { 0x7f } else { 0xff };
        let stops: Vec<u8> = (0..=last_byte).filter(|&byte| verdicts[byte as usize] == Verdict::Out).take(3).collect();
        Self { verdicts, class, first, is_bytewise, stops: (is_bytewise && stops.len() <= 2).then_some(stops) }
    }
}

pub(crate) struct Program {
    pub encoding: Encoding,
    pub layout: Layout,
    pub ops: Vec<Op>,
    pub literals: Vec<Box<[u8]>>,
    pub code_lists: Vec<Box<[u32]>>,
    pub sets: Vec<Set>,
    pub tables: Vec<Table>,
    /// How many registers the groups take, and how many there are in all.
    pub capture_registers: usize,
    pub registers: usize,
    pub memo_slots: usize,
    /// The bytes at which a match can start.
    pub first: ByteSet,
}

impl Program {
    /// The bytes that can start a character.
    pub fn boundaries(&self) -> ByteSet {
        match self.layout {
            Layout::Ascii => ByteSet::ASCII_OR_END,
            Layout::Utf8 => ByteSet::UTF8_BOUNDARY,
            Layout::SingleByte | Layout::Multibyte => ByteSet::ALL,
        }
    }
}
