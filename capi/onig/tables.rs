//! The functions of an `rb_encoding` that list its character classes and its cases.

use std::sync::{Mutex, MutexGuard, PoisonError};

use balas_encoding::{CType, Case, CaseOptions, CodeSet};

use super::settings::USUAL_FOLDING;
use crate::encoding::precise_len;
use crate::prelude::*;

const UNSUPPORTED: c_int = -2;
const UNKNOWN_CLASS: c_int = -6;
const UNKNOWN_PROPERTY: c_int = -223;
const UPCASE: c_uint = 1 << 13;
const DOWNCASE: c_uint = 1 << 14;
const TITLECASE: c_uint = 1 << 15;
const MODIFIED: c_uint = 1 << 18;
const FOLD: c_uint = 1 << 19;
const TURKIC: c_uint = 1 << 20;
/// The room that C has for `OnigCaseFoldCodeItem`s.
const MOST_VARIANTS: usize = 13;

/// What C has asked about, kept for good because it holds numbers and pointers.
struct Known {
    /// Numbered on from the standard classes.
    properties: Vec<((Encoding, Vec<u8>), CodeSet)>,
    /// The count of ranges, then the first and last code of each.
    lists: Vec<((Encoding, c_uint), &'static [c_uint])>,
}

fn known() -> MutexGuard<'static, Known> {
    static KNOWN: Mutex<Known> = Mutex::new(Known { properties: Vec::new(), lists: Vec::new() });
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn property(number: c_uint) -> Option<CodeSet> {
    known().properties.get((number as usize).checked_sub(CType::ALL.len())?).map(|(_, set)| *set)
}

pub(crate) extern "C" fn property_number(encoding: CEncoding, name: Chars<u8>, end: Chars<u8>) -> c_int {
    let encoding = encoding.get();
    let letter = |char| encoding.decode(char).map_or(0x80, |(code, _)| code.min(0x80) as u8).to_ascii_lowercase();
    let key = (encoding, encoding.chars(name.until(end)).map(letter).collect::<Vec<_>>());
    if let Some(standard) = CType::from_name(&key.1) {
        return standard as c_int;
    }
    let (Some(set), properties) = (encoding.property(&key.1), &mut known().properties) else { return UNKNOWN_PROPERTY };
    let index = properties.iter().position(|(other, _)| *other == key).unwrap_or_else(|| {
        properties.push((key, set));
        properties.len() - 1
    });
    (CType::ALL.len() + index) as c_int
}

pub(crate) extern "C" fn class_ranges(
    number: c_uint,
    first_wide: Out<c_uint>,
    ranges: Out<*const c_uint>,
    encoding: CEncoding,
) -> c_int {
    let (encoding, standard) = (encoding.get(), CType::ALL.get(number as usize));
    if encoding.is_single_byte() || standard.is_some() && !encoding.is_unicode() {
        return UNSUPPORTED;
    }
    let Some(set) = standard.map(|&ctype| encoding.ctype_set(ctype)).or_else(|| property(number)) else {
        return UNKNOWN_CLASS;
    };
    let lists = &mut known().lists;
    let list = lists.iter().find(|(key, _)| *key == (encoding, number)).map(|(_, list)| *list).unwrap_or_else(|| {
        let words = [set.ranges().len() as c_uint].into_iter().chain(set.ranges().flat_map(<[u32; 2]>::from));
        let list = &*words.collect::<Vec<_>>().leak();
        lists.push(((encoding, number), list));
        list
    });
    first_wide.set(if encoding.min_len() == 1 { 0x80 } else { 0 });
    ranges.set(list.as_ptr());
    0
}

pub(crate) type FoldVisitor = extern "C" fn(c_uint, *const c_uint, c_int, *mut c_void) -> c_int;

/// Visits each character with each thing that it matches when case is ignored, until an answer is not 0.
pub(crate) extern "C" fn each_fold(
    folding: c_uint,
    visit: FoldVisitor,
    data: *mut c_void,
    encoding: CEncoding,
) -> c_int {
    let single =
        encoding.get().cased_codes().flat_map(|(code, others)| others.into_iter().map(move |other| (code, other)));
    let several = encoding.get().multi_char_folds().filter(|_| folding & USUAL_FOLDING != 0);
    let answers = single.map(|(code, other)| visit(code, &other, 1, data));
    let mut answers =
        answers.chain(several.map(|(code, codes)| visit(code, codes.as_ptr(), codes.len() as c_int, data)));
    answers.find(|&answer| answer != 0).unwrap_or(0)
}

/// `OnigCaseFoldCodeItem`: so many bytes of a text also match these codes.
#[repr(C)]
pub(crate) struct Variant {
    length: c_int,
    count: c_int,
    codes: [c_uint; 3],
}

impl Variant {
    fn new(length: usize, codes: &[u32]) -> Self {
        let padded = std::array::from_fn(|at| codes.get(at).copied().unwrap_or(0));
        Self { length: length as c_int, count: codes.len() as c_int, codes: padded }
    }
}

/// Lists what else the start of a text matches when case is ignored, and returns the count.
pub(crate) extern "C" fn case_variants(
    folding: c_uint,
    at: Chars<u8>,
    end: Chars<u8>,
    out: Out<Variant>,
    encoding: CEncoding,
) -> c_int {
    let (text, encoding) = (at.until(end), encoding.get());
    let Some((code, length)) = text.first().and_then(|_| encoding.decode(text)) else { return 0 };
    let mut found: Vec<_> = encoding.case_variants(code).iter().map(|&other| Variant::new(length, &[other])).collect();
    if folding & USUAL_FOLDING != 0 {
        if let [_, _, ..] = *encoding.fold(code) {
            let extend = |starts: Vec<Vec<u32>>, folded: u32| {
                let choices = || [folded].into_iter().chain(encoding.case_variants(folded));
                starts.iter().flat_map(|start| choices().map(|next| [start, &[next][..]].concat())).collect()
            };
            let spellings = encoding.fold(code).into_iter().fold(vec![Vec::new()], extend);
            found.extend(spellings.iter().map(|codes| Variant::new(length, codes)));
        }
        let span = |folded: &[u32]| {
            folded.iter().try_fold(0, |used, &wanted| {
                let (code, length) = text.get(used).and_then(|_| encoding.decode(&text[used..]))?;
                (*encoding.fold(code) == [wanted]).then_some(used + length)
            })
        };
        found.extend(
            encoding.multi_char_folds().filter_map(|(whole, folded)| Some(Variant::new(span(&folded)?, &[whole]))),
        );
    }
    out.fill(found.into_iter().take(MOST_VARIANTS)) as c_int
}

/// Whether this byte can only start a character, so that a search may run backwards over it.
pub(crate) extern "C" fn allows_reverse(at: Chars<u8>, end: Chars<u8>, encoding: CEncoding) -> c_int {
    let encoding = encoding.get();
    let trails =
        |&byte: &u8| (0x80..=0xff).any(|lead| encoding.decode(&[lead, byte]).is_some_and(|(_, length)| length == 2));
    let is_unambiguous =
        encoding.is_single_byte() || encoding.is_unicode() || !at.until(end).first().is_some_and(trails);
    (encoding.min_len() == 1 && is_unambiguous).into()
}

/// Changes case until the text or the room ends, and returns the bytes written. The last character may overrun the room.
pub(crate) extern "C" fn map_case(
    how: Out<c_uint>,
    cursor: Out<Chars<u8>>,
    end: Chars<u8>,
    out: Out<u8>,
    out_end: *mut u8,
    encoding: CEncoding,
) -> c_int {
    let turkic = how.get().is_some_and(|flags| flags & TURKIC != 0);
    map_case_with(CaseOptions { ascii: false, turkic }, how, cursor, end, (out, out_end), encoding)
}

pub(super) fn map_case_with(
    options: CaseOptions,
    how: Out<c_uint>,
    cursor: Out<Chars<u8>>,
    end: Chars<u8>,
    (out, out_end): (Out<u8>, *mut u8),
    encoding: CEncoding,
) -> c_int {
    let (mut flags, mut at, mut written) = (how.get().unwrap_or(0), cursor.get().unwrap_or(end), 0);
    while at.distance_to(end) > 0 && out.item(written).as_ptr() < out_end {
        let length = precise_len(at, end, encoding);
        if length < 0 {
            cursor.set(at);
            return length;
        }
        let case = match [TITLECASE, FOLD, UPCASE, DOWNCASE].map(|bit| flags & bit != 0) {
            [true, ..] => Case::Title,
            [_, true, ..] => Case::Fold,
            [.., true, true] => Case::Swap,
            [.., true, _] => Case::Upper,
            _ => Case::Lower,
        };
        let char = at.first(length);
        let mapped = encoding.get().map_case(char, case, options).unwrap_or_else(|| char.into());
        if mapped != char {
            flags |= MODIFIED;
        }
        if flags & TITLECASE != 0 {
            flags ^= UPCASE | DOWNCASE | TITLECASE;
        }
        written += out.item(written).fill(mapped);
        at = at.skip(char.len());
    }
    how.set(flags);
    cursor.set(at);
    written as c_int
}
