//! Reading, replacing and removing parts of a string, by character and by byte.

use std::ops::Range;

use balas_vm::convert::Integer;
use balas_vm::prelude::*;

use super::position::{advance, byte_offset, is_boundary, keeping_place, locate};
use super::position::{slice_chars, valid_code_range};
use super::search::{check_boundary, find_checked, from_either_end};
use crate::range::described_by;
use crate::regexp::{self, RRegexp};

/// Byte offsets.
type Span = Range<usize>;

/// The bytes of `count` characters from index `start`, or as many as there are.
#[inline]
pub fn char_span(string: RString, start: i64, count: i64) -> Option<Span> {
    let count = usize::try_from(count).ok()?;
    let from = locate(string, start)?;
    Some(from..advance(string, from, count).unwrap_or(string.len()))
}

/// The bytes that a Range of characters picks. The string is never counted to its end unless an index is negative.
fn range_span(vm: &mut Vm, string: RString, range: RRange) -> Result<Option<Span>> {
    let first: i64 = range.first().non_nil().map_or(Ok(0), |first| first.to(vm))?;
    let last: Option<i64> = range.last().non_nil().map(|last| last.to(vm)).transpose()?;
    let Some(from) = locate(string, first) else { return Ok(None) };
    let included = i64::from(!range.is_exclusive());
    let to = match last {
        Some(last @ 0..) => byte_offset(string, last as usize + included as usize).unwrap_or(string.len()),
        Some(last) if last + included < 0 => locate(string, last + included).unwrap_or(0),
        _ => string.len(),
    };
    Ok(Some(from..to.max(from)))
}

/// What `string[index, count]` picks, for any index but a Regexp.
#[inline]
fn picked_span(vm: &mut Vm, string: RString, index: Value, count: Option<Value>) -> Result<Option<Span>> {
    if let Some(count) = count {
        return Ok(char_span(string, index.to(vm)?, count.to(vm)?));
    }
    if let Some(needle) = index.cast::<RString>() {
        return Ok(find_checked(string, needle, 0)?.map(|found| found..found + needle.len()));
    }
    match described_by(vm, index)? {
        Some(range) => range_span(vm, string, range),
        None => Ok(char_span(string, index.to(vm)?, 1).filter(|span| !span.is_empty())),
    }
}

/// `string[start, count]`.
pub fn substring(string: RString, start: i64, count: i64) -> Result<Option<RString>> {
    char_span(string, start, count).map(|span| slice_chars(string, span.start, span.len())).transpose()
}

#[method(String, "[]", "slice")]
pub fn slice(vm: &mut Vm, string: RString, index: Value, count: Option<Value>) -> Result<Option<RString>> {
    if let Some(regexp) = index.cast::<RRegexp>() {
        return regexp::string::slice(vm, string, regexp, count);
    }
    let Some(span) = picked_span(vm, string, index, count)? else { return Ok(None) };
    match index.cast::<RString>() {
        Some(needle) if count.is_none() => Ok(Some(needle.dup())),
        _ => slice_chars(string, span.start, span.len()).map(Some),
    }
}

/// Replaces bytes that lie between character boundaries, and carries the code range along.
pub fn replace_span(vm: &mut Vm, string: RString, span: Span, text: RString) -> Result<()> {
    use CodeRange::{SevenBit, Unknown, Valid};
    if text.is_empty() {
        return remove_span(vm, string, span);
    }
    let encoding = string.check_encoding(text)?;
    string.check_modifiable(vm)?;
    let span = clamped(string, span);
    let (mine, theirs) = (string.known_code_range(), text.code_range());
    let removes_only_ascii = string.bytes()[span.clone()].is_ascii();
    keeping_place(string, span.start, || {
        string.builder().splice(span.start, span.len(), text.bytes())?;
        if encoding != string.encoding() {
            string.builder().set_encoding(encoding)?;
        }
        string.set_code_range(match (mine, theirs) {
            (SevenBit, SevenBit) => SevenBit,
            (SevenBit | Valid, Valid) => Valid,
            (Valid, SevenBit) if removes_only_ascii => Valid,
            (Valid, SevenBit) => valid_code_range(string),
            _ => Unknown,
        });
        Ok(())
    })
}

