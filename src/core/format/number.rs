//! The numeric conversions of `sprintf`.

use balas_vm::error::no_memory;
use balas_vm::prelude::*;

use super::{Spec, justified, put, repeat};
use crate::float::digits::Decimal;
use crate::integer::Int;
use crate::numeric::rounding::Rounding;
use crate::{float, integer, rational};

fn sign(spec: &Spec, is_negative: bool) -> &'static str {
    match () {
        () if is_negative => "-",
        () if spec.has_plus => "+",
        () if spec.has_space => " ",
        () => "",
    }
}

/// Writes the lead, then `filler` until the digits are `min_len` long, then the digits.
fn write_filled(
    out: RString,
    spec: &Spec,
    lead: [&str; 3],
    (filler, min_len): (u8, usize),
    digits: &str,
) -> Result<()> {
    let lead_len: usize = lead.iter().map(|part| part.len()).sum();
    let wanted = if spec.has_zero && !spec.is_left { spec.padding(lead_len).max(min_len) } else { min_len };
    let fill = wanted.saturating_sub(digits.len());
    justified(out, spec, lead_len + fill + digits.len(), || {
        lead.iter().filter(|part| !part.is_empty()).try_for_each(|part| put(out, part))?;
        repeat(out, filler, fill)?;
        put(out, digits)
    })
}

/// The two's complement of a negative number, in which one leading digit stands for endlessly many.
fn complement_digits(integer: Int, radix: u32, top_digit: char) -> Result<String> {
    let digit_bits = radix.ilog2() as usize;
    let modulus = Int::ONE.shift(((integer.bits() / digit_bits + 2) * digit_bits) as i64)?;
    Ok(format!("{top_digit}{}", (modulus + integer).to_string_in(radix).trim_start_matches(top_digit)))
}

pub(super) fn write_integer(vm: &mut Vm, out: RString, spec: &Spec, conversion: u8, argument: Value) -> Result<()> {
    let integer = match argument.as_float() {
        Some(float) => Int::from_f64(float)?,
        None => integer::convert::to_integer(vm, argument)?,
    };
    let (radix, prefix, top_digit) = match conversion {
        b'x' => (16, "0x", 'f'),
        b'X' => (16, "0X", 'f'),
        b'b' => (2, "0b", '1'),
        b'B' => (2, "0B", '1'),
        b'o' => (8, "0", '7'),
        _ => (10, "", '9'),
    };
    let spec = Spec { has_zero: spec.has_zero && spec.precision.is_none(), ..*spec };
    let precision = spec.precision.unwrap_or(0);
    if let Some(n) = integer.fixnum().filter(|n| radix == 10 && *n != 0) {
        let lead = [sign(&spec, n < 0), "", ""];
        return write_filled(out, &spec, lead, (b'0', precision), itoa::Buffer::new().format(n.unsigned_abs()));
    }
    let is_complement = integer.is_negative() && radix != 10 && !spec.has_plus && !spec.has_space;
    let mut digits = match is_complement {
        true => complement_digits(integer, radix, top_digit)?,
        false if integer.is_zero() && spec.precision == Some(0) && !(spec.is_alternate && radix == 8) => String::new(),
        false => integer.abs().to_string_in(radix),
    };
    if conversion == b'X' {
        digits.make_ascii_uppercase();
    }
    let is_implied = integer.is_zero() || (radix == 8 && (is_complement || precision > digits.len()));
    let prefix = if spec.is_alternate && !is_implied { prefix } else { "" };
    match is_complement {
        true => write_filled(out, &spec, ["", prefix, ".."], (digits.as_bytes()[0], precision.max(2) - 2), &digits),
        false => write_filled(out, &spec, [sign(&spec, integer.is_negative()), prefix, ""], (b'0', precision), &digits),
    }
}

/// `%a` without its sign and `0x`.
fn write_hexadecimal(text: &mut String, float: f64, precision: Option<usize>, needs_point: bool) {
    const FRACTION_DIGITS: usize = 13;
    let (fraction, exponent) = crate::math::split_exponent(float.abs());
    let mantissa = (fraction * (1u64 << 53) as f64) as u64;
    let mut exponent = if mantissa == 0 { 0 } else { exponent - 1 };
    let kept = precision.unwrap_or(FRACTION_DIGITS.saturating_sub(mantissa.trailing_zeros() as usize / 4));
    let unit = 1u64 << (4 * FRACTION_DIGITS.saturating_sub(kept));
    let mut digits = format!("{:x}", (mantissa as f64 / unit as f64).round_ties_even() as u64);
    if digits.starts_with('2') {
        digits.replace_range(..1, "1");
        exponent += 1;
    }
    text.push_str(&digits[..1]);
    text.extend((kept > 0 || needs_point).then_some('.'));
    text.extend(digits.chars().skip(1).chain(std::iter::repeat('0')).take(kept));
    text.push_str(&format!("p{exponent:+}"));
}

/// A finite float under the conversion `a`, `e`, `f` or `g`, in either case, without its sign or `0x`. It needs no lock.
pub fn write_magnitude(text: &mut String, float: f64, conversion: u8, precision: Option<usize>, is_alternate: bool) {
    let places = precision.unwrap_or(6);
    match conversion.to_ascii_lowercase() {
        b'f' => Decimal::fixed(float, places).write_plain(text, places, is_alternate),
        b'e' => Decimal::significant(float, places + 1).write_scientific(text, places, is_alternate),
        b'g' => write_general(text, float, places.max(1), is_alternate),
        _ => write_hexadecimal(text, float, precision, is_alternate),
    }
    if conversion.is_ascii_uppercase() {
        text.make_ascii_uppercase();
    }
}

fn write_general(text: &mut String, float: f64, precision: usize, keeps_zeros: bool) {
    let decimal = Decimal::significant(float, precision);
    let count = if keeps_zeros { precision } else { decimal.digits.len().max(1) };
    if (-3..=precision as i64).contains(&decimal.point) {
        decimal.write_plain(text, (count as i64 - decimal.point).max(0) as usize, keeps_zeros);
    } else {
        decimal.write_scientific(text, count - 1, keeps_zeros);
    }
}

pub(super) fn write_float(vm: &mut Vm, out: RString, spec: &Spec, conversion: u8, argument: Value) -> Result<()> {
    let precision = spec.precision.unwrap_or(6);
    let mut text = String::new();
    text.try_reserve(precision + 32).map_err(|_| no_memory())?;
    if let Some((numerator, denominator)) = rational::exact_parts(argument).filter(|_| conversion == b'f') {
        let scaled = Rounding::HalfUp.divide(numerator.abs() * Int::power_of_ten(precision)?, denominator);
        Decimal::from_text(&format!("{scaled}e-{precision}")).write_plain(&mut text, precision, false);
        return write_filled(out, spec, [sign(spec, numerator.is_negative()), "", ""], (b'0', 0), &text);
    }
    let float = float::convert::to_float(vm, argument)?;
    let mut lead = [sign(spec, float.is_sign_negative() && !float.is_nan()), "", ""];
    if !float.is_finite() {
        let name = if float.is_nan() { "NaN" } else { "Inf" };
        return write_filled(out, &Spec { has_zero: false, ..*spec }, lead, (b' ', 0), name);
    }
    if conversion.eq_ignore_ascii_case(&b'a') {
        lead[1] = if conversion == b'A' { "0X" } else { "0x" };
    }
    write_magnitude(&mut text, float, conversion, spec.precision, spec.is_alternate);
    write_filled(out, spec, lead, (b'0', 0), &text)
}
