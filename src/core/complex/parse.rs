//! Reading a complex number from text, such as `1.5-2/3i` or `1@2`.

use balas_vm::prelude::*;

use crate::float::parse::Literal;
use crate::numeric::{ZERO, ascii_compatible_bytes, skip_space, split_digits, split_sign};
use crate::{float, integer, rational};

/// The real number that the text starts with, whose class follows from how it is written, and the rest.
fn real<'a>(vm: &mut Vm, text: &'a [u8]) -> Result<Option<(Value, &'a [u8])>> {
    let unsigned = split_sign(text).1;
    let Some(literal) = Literal::scan(unsigned, 10) else { return Ok(None) };
    let is_whole = literal.fraction.is_empty() && !literal.whole.is_empty();
    let after_whole = &unsigned[literal.whole.len()..];
    // A point belongs to the number only if a digit follows it.
    let literal =
        if is_whole && after_whole.starts_with(b".") { Literal { rest: after_whole, ..literal } } else { literal };
    let below = literal.rest.strip_prefix(b"/").map(|rest| split_digits(rest, 10)).filter(|it| !it.0.is_empty());
    let rest = below.map_or(literal.rest, |(_, rest)| rest);
    let source = &text[..text.len() - rest.len()];
    let number = match below {
        Some(_) => rational::parse::parse(source, false)?.into(),
        None if literal.whole.len() + rest.len() == unsigned.len() && !has_empty_exponent(text) => {
            integer::parse::parse(source, 10, false)?.into()
        }
        None => float::parse::parse(vm, source, false)?.into(),
    };
    Ok(Some((number, rest)))
}

/// Whether the text starts with a number such as `2e+`, whose exponent has a sign and no digits.
fn has_empty_exponent(text: &[u8]) -> bool {
    let unsigned = split_sign(text).1;
    let ends_in_digit = |literal: &Literal| unsigned[unsigned.len() - literal.rest.len() - 1].is_ascii_digit();
    let literal = Literal::scan(unsigned, 10).filter(|it| it.exponent.is_empty() && ends_in_digit(it));
    literal.is_some_and(|it| matches!(it.rest, [b'e' | b'E', b'+' | b'-', ..]))
}

fn after_unit(text: &[u8]) -> Option<&[u8]> {
    text.split_first().filter(|(unit, _)| b"ijIJ".contains(unit)).map(|(_, rest)| rest)
}

/// The factor of `2i` or `-i`, and the rest.
fn imaginary<'a>(vm: &mut Vm, text: &'a [u8]) -> Result<Option<(Value, &'a [u8])>> {
    let (is_negative, unsigned) = split_sign(text);
    let (factor, rest) = real(vm, text)?.unwrap_or((Value::fixnum(if is_negative { -1 } else { 1 }), unsigned));
    Ok(after_unit(rest).map(|rest| (factor, rest)))
}

/// The number that the text starts with, and the rest.
fn parse<'a>(vm: &mut Vm, text: &'a [u8]) -> Result<Option<(Value, &'a [u8])>> {
    let text = skip_space(text);
    if let Some((factor, rest)) = imaginary(vm, text)? {
        return Ok(Some((RComplex::raw(ZERO, factor).value(), rest)));
    }
    let Some((first, rest)) = real(vm, text)? else { return Ok(None) };
    let second = match rest {
        [b'@', angle @ ..] => match real(vm, angle)?.filter(|_| !has_empty_exponent(angle)) {
            Some((angle, rest)) => return Ok(Some((super::from_polar(vm, first, angle)?, rest))),
            None => None,
        },
        [b'+' | b'-', ..] => imaginary(vm, rest)?,
        _ => None,
    };
    let (second, rest) = second.unwrap_or((ZERO, rest));
    Ok(Some((RComplex::raw(first, second).value(), rest)))
}

/// What `Complex()` makes of a String.
pub fn parse_strictly(vm: &mut Vm, string: RString) -> Result<Value> {
    let text = ascii_compatible_bytes(string.frozen_copy())?;
    if text.contains(&0) {
        raise!(ArgumentError, "string contains null byte");
    }
    match parse(vm, text)? {
        Some((complex, rest)) if skip_space(rest).is_empty() => Ok(complex),
        _ => raise!(ArgumentError, "invalid value for convert(): {}", vm.inspect(string)?),
    }
}

#[method(String)]
fn to_c(vm: &mut Vm, string: RString) -> Result<Value> {
    let parsed = parse(vm, ascii_compatible_bytes(string.frozen_copy())?)?;
    Ok(parsed.map_or_else(|| RComplex::raw(ZERO, ZERO).value(), |(complex, _)| complex))
}
