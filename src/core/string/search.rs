//! Finding a substring. A match counts only where a character starts.

use balas_vm::prelude::*;
use memchr::memmem;

use super::is_broken;
use super::position::{char_index, is_boundary, locate};
use crate::regexp::{self, RRegexp};

/// The first occurrence, at any byte.
#[inline]
pub fn search(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match needle {
        [] => Some(0),
        [byte] => memchr::memchr(*byte, haystack),
        [first, ..] => {
            // Building a searcher costs more than trying each candidate nearby.
            let (near, far) = haystack.split_at(haystack.len().min(128));
            let found = memchr::memchr_iter(*first, near).find(|at| haystack[*at..].starts_with(needle));
            found.or_else(|| (far.len() >= needle.len()).then(|| Some(near.len() + memmem::find(far, needle)?))?)
        }
    }
}

/// The last occurrence, at any byte.
fn search_backwards(mut haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let Some(&last) = needle.last() else { return Some(haystack.len()) };
    // Only the search for one byte is vectorized. The limit on its false candidates keeps the whole linear.
    for _ in 0..16 {
        let end = memchr::memrchr(last, haystack)? + 1;
        if haystack[..end].ends_with(needle) {
            return Some(end - needle.len());
        }
        haystack = &haystack[..end - 1];
    }
    memmem::rfind(haystack, needle)
}

/// The byte offset of the first `needle` at or after the boundary `start`. The encodings are the caller's to check.
#[inline]
pub fn find_bytes(string: RString, needle: RString, start: usize) -> Option<usize> {
    let mut from = start;
    loop {
        let found = from + search(string.bytes().get(from..)?, needle.bytes())?;
        if found == start || is_boundary(string, found) {
            return Some(found);
        }
        from = found + 1;
    }
}

/// The byte offset of the last `needle` that starts at or before byte `from`.
pub fn rfind_bytes(string: RString, needle: RString, mut from: usize) -> Option<usize> {
    loop {
        let window = &string.bytes()[..string.len().min(from.saturating_add(needle.len()))];
        let found = search_backwards(window, needle.bytes())?;
        if needle.is_empty() || is_boundary(string, found) {
            return Some(found);
        }
        from = found.checked_sub(1)?;
    }
}

/// As [`find_bytes`], once the encodings are found compatible. Nothing contains a broken needle.
#[inline]
pub fn find_checked(string: RString, needle: RString, from: usize) -> Result<Option<usize>> {
    string.check_encoding(needle)?;
    Ok(if is_broken(needle) { None } else { find_bytes(string, needle, from) })
}

fn find_pattern(vm: &mut Vm, string: RString, pattern: Value, from: Option<usize>) -> Result<Option<usize>> {
    match (pattern.cast::<RRegexp>(), from) {
        (Some(regexp), Some(from)) => regexp::string::find(vm, string, regexp, from),
        (None, Some(from)) => find_checked(string, pattern.to(vm)?, from),
        (_, None) => Ok(miss(vm, pattern)),
    }
}

fn rfind_pattern(vm: &mut Vm, string: RString, pattern: Value, from: Option<usize>) -> Result<Option<usize>> {
    let Some(from) = from else { return Ok(miss(vm, pattern)) };
    if let Some(regexp) = pattern.cast() {
        return regexp::string::rfind(vm, string, regexp, from);
    }
    let needle = pattern.to(vm)?;
    string.check_encoding(needle)?;
    Ok(if is_broken(needle) { None } else { rfind_bytes(string, needle, from) })
}

fn miss(vm: &mut Vm, pattern: Value) -> Option<usize> {
    if pattern.is::<RRegexp>() {
        regexp::set_last_match(vm, None);
    }
    None
}

#[method(String)]
pub fn index(vm: &mut Vm, string: RString, pattern: Value, from: Option<i64>) -> Result<Option<usize>> {
    let from = from.map_or(Some(0), |from| locate(string, from));
    Ok(find_pattern(vm, string, pattern, from)?.map(|found| char_index(string, found)))
}

#[method(String)]
pub fn rindex(vm: &mut Vm, string: RString, pattern: Value, from: Option<i64>) -> Result<Option<usize>> {
    let end = Some(string.len());
    let from = from.map_or(end, |from| locate(string, from).or(end.filter(|_| from >= 0)));
    Ok(rfind_pattern(vm, string, pattern, from)?.map(|found| char_index(string, found)))
}

pub(super) fn check_boundary(string: RString, at: usize) -> Result<usize> {
    if !is_boundary(string, at) {
        raise!(IndexError, "offset {at} does not land on character boundary");
    }
    Ok(at)
}

/// A byte offset that may count from the back. It may lie past the end.
#[inline]
pub(super) fn from_either_end(string: RString, offset: i64) -> Option<usize> {
    usize::try_from(if offset < 0 { offset + string.len() as i64 } else { offset }).ok()
}

#[method(String)]
pub fn byteindex(vm: &mut Vm, string: RString, pattern: Value, from: Option<i64>) -> Result<Option<usize>> {
    let from = from_either_end(string, from.unwrap_or(0)).filter(|from| *from <= string.len());
    find_pattern(vm, string, pattern, from.map(|from| check_boundary(string, from)).transpose()?)
}

#[method(String)]
pub fn byterindex(vm: &mut Vm, string: RString, pattern: Value, from: Option<i64>) -> Result<Option<usize>> {
    let from = from_either_end(string, from.unwrap_or(i64::MAX)).map(|from| from.min(string.len()));
    rfind_pattern(vm, string, pattern, from.map(|from| check_boundary(string, from)).transpose()?)
}

#[method(String, "include?")]
pub fn includes(string: RString, needle: RString) -> Result<bool> {
    Ok(find_checked(string, needle, 0)?.is_some())
}

#[inline]
pub fn has_prefix(string: RString, prefix: RString) -> Result<bool> {
    string.check_encoding(prefix)?;
    // A whole prefix ends where a character does, even if a stray byte follows.
    let is_whole = || is_boundary(string, prefix.len()) || !super::is_broken(prefix);
    Ok(string.bytes().starts_with(prefix.bytes()) && is_whole())
}

#[inline]
pub fn has_suffix(string: RString, suffix: RString) -> Result<bool> {
    string.check_encoding(suffix)?;
    Ok(string.bytes().ends_with(suffix.bytes()) && is_boundary(string, string.len() - suffix.len()))
}

#[method(String, "start_with?")]
pub fn starts_with(vm: &mut Vm, string: RString, prefixes: &[Value]) -> Result<bool> {
    for prefix in prefixes {
        let is_there = match prefix.cast::<RRegexp>() {
            Some(regexp) => regexp::string::starts_with(vm, string, regexp)?,
            None => has_prefix(string, prefix.to(vm)?)?,
        };
        if is_there {
            return Ok(true);
        }
    }
    Ok(false)
}

#[method(String, "end_with?")]
pub fn ends_with(vm: &mut Vm, string: RString, suffixes: &[Value]) -> Result<bool> {
    for suffix in suffixes {
        if has_suffix(string, suffix.to(vm)?)? {
            return Ok(true);
        }
    }
    Ok(false)
}
