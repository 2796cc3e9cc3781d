//! A Float as Marshal writes it: its shortest digits, which Ruby 1.8 followed with more bits of the mantissa.

use crate::float::digits::Decimal;
use crate::float::parse::Literal;
use crate::math::c::ldexp;
use crate::math::split_exponent;
use crate::numeric::{skip_space, split_sign};

/// How many bits of the mantissa Ruby 1.8 left to the digits.
const DECIMAL_BITS: i32 = 37;

pub fn text(float: f64) -> String {
    let sign = if float.is_sign_negative() { "-" } else { "" };
    match float.abs() {
        magnitude if magnitude.is_nan() => return "nan".into(),
        f64::INFINITY => return format!("{sign}inf"),
        0.0 => return format!("{sign}0"),
        _ => {}
    }
    let Decimal { digits, point } = Decimal::shortest(float.abs());
    let digits = String::from_utf8_lossy(&digits);
    let with_point =
        |at: usize| if at < digits.len() { format!("{}.{}", &digits[..at], &digits[at..]) } else { digits.to_string() };
    match point {
        -3..=0 => format!("{sign}0.{}{digits}", "0".repeat(-point as usize)),
        1.. if point as usize <= digits.len() => format!("{sign}{}", with_point(point as usize)),
        _ => format!("{sign}{}e{}", with_point(1), point - 1),
    }
}

/// Like C's `strtod`, it reads as much as makes a number, and gives zero if nothing does.
pub fn parse(text: &[u8]) -> f64 {
    let written = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
    match written {
        b"nan" => return f64::NAN,
        b"inf" => return f64::INFINITY,
        b"-inf" => return f64::NEG_INFINITY,
        _ => {}
    }
    let (is_negative, unsigned) = split_sign(skip_space(written));
    let digits = &unsigned[..memchr::memchr(b'_', unsigned).unwrap_or(unsigned.len())];
    let is_hexadecimal = matches!(digits, [b'0', b'x' | b'X', ..]);
    let literal = if is_hexadecimal { Literal::scan_hexadecimal(digits) } else { Literal::scan(digits, 10) };
    let (magnitude, unread) = match literal {
        Some(literal) => (literal.magnitude(digits), unsigned.len() - digits.len() + literal.rest.len()),
        None if written.is_empty() => (0.0, 0),
        None => return 0.0,
    };
    let (magnitude, is_negative) = match &text[written.len() - unread..] {
        // As in CRuby, a zero loses its sign here.
        [0, bits @ ..] if !bits.is_empty() => (with_low_bits(magnitude, bits), is_negative && magnitude != 0.0),
        _ => (magnitude, is_negative),
    };
    if is_negative { -magnitude } else { magnitude }
}

fn with_low_bits(magnitude: f64, bytes: &[u8]) -> f64 {
    let (fraction, exponent) = split_exponent(magnitude);
    let (mut mantissa, mut place) = (ldexp(fraction, DECIMAL_BITS).trunc(), 0i32);
    for word in bytes.chunks(4) {
        place = place.saturating_sub(8 * word.len() as i32);
        mantissa += ldexp(word.iter().fold(0u32, |bits, byte| bits << 8 | u32::from(*byte)).into(), place);
    }
    ldexp(mantissa, exponent - DECIMAL_BITS)
}
