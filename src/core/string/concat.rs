//! Joining, repeating and padding.

use balas_vm::convert::Integer;
use balas_vm::prelude::*;

use super::position::{byte_offset, char_len};

#[method(String, "+")]
pub fn plus(string: RString, other: RString) -> Result<RString> {
    let encoding = string.check_encoding(other)?;
    let sum = RString::with_capacity(string.len() + other.len(), encoding)?;
    // A compatible string in another encoding is empty or ASCII, which is as true in this one.
    sum.builder().append_known(string.bytes(), string.known_code_range())?;
    sum.builder().append_known(other.bytes(), other.known_code_range())?;
    Ok(sum)
}

#[method(String, "*")]
pub fn times(string: RString, count: i64) -> Result<RString> {
    if count < 0 {
        raise!(ArgumentError, "negative argument");
    }
    let Some(len) = (string.len() as i64).checked_mul(count) else { raise!(ArgumentError, "argument too big") };
    let product = RString::with_capacity(len as usize, string.encoding())?;
    append_repeated(product, string, len as usize)?;
    Ok(product)
}

/// Appends `len` bytes of `unit` repeated, to a new string that has room. They end at a character boundary.
fn append_repeated(target: RString, unit: RString, len: usize) -> Result<()> {
    let start = target.len();
    let range = match unit.code_range() {
        CodeRange::SevenBit => CodeRange::SevenBit,
        CodeRange::Valid if len.is_multiple_of(unit.len()) => CodeRange::Valid,
        _ => CodeRange::Unknown,
    };
    match *unit.bytes() {
        [byte] => target.builder().append_known(&[byte; 64][..len.min(64)], range)?,
        ref bytes => target.builder().append_known(&bytes[..len.min(bytes.len())], range)?,
    }
    while target.len() - start < len {
        let done = &target.bytes()[start..];
        target.builder().append_known(&done[..done.len().min(len - done.len())], range)?;
    }
    Ok(())
}

#[method(String, "<<")]
#[inline]
pub fn append(vm: &mut Vm, string: RString, other: Value) -> Result<RString> {
    match other.cast() {
        Some(code) => append_code(vm, string, code)?,
        None => {
            let other = other.to(vm)?;
            string.modify(vm)?.concat(other)?
        }
    }
    Ok(string)
}

fn append_code(vm: &mut Vm, string: RString, Integer(code): Integer) -> Result<()> {
    let Some(code) = code.as_fixnum() else { raise!(RangeError, "bignum out of char range") };
    let encoding = string.encoding();
    let is_raw = encoding == Encoding::BINARY || encoding == Encoding::US_ASCII;
    let Some(code) = u32::try_from(code).ok().filter(|code| *code < 256 || !is_raw) else {
        raise!(RangeError, "{code} out of char range");
    };
    if code < 0x80 && encoding.is_ascii_compatible() {
        return string.modify(vm)?.append_known(&[code as u8], CodeRange::SevenBit);
    }
    if is_raw {
        if encoding == Encoding::US_ASCII {
            string.modify(vm)?.set_encoding(Encoding::BINARY)?;
        }
        return string.modify(vm)?.append_known(&[code as u8], CodeRange::Valid);
    }
    let limit = if encoding.is_unicode() { 0x11_0000 } else { 1 << (8 * encoding.max_len()) };
    let mut buffer = [0; 8];
    match encoding.encode(code, &mut buffer) {
        Some(len) => string.modify(vm)?.append_known(&buffer[..len], CodeRange::Valid),
        None if encoding.min_len() == 1 && u64::from(code) >= limit => {
            raise!(RangeError, "{code} out of char range")
        }
        None => raise!(RangeError, "invalid codepoint 0x{code:X} in {}", encoding.name()),
    }
}

#[method(String)]
pub fn concat(vm: &mut Vm, string: RString, others: &[Value]) -> Result<RString> {
    string.check_modifiable(vm)?;
    if let [other] = others {
        return append(vm, string, *other);
    }
    let gathered = RString::new(b"", string.encoding());
    others.iter().try_for_each(|other| append(vm, gathered, *other).map(drop))?;
    append(vm, string, gathered.value())
}

