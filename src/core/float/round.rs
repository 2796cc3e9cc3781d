//! Rounding a Float to decimal places.

use balas_vm::prelude::*;

use crate::integer::{self, Int};
use crate::numeric::rounding::Rounding;
use crate::rational;

fn to_whole(float: f64, mode: Rounding) -> f64 {
    match mode {
        Rounding::Floor => float.floor(),
        Rounding::Ceil => float.ceil(),
        Rounding::Truncate => float.trunc(),
        Rounding::HalfEven => float.round_ties_even(),
        Rounding::HalfDown if float.fract().abs() == 0.5 => float.trunc(),
        Rounding::HalfUp | Rounding::HalfDown => float.round(),
    }
}

/// The product with `scale` is itself rounded, so each candidate is checked by dividing again. That makes a float
/// such as 2.675 count as the decimal that it was written as.
fn to_places(float: f64, scale: f64, mode: Rounding) -> f64 {
    let size = float.abs();
    let nearest = (size * scale).round();
    let below = if nearest / scale > size { nearest - 1.0 } else { nearest };
    let middle = (below + 0.5) / scale;
    let goes_out = match mode {
        Rounding::Truncate => false,
        Rounding::Floor | Rounding::Ceil => below / scale < size && (mode == Rounding::Ceil) == (float > 0.0),
        Rounding::HalfUp => size * scale >= below + 0.5 || size >= middle,
        Rounding::HalfEven if size == middle => below % 2.0 == 1.0,
        Rounding::HalfEven | Rounding::HalfDown => size > middle,
    };
    ((below + f64::from(u8::from(goes_out))) / scale).copysign(float)
}

pub fn round_to(float: f64, digits: Option<i32>, mode: Rounding) -> Result<Value> {
    let places = digits.unwrap_or(0);
    if places <= 0 {
        let is_half = matches!(mode, Rounding::HalfUp | Rounding::HalfEven | Rounding::HalfDown);
        let whole = Int::from_f64(to_whole(float, if places < 0 && is_half { Rounding::Truncate } else { mode }))?;
        return integer::round_to(whole, digits, mode).map(Int::value);
    }
    let exponent = crate::math::split_exponent(float).1;
    let changes_nothing = places >= 17 - if exponent > 0 { exponent / 4 } else { exponent / 3 - 1 };
    if changes_nothing || float == 0.0 || !float.is_finite() {
        return Ok(float.into());
    }
    if places < 15 {
        return Ok(to_places(float, 10i64.pow(places as u32) as f64, mode).into());
    }
    let ((numerator, denominator), scale) = (rational::parts(rational::from_f64(float)?), Int::power_of_ten(places)?);
    Ok(mode.divide(numerator * scale, denominator).fdiv(scale).into())
}

#[method(Float)]
pub fn floor(float: f64, digits: Option<i32>) -> Result<Value> {
    round_to(float, digits, Rounding::Floor)
}

#[method(Float)]
pub fn ceil(float: f64, digits: Option<i32>) -> Result<Value> {
    round_to(float, digits, Rounding::Ceil)
}

#[method(Float)]
pub fn truncate(float: f64, digits: Option<i32>) -> Result<Value> {
    round_to(float, digits, Rounding::Truncate)
}

#[method(Float)]
pub fn round(vm: &mut Vm, float: f64, digits: Option<i32>, keywords: Keywords) -> Result<Value> {
    round_to(float, digits, Rounding::from_keywords(vm, keywords)?)
}
