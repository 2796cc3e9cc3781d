//! Reading an integer from text.

use balas_vm::prelude::*;
use dashu_int::UBig;

use super::Int;
use crate::numeric::{ascii_compatible_bytes, skip_space, split_digits, split_sign};

/// The value of digits that underscores may separate.
pub fn from_digits(digits: &[u8], radix: u32) -> Int {
    let mut values = digits.iter().filter_map(|byte| char::from(*byte).to_digit(radix));
    match values.try_fold(0u64, |sum, digit| sum.checked_mul(radix.into())?.checked_add(digit.into())) {
        Some(small) => small.into(),
        None => UBig::from_str_radix(&String::from_utf8_lossy(digits), radix).unwrap_or_default().into(),
    }
}

fn prefix_radix(text: &[u8]) -> Option<i32> {
    match text.strip_prefix(b"0")?.first()?.to_ascii_lowercase() {
        b'b' => Some(2),
        b'o' => Some(8),
        b'd' => Some(10),
        b'x' => Some(16),
        _ => None,
    }
}

/// The integer that the text starts with or, if `is_strict`, consists of. A `radix` of 0 or -1 is taken from the
/// prefix; any other negative one is only the default.
pub fn parse(text: &[u8], radix: i32, is_strict: bool) -> Result<Option<Int>> {
    let (was_empty, (is_negative, mut text)) = (text.is_empty(), split_sign(skip_space(text)));
    if text.is_empty() && !was_empty {
        // Ruby has not looked at the radix by now.
        return Ok(None);
    }
    let prefix = prefix_radix(text);
    let radix = match (radix, prefix) {
        (1.., _) => radix,
        (_, Some(named)) => named,
        _ if text.len() > 1 && text[0] == b'0' => 8,
        (-1 | 0, _) => 10,
        _ => radix.saturating_neg(),
    };
    if prefix == Some(radix) {
        text = &text[2..];
    }
    let radix = check_radix(radix)?;
    let (digits, rest) = split_digits(text, radix);
    if digits.is_empty() || (is_strict && !skip_space(rest).is_empty()) {
        return Ok(None);
    }
    super::reserve_bits(digits.len() as u128 * 6)?;
    let magnitude = from_digits(digits, radix);
    Ok(Some(if is_negative { -magnitude } else { magnitude }))
}

pub fn check_radix(radix: i32) -> Result<u32> {
    if (2..=36).contains(&radix) { Ok(radix as u32) } else { Err(err!(ArgumentError, "invalid radix {radix}")) }
}

/// What `Integer()` makes of a String.
pub fn parse_strictly(vm: &mut Vm, string: RString, radix: i32) -> Result<Int> {
    match parse(ascii_compatible_bytes(string)?, radix, true)? {
        Some(integer) => Ok(integer),
        None => raise!(ArgumentError, "invalid value for Integer(): {}", vm.inspect(string)?),
    }
}

pub fn parse_leniently(string: RString, radix: i32) -> Result<Int> {
    Ok(parse(ascii_compatible_bytes(string)?, radix, false)?.unwrap_or(Int::ZERO))
}

#[method(String)]
fn to_i(string: RString, radix: Option<i32>) -> Result<Int> {
    match radix.unwrap_or(10) {
        radix @ ..0 => raise!(ArgumentError, "invalid radix {radix}"),
        radix => parse_leniently(string, radix),
    }
}

#[method(String)]
fn hex(string: RString) -> Result<Int> {
    parse_leniently(string, 16)
}

#[method(String)]
fn oct(string: RString) -> Result<Int> {
    parse_leniently(string, -8)
}
