//! Reading a rational number from text, such as `1.5e3/7`.

use balas_vm::prelude::*;

use super::Parts;
use crate::float::parse::Literal;
use crate::integer::Int;
use crate::integer::parse::from_digits;
use crate::numeric::{ascii_compatible_bytes, skip_space, split_digits, split_sign, zero_division};

fn exact_value(literal: &Literal) -> Result<Parts> {
    if literal.fraction.is_empty() && literal.exponent.is_empty() {
        return Ok((from_digits(literal.whole, 10), Int::ONE));
    }
    let digits = from_digits(&[literal.whole, literal.fraction].concat(), 10);
    let places = Int::from(literal.fraction.iter().filter(|byte| byte.is_ascii_digit()).count());
    let written = from_digits(literal.exponent, 10);
    let exponent = if literal.exponent_is_negative { -written } else { written } - places;
    let scale = Int::power_of_ten(exponent.abs())?;
    Ok(if exponent.is_negative() { (digits, scale) } else { (digits * scale, Int::ONE) })
}

/// Unlike a Float, it may be a lone point, has no exponent after a point that no digit follows, and takes in an `e` that
/// no digit follows, unless that ends the text.
fn scan(text: &[u8]) -> Option<Literal<'_>> {
    let (whole, after_whole) = split_digits(text, 10);
    if let Some(rest) = after_whole.strip_prefix(b".").filter(|rest| !rest.first().is_some_and(u8::is_ascii_digit)) {
        return Some(Literal { whole, fraction: &[], exponent: &[], exponent_is_negative: false, rest });
    }
    let literal = Literal::scan(text, 10)?;
    Some(match literal.rest {
        [b'e' | b'E', after @ ..] if literal.exponent.is_empty() && !after.is_empty() => {
            Literal { rest: split_sign(after).1, ..literal }
        }
        _ => literal,
    })
}

/// The number that the text starts with or, if `is_strict`, consists of.
pub fn parse(text: &[u8], is_strict: bool) -> Result<Option<RRational>> {
    let (is_negative, unsigned) = split_sign(skip_space(text));
    let Some(above) = scan(unsigned) else { return Ok(None) };
    let below = above.rest.strip_prefix(b"/").and_then(scan);
    if below.as_ref().is_some_and(Literal::is_zero) {
        return Err(zero_division());
    }
    if is_strict && !skip_space(below.as_ref().unwrap_or(&above).rest).is_empty() {
        return Ok(None);
    }
    let (a, b) = exact_value(&above)?;
    let (c, d) = below.as_ref().map_or(Ok((Int::ONE, Int::ONE)), exact_value)?;
    super::new(if is_negative { -a } else { a } * d, b * c).map(Some)
}

/// What `Rational()` makes of a String.
pub fn parse_strictly(vm: &mut Vm, string: RString) -> Result<RRational> {
    match parse(ascii_compatible_bytes(string)?, true)? {
        Some(rational) => Ok(rational),
        None if string.bytes().contains(&0) => raise!(ArgumentError, "string contains null byte"),
        None => raise!(ArgumentError, "invalid value for convert(): {}", vm.inspect(string)?),
    }
}

#[method(String)]
pub fn to_r(string: RString) -> Result<RRational> {
    Ok(parse(ascii_compatible_bytes(string)?, false)?.unwrap_or_else(|| super::from_parts((Int::ZERO, Int::ONE))))
}
