//! Reading the subject by characters. Broken bytes and positions inside a character give a mismatch, never a panic.

use balas_encoding::{CType, Encoding};

use crate::matcher::UNSET;
use crate::program::{END, Layout, Program, Set, Verdict};
use crate::tree::{Assertion, UNBOUNDED};

#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    pub bytes: &'a [u8],
    /// Where `\G` holds.
    pub search_start: usize,
    pub encoding: Encoding,
    pub layout: Layout,
}

impl<'a> Text<'a> {
    #[inline]
    pub fn new(program: &Program, bytes: &'a [u8], search_start: usize) -> Self {
        Self { bytes, search_start, encoding: program.encoding, layout: program.layout }
    }

    /// The byte at `at`, as an index into a `Table`.
    #[inline(always)]
    pub fn lookahead(&self, at: usize) -> usize {
        self.bytes.get(at).map_or(END, |&byte| byte.into())
    }

    /// The start of the character after the one at `at`; past the end if `at` is the end.
    #[inline]
    pub fn next(&self, at: usize) -> usize {
        match self.layout {
            Layout::Ascii | Layout::SingleByte => at + 1,
            Layout::Utf8 => at + 1 + self.bytes.iter().skip(at + 1).take_while(|&&byte| is_continuation(byte)).count(),
            Layout::Multibyte => at + self.encoding.char_len(&self.bytes[at..]).max(1),
        }
    }

    #[inline]
    pub fn previous(&self, at: usize) -> Option<usize> {
        Some(self.head(at.checked_sub(1)?))
    }

    /// The start of the character that holds byte `at`.
    #[inline]
    pub fn head(&self, at: usize) -> usize {
        match self.layout {
            Layout::Ascii | Layout::SingleByte => at,
            Layout::Utf8 | Layout::Multibyte => self.encoding.char_head(self.bytes, at),
        }
    }

    pub fn back(&self, at: usize, chars: u32) -> Option<usize> {
        match self.layout {
            Layout::Ascii | Layout::SingleByte => at.checked_sub(chars as usize),
            Layout::Utf8 | Layout::Multibyte => (0..chars).try_fold(at, |at, _| self.previous(at)),
        }
    }

    /// The code of the character at `at`, and where it ends.
    #[inline]
    fn char_at(&self, at: usize) -> Option<(u32, usize)> {
        let byte = *self.bytes.get(at)?;
        if byte < 0x80 && self.layout != Layout::Multibyte {
            return Some((byte.into(), at + 1));
        }
        self.encoding.decode(&self.bytes[at..]).map(|(code, len)| (code, at + len))
    }

    /// Where the character at `at` ends, if it is in `set`.
    #[inline(always)]
    pub fn member(&self, set: &Set, at: usize) -> Option<usize> {
        match set.verdicts[usize::from(*self.bytes.get(at)?)] {
            Verdict::In => Some(at + 1),
            Verdict::Out => None,
            Verdict::Decode => self.wide_member(set, at),
        }
    }

    fn wide_member(&self, set: &Set, at: usize) -> Option<usize> {
        self.char_at(at).filter(|&(code, _)| set.class.contains(code)).map(|(_, end)| end)
    }

    /// The ends of the shortest and of the longest run of `min..=max` members from `start`.
    #[inline(always)]
    pub fn run(&self, set: &Set, start: usize, min: u32, max: u32) -> Option<(usize, usize)> {
        if !set.is_bytewise {
            let shortest = (0..min).try_fold(start, |at, _| self.member(set, at))?;
            let (mut end, mut count) = (shortest, min);
            while (max == UNBOUNDED || count < max)
                && let Some(next) = self.member(set, end)
            {
                (end, count) = (next, count.wrapping_add(1));
            }
            return Some((shortest, end));
        }
        let rest = &self.bytes[start..];
        let rest = if max == UNBOUNDED { rest } else { &rest[..rest.len().min(max as usize)] };
        let stop = match set.stops.as_deref() {
            Some([]) => None,
            Some(&[a, b]) => memchr::memchr2(a, b, rest),
            Some(&[a]) => memchr::memchr(a, rest),
            _ => rest.iter().position(|&byte| set.verdicts[usize::from(byte)] == Verdict::Out),
        };
        let len = stop.unwrap_or(rest.len());
        (len >= min as usize).then_some((start + min as usize, start + len))
    }

    /// Where the characters from `at` that fold to exactly `folded` end.
    pub fn folded(&self, mut at: usize, mut folded: &[u32]) -> Option<usize> {
        while !folded.is_empty() {
            let (code, end) = self.char_at(at)?;
            folded = folded.strip_prefix(&self.encoding.fold(code)[..])?;
            at = end;
        }
        Some(at)
    }

    /// Where a repetition of the earlier text `start..end` that begins at `at` ends.
    pub fn repetition(&self, mut start: usize, end: usize, mut at: usize, ignore_case: bool) -> Option<usize> {
        if !ignore_case {
            return self.bytes[at..].starts_with(self.bytes.get(start..end)?).then(|| at + end - start);
        }
        while start < end {
            let (earlier, later);
            ((earlier, start), (later, at)) = (self.char_at(start)?, self.char_at(at)?);
            if self.encoding.fold(earlier)[..] != self.encoding.fold(later)[..] {
                return None;
            }
        }
        Some(at)
    }

    /// Where a repetition of the last of `groups` that has one at `at` ends.
    pub fn backref(&self, groups: &[u32], registers: &[usize], at: usize, ignore_case: bool) -> Option<usize> {
        let spans =
            groups.iter().rev().map(|&group| (registers[group as usize * 2], registers[group as usize * 2 + 1]));
        spans.filter(|&(_, end)| end != UNSET).find_map(|(start, end)| self.repetition(start, end, at, ignore_case))
    }

    pub fn grapheme(&self, at: usize) -> Option<usize> {
        (at < self.bytes.len()).then(|| at + self.encoding.grapheme_len(&self.bytes[at..]))
    }

    #[inline]
    pub fn holds(&self, assertion: Assertion, at: usize) -> bool {
        let len = self.bytes.len();
        let newline_end = |at| self.char_at(at).filter(|&(code, _)| code == 0x0a).map(|(_, end)| end);
        match assertion {
            Assertion::TextStart => at == 0,
            Assertion::TextEnd => at == len,
            Assertion::SearchStart => at == self.search_start,
            Assertion::LineStart => self.previous(at).is_none_or(|before| at < len && newline_end(before).is_some()),
            Assertion::LineEnd => at == len || newline_end(at).is_some(),
            Assertion::LastLineEnd => at == len || newline_end(at) == Some(len),
            Assertion::WordBoundary { ascii, negated } => {
                let is_word = |at| match self.char_at(at) {
                    Some((code @ ..0x80, _)) => CType::Word.matches_ascii(code as u8),
                    Some((code, _)) => !ascii && self.encoding.is_ctype(code, CType::Word),
                    None => false,
                };
                (self.previous(at).is_some_and(is_word) != is_word(at)) != negated
            }
        }
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}
