//! `Float`: arithmetic and comparison.

pub mod convert;
pub mod digits;
pub mod parse;
pub mod round;
pub mod step;

use std::cmp::Ordering;

use balas_vm::object::hash::{builtin_hash, hash_code};
use balas_vm::prelude::*;
pub use digits::to_string;

use crate::integer::{Int, relations};
use crate::numeric::{self, Number, coerce, zero_division};

#[init]
fn define_constants(_: &mut Vm) -> Result<()> {
    let constants: [(&str, Value); 12] = [
        ("RADIX", f64::RADIX.into()),
        ("MANT_DIG", f64::MANTISSA_DIGITS.into()),
        ("DIG", f64::DIGITS.into()),
        ("MIN_EXP", f64::MIN_EXP.into()),
        ("MAX_EXP", f64::MAX_EXP.into()),
        ("MIN_10_EXP", f64::MIN_10_EXP.into()),
        ("MAX_10_EXP", f64::MAX_10_EXP.into()),
        ("MIN", f64::MIN_POSITIVE.into()),
        ("MAX", f64::MAX.into()),
        ("EPSILON", f64::EPSILON.into()),
        ("INFINITY", f64::INFINITY.into()),
        ("NAN", f64::NAN.into()),
    ];
    for (name, value) in constants {
        classes::Float.get().insert_constant(balas_vm::symbol::intern(name), value);
    }
    Ok(())
}

/// The float as `mantissa * 2**exponent`, where a mantissa that is not zero has 53 bits.
pub fn decode(float: f64) -> Result<(i64, i32)> {
    if !float.is_finite() {
        raise!(FloatDomainError, "{}", to_string(float));
    }
    let (fraction, exponent) = crate::math::split_exponent(float);
    Ok(((fraction * (1u64 << 53) as f64) as i64, exponent - 53))
}

/// An operand that needs no coercion.
#[inline(always)]
fn operand(value: Value) -> Option<f64> {
    value.as_float().or_else(|| value.cast().map(Int::to_f64))
}

#[inline(always)]
fn arithmetic(vm: &mut Vm, float: f64, name: Id, other: Value, apply: fn(f64, f64) -> f64) -> Result<Value> {
    operand(other).map_or_else(|| coerce::binary(vm, float, name, other), |other| Ok(apply(float, other).into()))
}

#[method(Float, "+")]
pub fn add(vm: &mut Vm, float: f64, other: Value) -> Result<Value> {
    arithmetic(vm, float, id!("+"), other, |a, b| a + b)
}

#[method(Float, "-")]
pub fn sub(vm: &mut Vm, float: f64, other: Value) -> Result<Value> {
    arithmetic(vm, float, id!("-"), other, |a, b| a - b)
}

#[method(Float, "*")]
pub fn mul(vm: &mut Vm, float: f64, other: Value) -> Result<Value> {
    arithmetic(vm, float, id!("*"), other, |a, b| a * b)
}

#[method(Float, "/")]
pub fn divide(vm: &mut Vm, float: f64, other: Value) -> Result<Value> {
    arithmetic(vm, float, id!("/"), other, |a, b| a / b)
}

#[method(Float, "quo", "fdiv")]
fn quo(vm: &mut Vm, float: Value, other: Value) -> Result<Value> {
    numeric::ops::div(vm, float, other)
}

/// Ruby's `%`, which takes the sign of the divisor.
#[inline]
pub fn floor_mod(dividend: f64, divisor: f64) -> f64 {
    let rest = dividend % divisor;
    if divisor * rest < 0.0 { rest + divisor } else { rest }
}

#[method(Float, "%", "modulo")]
pub fn modulo(vm: &mut Vm, float: f64, other: Value) -> Result<Value> {
    match operand(other) {
        Some(0.0) => Err(zero_division()),
        _ => arithmetic(vm, float, id!("%"), other, floor_mod),
    }
}