/// Removes bytes that lie between character boundaries; from the front, in constant time.
pub fn remove_span(vm: &mut Vm, string: RString, span: Span) -> Result<()> {
    string.check_modifiable(vm)?;
    let span = clamped(string, span);
    if span.is_empty() {
        return Ok(());
    }
    if span.start == 0 && string.len() - span.end > balas_vm::object::string::MAX_INLINE {
        return string.remove_prefix(vm, span.end);
    }
    let was_valid = string.known_code_range() == CodeRange::Valid;
    let removes_only_ascii = was_valid && string.bytes()[span.clone()].is_ascii();
    if span.end == string.len() {
        string.builder().resize(span.start)?;
    } else {
        string.builder().splice(span.start, span.len(), b"")?;
    }
    if was_valid {
        string.set_code_range(if removes_only_ascii { CodeRange::Valid } else { valid_code_range(string) });
    }
    Ok(())
}

/// A conversion or a warning may have run Ruby code since the span was found.
fn clamped(string: RString, span: Span) -> Span {
    span.start.min(string.len())..span.end.min(string.len())
}

/// `string[start, count] = text`.
pub fn replace_chars(vm: &mut Vm, string: RString, start: i64, count: i64, text: Value) -> Result<()> {
    if count < 0 {
        raise!(IndexError, "negative length {count}");
    }
    let text = text.to(vm)?;
    string.check_encoding(text)?;
    let span = char_span(string, start, count).ok_or_else(|| err!(IndexError, "index {start} out of string"))?;
    replace_span(vm, string, span, text)
}

#[method(String, "[]=")]
pub fn assign(vm: &mut Vm, string: RString, index: Value, count: Option<Value>, text: Value) -> Result<Value> {
    if let Some(regexp) = index.cast::<RRegexp>() {
        regexp::string::assign(vm, string, regexp, count, text)?;
    } else if count.is_none() && (index.is::<RString>() || described_by(vm, index)?.is_some()) {
        let Some(span) = picked_span(vm, string, index, None)? else {
            if index.is::<RString>() {
                raise!(IndexError, "string not matched");
            }
            raise!(RangeError, "{} out of range", vm.inspect(index)?);
        };
        let text = text.to(vm)?;
        replace_span(vm, string, span, text)?;
    } else {
        let (start, count) = (index.to(vm)?, count.map_or(Ok(1), |count| count.to(vm))?);
        replace_chars(vm, string, start, count, text)?;
    }
    Ok(text)
}

#[method(String, "slice!")]
pub fn cut(vm: &mut Vm, string: RString, index: Value, count: Option<Value>) -> Result<Option<RString>> {
    string.check_modifiable(vm)?;
    let span = match index.cast::<RRegexp>() {
        Some(regexp) => regexp::string::span(vm, string, regexp, count)?.map(|(start, end)| start..end),
        None => picked_span(vm, string, index, count)?,
    };
    let Some(span) = span.map(|span| clamped(string, span)) else { return Ok(None) };
    let removed = match index.cast::<RString>() {
        Some(needle) if count.is_none() => needle.dup(),
        _ => RString::try_new(&string.bytes()[span.clone()], string.encoding())?,
    };
    remove_span(vm, string, span).map(|()| Some(removed))
}

#[method(String)]
pub fn insert(vm: &mut Vm, string: RString, index: i64, text: RString) -> Result<RString> {
    match index {
        -1 => string.modify(vm)?.concat(text)?,
        _ => replace_chars(vm, string, index + i64::from(index < 0), 0, text.value())?,
    }
    Ok(string)
}

#[method(String)]
#[inline]
pub fn getbyte(string: RString, index: i64) -> Option<u8> {
    string.bytes().get(from_either_end(string, index)?).copied()
}

