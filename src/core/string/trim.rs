//! Removing text from the ends: whitespace, line endings, prefixes and suffixes.

use std::ops::Range;

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;

use super::position::{is_boundary, is_bytewise, previous_boundary, slice_chars};
use super::search::{has_prefix, has_suffix};
use super::selector::Selector;
use super::slice::remove_span;
use super::{check_not_dummy, invalid_bytes, is_broken};

/// The bytes that a method keeps.
type Kept = Result<Range<usize>>;

fn keep(vm: &mut Vm, string: RString, kept: Range<usize>) -> Result<Option<RString>> {
    if kept.len() == string.len() {
        return Ok(None);
    }
    remove_span(vm, string, kept.end..string.len())?;
    if kept.start > 0 {
        remove_span(vm, string, 0..kept.start)?;
    }
    Ok(Some(string))
}

/// Defines a method and its bang form from a function that says what to keep.
macro_rules! trimming_methods {
    ($($name:ident $in_place:ident $bang:literal |$vm:ident, $string:ident $(, $argument:ident: [$($kind:tt)+])?| $kept:expr;)*) => {$(
        #[method(String)]
        pub fn $name($vm: &mut Vm, $string: RString $(, $argument: $($kind)+)?) -> Result<RString> {
            let kept = $kept;
            slice_chars($string, kept.start, kept.len())
        }

        #[method(String, $bang)]
        pub fn $in_place($vm: &mut Vm, $string: RString $(, $argument: $($kind)+)?) -> Result<Option<RString>> {
            $string.check_modifiable($vm)?;
            let kept = $kept;
            keep($vm, $string, kept)
        }
    )*};
}

trimming_methods! {
    strip strip_in_place "strip!" |vm, string, sets: [&[Value]]| stripped(vm, string, sets, true, true)?;
    lstrip lstrip_in_place "lstrip!" |vm, string, sets: [&[Value]]| stripped(vm, string, sets, true, false)?;
    rstrip rstrip_in_place "rstrip!" |vm, string, sets: [&[Value]]| stripped(vm, string, sets, false, true)?;
    chomp chomp_in_place "chomp!" |_vm, string, separator: [Option<Nilable<RString>>]| chomped(string, separator)?;
    chop chop_in_place "chop!" |_vm, string| 0..chopped_len(string);
    delete_prefix delete_prefix_in_place "delete_prefix!" |_vm, string, prefix: [RString]| after_prefix(string, prefix)?;
    delete_suffix delete_suffix_in_place "delete_suffix!" |_vm, string, suffix: [RString]| before_suffix(string, suffix)?;
}

fn stripped(vm: &mut Vm, string: RString, sets: &[Value], left: bool, right: bool) -> Kept {
    if sets.is_empty() {
        return strip_where(string, left, right, |code| matches!(code, 0 | 9..=13 | 32));
    }
    let selector = Selector::parse(vm, string, sets)?;
    strip_where(string, left, right, |code| selector.contains(code))
}

#[inline]
fn strip_where(string: RString, left: bool, right: bool, is_stripped: impl Fn(u32) -> bool) -> Kept {
    let (bytes, encoding, is_bytewise) = (string.bytes(), string.encoding(), is_bytewise(string));
    let decode = |at: usize| match is_bytewise {
        true => Ok((u32::from(bytes[at]), 1)),
        false => encoding.decode(&bytes[at..]).ok_or_else(|| invalid_bytes(encoding)),
    };
    let mut kept = 0..bytes.len();
    while left && !kept.is_empty() {
        let (code, len) = decode(kept.start)?;
        if !is_stripped(code) {
            break;
        }
        kept.start += len;
    }
    if right && !string.is_ascii_only() {
        check_not_dummy(encoding)?;
    }
    if right && is_broken(string) {
        raise!(EncodingCompatibilityError, "invalid byte sequence in {}", encoding.name());
    }
    while right && !kept.is_empty() {
        let last = if is_bytewise { kept.end - 1 } else { previous_boundary(string, kept.end) };
        if !is_stripped(decode(last)?.0) {
            break;
        }
        kept.end = last;
    }
    Ok(kept)
}

/// Where the text before `end` ends without a final `ascii` character, if it has one.
#[inline]
pub(super) fn before_char(string: RString, end: usize, ascii: u8) -> Option<usize> {
    let (bytes, encoding) = (string.bytes(), string.encoding());
    let start = end.checked_sub(encoding.min_len())?;
    let is_it = match encoding.min_len() {
        1 => bytes[start] == ascii,
        unit => start.is_multiple_of(unit) && encoding.decode(&bytes[start..end]) == Some((ascii.into(), unit)),
    };
    is_it.then_some(start)
}

/// Likewise for LF or CR LF.
#[inline]
pub(super) fn before_newline(string: RString, end: usize) -> Option<usize> {
    before_char(string, end, b'\n').map(|end| before_char(string, end, b'\r').unwrap_or(end))
}

pub(super) fn is_newline(separator: RString) -> bool {
    before_char(separator, separator.len(), b'\n') == Some(0)
}

/// The separator that was given, or else `$/`.
pub(super) fn separator_or_default(given: Option<Nilable<RString>>) -> Option<RString> {
    given.map_or_else(|| crate::io::record_separator().cast(), |given| given.0)
}

fn chomped(string: RString, separator: Option<Nilable<RString>>) -> Kept {
    Ok(0..separator_or_default(separator).map_or(Ok(string.len()), |separator| chomped_len(string, separator))?)
}

/// The length of `string.chomp(separator)`.
pub fn chomped_len(string: RString, separator: RString) -> Result<usize> {
    let len = string.len();
    if separator.is_empty() {
        return Ok(std::iter::successors(Some(len), |end| before_newline(string, *end)).last().unwrap_or(len));
    }
    if separator.len() > len {
        return Ok(len);
    }
    if separator.bytes() != b"\n" {
        string.check_encoding(separator)?;
    }
    if is_newline(separator) {
        return Ok(before_newline(string, len).or_else(|| before_char(string, len, b'\r')).unwrap_or(len));
    }
    let start = len - separator.len();
    let is_there = !is_broken(separator) && string.bytes().ends_with(separator.bytes()) && is_boundary(string, start);
    Ok(if is_there { start } else { len })
}

fn chopped_len(string: RString) -> usize {
    match string.len() {
        0 => 0,
        len => before_newline(string, len).unwrap_or_else(|| previous_boundary(string, len)),
    }
}

fn after_prefix(string: RString, prefix: RString) -> Kept {
    let is_comparable = !is_broken(prefix) || string.compatible_encoding(prefix).is_some();
    Ok(if is_comparable && has_prefix(string, prefix)? { prefix.len() } else { 0 }..string.len())
}

fn before_suffix(string: RString, suffix: RString) -> Kept {
    Ok(0..string.len() - if !is_broken(suffix) && has_suffix(string, suffix)? { suffix.len() } else { 0 })
}
