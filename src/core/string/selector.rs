//! Character selectors such as `"a-z"` and `"^aeiou"`, as `count`, `delete`, `squeeze`, `strip` and `tr` take them.

use std::ops::RangeInclusive;

use balas_vm::prelude::*;
use smallvec::SmallVec;

use super::invalid_bytes;

/// One selector, as written.
pub struct CharList {
    pub is_negated: bool,
    pub ranges: SmallVec<[RangeInclusive<u32>; 8]>,
}

impl CharList {
    /// A leading `^` negates only if `may_negate`, and if something follows it.
    pub fn parse(text: RString, encoding: Encoding, may_negate: bool) -> Result<Self> {
        balas_vm::shortage::before_using(text.len() * 3 * size_of::<RangeInclusive<u32>>())?;
        let codes: SmallVec<[u32; 32]> = match text.is_ascii_only() {
            true => text.bytes().iter().map(|byte| u32::from(*byte)).collect(),
            false => (encoding.chars(text.bytes()))
                .map(|character| {
                    encoding.decode(character).map(|(code, _)| code).ok_or_else(|| invalid_bytes(encoding))
                })
                .collect::<Result<_>>()?,
        };
        const CARET: u32 = b'^' as u32;
        const DASH: u32 = b'-' as u32;
        const BACKSLASH: u32 = b'\\' as u32;
        let is_negated = may_negate && matches!(*codes, [CARET, _, ..]);
        let (mut rest, mut ranges) = (&codes[usize::from(is_negated)..], SmallVec::new());
        loop {
            if let [BACKSLASH, _, ..] = rest {
                rest = &rest[1..];
            }
            let (first, last, taken) = match *rest {
                [first, DASH, last, ..] => (first, last, 3),
                [only, ..] => (only, only, 1),
                [] => return Ok(Self { is_negated, ranges }),
            };
            if first > last && first < 0x80 {
                let (first, last) = (first as u8 as char, last as u8 as char);
                raise!(ArgumentError, "invalid range \"{first}-{last}\" in string transliteration");
            } else if first > last {
                raise!(ArgumentError, "invalid range in string transliteration");
            }
            ranges.push(first..=last);
            rest = &rest[taken..];
        }
    }

    pub fn contains(&self, code: u32) -> bool {
        self.ranges.iter().any(|range| range.contains(&code)) != self.is_negated
    }

    /// The listed characters in order, without the codes inside a range that are no character.
    pub fn codes(&self, encoding: Encoding) -> impl Iterator<Item = u32> {
        let always_valid = if encoding == Encoding::BINARY { 0x100 } else { 0x80 };
        let exists = move |code: &u32| *code < always_valid || encoding.encode(*code, &mut [0; 8]).is_some();
        self.ranges.iter().cloned().flatten().filter(exists)
    }
}

/// The characters that are in every one of some lists.
pub struct Selector {
    low: [bool; 256],
    lists: SmallVec<[CharList; 2]>,
}

impl Selector {
    #[inline(always)]
    pub fn parse(vm: &mut Vm, subject: RString, selectors: &[Value]) -> Result<Self> {
        let mut selector = Self { low: [true; 256], lists: SmallVec::new() };
        for text in selectors {
            let text = text.to(vm)?;
            let list = CharList::parse(text, subject.check_encoding(text)?, true)?;
            let mut low = [list.is_negated; 256];
            for range in list.ranges.iter().filter(|range| *range.start() < 256) {
                match &mut low[*range.start() as usize..=*range.end().min(&255) as usize] {
                    [only] => *only = !list.is_negated,
                    several => several.fill(!list.is_negated),
                }
            }
            selector.low.iter_mut().zip(&low).for_each(|(in_all, in_this)| *in_all &= *in_this);
            selector.lists.push(list);
        }
        Ok(selector)
    }

    #[inline]
    pub fn contains(&self, code: u32) -> bool {
        self.low.get(code as usize).copied().unwrap_or_else(|| self.lists.iter().all(|list| list.contains(code)))
    }
}