#[method(Float)]
pub fn divmod(vm: &mut Vm, float: f64, other: Value) -> Result<Value> {
    let Some(divisor) = operand(other) else { return coerce::binary(vm, float, id!("divmod"), other) };
    if divisor == 0.0 {
        return Err(zero_division());
    }
    let rest = float % divisor;
    let quotient = if float.is_infinite() && divisor.is_finite() { float } else { ((float - rest) / divisor).round() };
    let borrow = f64::from(u8::from(divisor * rest < 0.0));
    Ok((Int::from_f64(quotient - borrow)?, floor_mod(float, divisor)).into())
}

#[method(Float, "**")]
pub fn power(vm: &mut Vm, base: f64, exponent: Value) -> Result<Value> {
    match operand(exponent) {
        Some(2.0) => Ok((base * base).into()),
        Some(exponent) if base < 0.0 && exponent != exponent.round() => {
            Ok(crate::complex::from_half_turns((-base).powf(exponent), exponent))
        }
        Some(exponent) => Ok(base.powf(exponent).into()),
        None => coerce::binary(vm, base, id!("**"), exponent),
    }
}

#[method(Float, "-@")]
fn negate(float: f64) -> f64 {
    -float
}

#[method(Float, "abs", "magnitude")]
fn abs(float: f64) -> f64 {
    float.abs()
}

/// The order of a Float and an Integer or Float, in which NaN has no place. `None` for any other operand.
#[inline(always)]
fn order(float: f64, other: Value) -> Option<Option<Ordering>> {
    match Number::of(other) {
        Number::Float(other) => Some(float.partial_cmp(&other)),
        Number::Integer(other) => Some(other.compare_float(float).map(Ordering::reverse)),
        _ => None,
    }
}

relations!(Float, f64);

#[method(Float, "==", "===")]
pub fn equal(vm: &mut Vm, float: f64, other: Value) -> Result<bool> {
    match order(float, other) {
        Some(order) => Ok(order == Some(Ordering::Equal)),
        None => coerce::reversed_equal(vm, float, other),
    }
}

#[method(Float, "<=>")]
pub fn compare(vm: &mut Vm, float: f64, other: Value) -> Result<Value> {
    if let Some(order) = order(float, other) {
        return Ok(order.into());
    }
    if float.is_infinite()
        && let Some(infinity) = vm.try_call(other, id!("infinite?"), &[])?
    {
        let other = match infinity.is_truthy() {
            true if numeric::is_negative(vm, infinity)? => f64::NEG_INFINITY,
            true => f64::INFINITY,
            false => 0.0,
        };
        return Ok(float.partial_cmp(&other).into());
    }
    coerce::compare(vm, float, id!("<=>"), other)
}

#[method(Float, "eql?")]
fn is_eql(float: f64, other: Value) -> bool {
    other.as_float() == Some(float)
}

#[method(Float)]
fn hash(float: f64) -> Value {
    // Adding zero gives both zeros one hash.
    hash_code(builtin_hash((float + 0.0).into()).unwrap_or_default())
}

#[method(Float, "coerce")]
fn coerce_with(vm: &mut Vm, float: Value, other: Value) -> Result<(f64, Value)> {
    Ok((convert::to_float(vm, other)?, float))
}

#[method(Float, "zero?")]
fn is_zero(float: f64) -> bool {
    float == 0.0
}

#[method(Float, "positive?")]
fn is_positive(float: f64) -> bool {
    float > 0.0
}

#[method(Float, "negative?")]
fn is_negative(float: f64) -> bool {
    float < 0.0
}

#[method(Float, "nan?")]
fn is_nan(float: f64) -> bool {
    float.is_nan()
}

#[method(Float, "finite?")]
fn is_finite(float: f64) -> bool {
    float.is_finite()
}

#[method(Float, "infinite?")]
fn infinite(float: f64) -> Option<i64> {
    float.is_infinite().then(|| float.signum() as i64)
}

#[method(Float)]
fn next_float(float: f64) -> f64 {
    float.next_up()
}

#[method(Float)]
fn prev_float(float: f64) -> f64 {
    float.next_down()
}
