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

/// The product with `scale` is itself rounded, so most modes check their candidate by dividing again. That makes a
/// float such as 2.675 count as the decimal that it was written as.
fn to_places(float: f64, scale: f64, mode: Rounding) -> f64 {
    let (size, scaled) = (float.abs(), float * scale);
    let nearest = scaled.abs().round();
    let one_if = |condition: bool| f64::from(u8::from(condition));
    let units = match mode {
        Rounding::Truncate => {
            return to_places(float, scale, if float < 0.0 { Rounding::Ceil } else { Rounding::Floor });
        }
        Rounding::Ceil => scaled.ceil(),
        Rounding::Floor => scaled.floor() + one_if((scaled.floor() + 1.0) / scale <= float),
        Rounding::HalfUp => nearest + one_if((nearest + 0.5) / scale <= size),
        Rounding::HalfDown => nearest - one_if((nearest - 0.5) / scale >= size),
        Rounding::HalfEven => {
            let fraction = size.fract() * scale;
            let below = size.trunc() * scale + fraction.floor();
            let is_tie = fraction.fract() == 0.5 || (below + 0.5) / scale <= size;
            below + one_if(fraction.fract() > 0.5 || (is_tie && below % 2.0 == 1.0))
        }
    };
    (units / scale).copysign(float)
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
    let is_directed_outward = mode == if float < 0.0 { Rounding::Floor } else { Rounding::Ceil };
    if exponent <= 0 && places < -(exponent / 4) && !is_directed_outward {
        return Ok(0.0.into());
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