#[method(String)]
pub fn prepend(vm: &mut Vm, string: RString, others: &[Value]) -> Result<RString> {
    string.check_modifiable(vm)?;
    let gathered = match others {
        [other] => other.to(vm)?,
        _ => others.iter().try_fold(RString::new(b"", string.encoding()), |gathered, other| {
            gathered.builder().concat(other.to(vm)?).map(|()| gathered)
        })?,
    };
    super::slice::replace_span(vm, string, 0..0, gathered).map(|()| string)
}

#[method(String)]
pub fn append_as_bytes(vm: &mut Vm, string: RString, parts: &[Value]) -> Result<RString> {
    let (target, len) = (string.modify(vm)?, string.len());
    if let Some(wrong) = parts.iter().find(|part| !part.is::<RString>() && !part.is::<Integer>()) {
        raise!(TypeError, "wrong argument type {} (expected String or Integer)", wrong.class());
    }
    for part in parts {
        let byte;
        let bytes = match part.cast::<RString>() {
            Some(part) if part == string => &part.bytes()[..len],
            Some(part) => part.bytes(),
            None => {
                byte = [super::slice::low_byte(Integer(*part))];
                &byte
            }
        };
        let stays_ascii = string.known_code_range() == CodeRange::SevenBit && bytes.is_ascii();
        target.append_known(bytes, if stays_ascii { CodeRange::SevenBit } else { CodeRange::Unknown })?;
    }
    Ok(string)
}

/// Pads to `width` characters. `left_share` says how much of the padding goes in front.
fn justify(string: RString, width: i64, pad: Option<RString>, left_share: fn(usize) -> usize) -> Result<RString> {
    if pad.is_none() && string.is_ascii_only() && (string.len() as i64..1 << 20).contains(&width) {
        let padded = RString::with_capacity(width as usize, string.encoding())?;
        padded.builder().resize(width as usize)?;
        let (bytes, start) = (padded.builder().bytes_mut(), left_share(width as usize - string.len()));
        bytes.fill(b' ');
        bytes[start..start + string.len()].copy_from_slice(string.bytes());
        padded.set_code_range(CodeRange::SevenBit);
        return Ok(padded);
    }
    let encoding = pad.map_or(Ok(string.encoding()), |pad| string.check_encoding(pad))?;
    let pad = pad.unwrap_or_else(|| {
        let mut space = [0; 8];
        let len = encoding.encode(b' '.into(), &mut space).unwrap_or(1);
        RString::new(&space[..len], encoding)
    });
    if pad.is_empty() {
        raise!(ArgumentError, "zero width padding");
    }
    let missing = (width.max(0) as usize).saturating_sub(char_len(string));
    if missing == 0 {
        return Ok(string.dup());
    }
    let pad_chars = char_len(pad);
    let bytes_for = |count: usize| {
        (count / pad_chars).saturating_mul(pad.len()).saturating_add(byte_offset(pad, count % pad_chars).unwrap_or(0))
    };
    let (left, right) = (bytes_for(left_share(missing)), bytes_for(missing - left_share(missing)));
    let len = left.saturating_add(right).saturating_add(string.len());
    if len >= i64::MAX as usize {
        raise!(ArgumentError, "argument too big");
    }
    let padded = RString::with_capacity(len, encoding)?;
    append_repeated(padded, pad, left)?;
    padded.builder().append_known(string.bytes(), string.known_code_range())?;
    append_repeated(padded, pad, right).map(|()| padded)
}

#[method(String)]
pub fn ljust(string: RString, width: i64, pad: Option<RString>) -> Result<RString> {
    justify(string, width, pad, |_| 0)
}

#[method(String)]
pub fn rjust(string: RString, width: i64, pad: Option<RString>) -> Result<RString> {
    justify(string, width, pad, |missing| missing)
}

#[method(String)]
pub fn center(string: RString, width: i64, pad: Option<RString>) -> Result<RString> {
    justify(string, width, pad, |missing| missing / 2)
}