/// The integer modulo 256.
pub(crate) fn low_byte(Integer(integer): Integer) -> u8 {
    let of_bignum = || u8::try_from(integer.cast::<RBignum>()?.get() & dashu_int::IBig::from(255)).ok();
    integer.as_fixnum().map(|fixnum| fixnum as u8).or_else(of_bignum).unwrap_or(0)
}

#[method(String)]
pub fn setbyte(vm: &mut Vm, string: RString, index: i64, value: Value) -> Result<Value> {
    let position = || {
        let at = from_either_end(string, index).filter(|at| *at < string.len());
        at.ok_or_else(|| err!(IndexError, "index {index} out of string"))
    };
    let byte = low_byte(value.to(vm)?);
    position()?;
    let (target, at) = (string.modify(vm)?, position()?);
    let is_harmless = byte.is_ascii() && string.bytes()[at].is_ascii();
    let range = string.known_code_range();
    target.bytes_mut()[at] = byte;
    if is_harmless && (range == CodeRange::SevenBit || string.encoding().is_utf8_like()) {
        string.set_code_range(range);
    }
    Ok(value)
}

#[inline]
fn byte_span(string: RString, start: i64, count: i64) -> Option<Span> {
    let from = from_either_end(string, start).filter(|from| *from <= string.len())?;
    Some(from..from + usize::try_from(count).ok()?.min(string.len() - from))
}

fn byte_range_span(vm: &mut Vm, string: RString, range: RRange) -> Result<Option<Span>> {
    Ok(range.span(vm, string.len())?.map(|(start, count)| clamped(string, start..start + count)))
}

#[method(String)]
pub fn byteslice(vm: &mut Vm, string: RString, index: Value, count: Option<Value>) -> Result<Option<RString>> {
    let span = match count {
        Some(count) => byte_span(string, index.to(vm)?, count.to(vm)?),
        None if let Some(range) = described_by(vm, index)? => byte_range_span(vm, string, range)?,
        None => byte_span(string, index.to(vm)?, 1).filter(|span| !span.is_empty()),
    };
    span.map(|span| string.byte_slice(span.start, span.len())).transpose()
}

/// The bytes that `bytesplice` is told of: by a Range, or by an offset and a length.
fn spliced_span(vm: &mut Vm, string: RString, place: &[Value]) -> Result<Span> {
    let span = match *place {
        [start, count] => {
            let (start, count) = (start.to(vm)?, count.to(vm)?);
            if count < 0 {
                raise!(IndexError, "negative length {count}");
            }
            byte_span(string, start, count).ok_or_else(|| err!(IndexError, "index {start} out of string"))?
        }
        [range] => match range.to(vm).and_then(|range| byte_range_span(vm, string, range))? {
            Some(span) => span,
            None => raise!(RangeError, "{} out of range", vm.inspect(range)?),
        },
        _ => 0..string.len(),
    };
    Ok(check_boundary(string, span.start)?..check_boundary(string, span.end)?)
}

#[method(String)]
pub fn bytesplice(vm: &mut Vm, string: RString, arguments: &[Value]) -> Result<RString> {
    let text_at = match arguments {
        [_, _] => 1,
        [first, _, _] if !first.is::<Integer>() => 1,
        [_, _, _] | [_, _, _, _, _] => 2,
        _ if !(2..=5).contains(&arguments.len()) => Err(balas_vm::error::arity_error(arguments.len(), 2, 5))?,
        _ => raise!(ArgumentError, "wrong number of arguments (given 4, expected 2, 3, or 5)"),
    };
    let span = spliced_span(vm, string, &arguments[..text_at])?;
    let source: RString = arguments[text_at].to(vm)?;
    let part = spliced_span(vm, source, &arguments[text_at + 1..])?;
    let encoding = string.check_encoding(source)?;
    let text = if part.len() == source.len() { source } else { slice_chars(source, part.start, part.len())? };
    // Converting the source may have changed the string under the span.
    if !(is_boundary(string, span.start) && is_boundary(string, span.end)) {
        string.set_code_range(CodeRange::Unknown);
    }
    replace_span(vm, string, span, text)?;
    super::force_encoding(vm, string, crate::encoding::Chosen(encoding))
}
