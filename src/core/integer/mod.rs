//! `Integer`: arithmetic, comparison and rounding.

pub mod bits;
pub mod convert;
mod int;
pub mod parse;

use std::cmp::Ordering;

use balas_vm::prelude::*;
use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::SquareRoot;
pub use int::{Int, reserve_bits};

use crate::numeric::rounding::Rounding;
use crate::numeric::{self, Number, coerce, zero_division};
use crate::{float, rational};

pub fn nonzero(divisor: Int) -> Result<Int> {
    if divisor.is_zero() { Err(zero_division()) } else { divisor.with_room() }
}

#[method(Integer, "+")]
pub fn add(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    match Number::of(other) {
        Number::Integer(other) => Ok((integer + other.with_room()?).value()),
        Number::Float(other) => Ok((integer.to_f64() + other).into()),
        Number::Complex(other) => crate::complex::add(vm, other, integer.value()),
        _ => coerce::binary(vm, integer, id!("+"), other),
    }
}

#[method(Integer, "-")]
pub fn sub(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    match Number::of(other) {
        Number::Integer(other) => Ok((integer - other.with_room()?).value()),
        Number::Float(other) => Ok((integer.to_f64() - other).into()),
        _ => coerce::binary(vm, integer, id!("-"), other),
    }
}

#[method(Integer, "*")]
pub fn mul(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    match Number::of(other) {
        Number::Integer(other) => {
            reserve_bits((integer.bits() + other.bits()) as u128).map(|()| (integer * other).value())
        }
        Number::Float(other) => Ok((integer.to_f64() * other).into()),
        Number::Complex(other) if integer.fixnum().is_some() => crate::complex::mul(vm, other, integer.value()),
        _ => coerce::binary(vm, integer, id!("*"), other),
    }
}

#[method(Integer, "/")]
pub fn divide(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    match Number::of(other) {
        Number::Integer(other) => Ok(integer.div_floor(nonzero(other)?).value()),
        Number::Float(other) => Ok((integer.to_f64() / other).into()),
        _ => coerce::binary(vm, integer, id!("/"), other),
    }
}

#[method(Integer)]
pub fn div(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    match Number::of(other) {
        Number::Integer(other) => Ok(integer.div_floor(nonzero(other)?).value()),
        Number::Float(0.0) => Err(zero_division()),
        Number::Float(other) => Int::from_f64((integer.to_f64() / other).floor()).map(Int::value),
        _ => coerce::binary(vm, integer, id!("div"), other),
    }
}

#[method(Integer, "%", "modulo")]
pub fn modulo(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    match Number::of(other) {
        Number::Integer(other) => Ok(integer.mod_floor(nonzero(other)?).value()),
        Number::Float(0.0) => Err(zero_division()),
        Number::Float(other) => Ok(float::floor_mod(integer.to_f64(), other).into()),
        _ => coerce::binary(vm, integer, id!("%"), other),
    }
}

#[method(Integer)]
pub fn divmod(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    match Number::of(other) {
        Number::Integer(other) => Ok(integer.div_mod_floor(nonzero(other)?).into()),
        Number::Float(_) => float::divmod(vm, integer.to_f64(), other),
        _ => coerce::binary(vm, integer, id!("divmod"), other),
    }
}

#[method(Integer)]
pub fn remainder(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    match other.cast::<Int>() {
        Some(other) => {
            let size = nonzero(other)?.abs();
            Ok(integer.mod_floor(if integer.is_negative() { -size } else { size }).value())
        }
        None if integer.value().is_fixnum() => numeric::remainder(vm, integer.value(), other),
        None => coerce::binary(vm, integer, id!("remainder"), other),
    }
}

#[method(Integer)]
pub fn fdiv(vm: &mut Vm, integer: Int, other: Value) -> Result<f64> {
    match Number::of(other) {
        Number::Integer(other) => Ok(integer.fdiv(other)),
        Number::Float(divisor) if divisor.is_normal() && integer.to_f64().is_infinite() => {
            let (numerator, denominator) = rational::parts(rational::from_f64(divisor)?);
            Ok((integer * denominator).fdiv(numerator))
        }
        Number::Float(divisor) if divisor.is_infinite() => Ok(integer.to_f64().signum() / divisor),
        Number::Float(divisor) => Ok(integer.to_f64() / divisor),
        _ => coerce::binary(vm, integer, id!("fdiv"), other)?.to(vm),
    }
}

#[method(Integer)]
fn ceildiv(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    let negated = sub(vm, Int::ZERO, other)?;
    let quotient = div(vm, integer, negated)?;
    numeric::ops::negate(vm, quotient)
}

#[method(Integer, "**")]
pub fn power(vm: &mut Vm, base: Int, exponent: Value) -> Result<Value> {
    match Number::of(exponent) {
        Number::Integer(exponent) if !exponent.is_negative() => base.pow(exponent).map(Int::value),
        Number::Integer(exponent) if base.bits() == 1 => base.pow(-exponent).map(Int::value),
        Number::Integer(exponent) => rational::new(Int::ONE, base.pow(-exponent)?).map(RRational::value),
        Number::Float(_) => float::power(vm, base.to_f64(), exponent),
        _ => coerce::binary(vm, base, id!("**"), exponent),
    }
}

/// `base**exponent % modulus`, where `base` is below `modulus`.
fn small_power(mut base: u64, mut exponent: u64, modulus: u64) -> u64 {
    let product = |a: u64, b: u64| match a.checked_mul(b) {
        Some(product) => product % modulus,
        None => (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64,
    };
    let mut power = if exponent & 1 == 1 { base } else { 1 };
    while exponent > 1 {
        (base, exponent) = (product(base, base), exponent >> 1);
        if exponent & 1 == 1 {
            power = product(power, base);
        }
    }
    power
}

#[method(Integer)]
pub fn pow(vm: &mut Vm, base: Int, exponent: Value, modulus: Option<Value>) -> Result<Value> {
    let Some(modulus) = modulus else { return power(vm, base, exponent) };
    let Some(exponent) = exponent.cast::<Int>() else {
        raise!(TypeError, "Integer#pow() 2nd argument not allowed unless a 1st argument is integer");
    };
    if exponent.is_negative() {
        raise!(RangeError, "Integer#pow() 1st argument cannot be negative when 2nd argument specified");
    }
    let Some(modulus) = modulus.cast::<Int>() else {
        raise!(TypeError, "Integer#pow() 2nd argument not allowed unless all arguments are integers");
    };
    if nonzero(modulus)?.bits() == 1 {
        return Ok(numeric::ZERO);
    }
    if let (Some(base), Some(exponent), Some(divisor @ 2..)) = (base.fixnum(), exponent.fixnum(), modulus.fixnum()) {
        return Ok(small_power(base.rem_euclid(divisor) as u64, exponent as u64, divisor as u64).into());
    }
    let ring = ConstDivisor::new(modulus.magnitude());
    let residue = ring.reduce(base.big().into_owned()).pow(&exponent.magnitude()).residue();
    Ok(Int::from(residue).mod_floor(modulus).value())
}

#[method(Integer, singleton)]
fn sqrt(_: Value, integer: Int) -> Result<Int> {
    if integer.is_negative() {
        return Err(crate::math::domain_error("\"isqrt\""));
    }
    Ok(integer.fixnum().map_or_else(|| integer.magnitude().sqrt().into(), |n| n.isqrt().into()))
}

#[method(Integer, "-@")]
pub fn negate(integer: Int) -> Int {
    -integer
}

#[method(Integer, "abs", "magnitude")]
fn abs(integer: Int) -> Int {
    integer.abs()
}

#[method(Integer, "succ", "next")]
fn succ(integer: Int) -> Int {
    integer + Int::ONE
}

#[method(Integer)]
fn pred(integer: Int) -> Int {
    integer - Int::ONE
}

/// The order of an Integer and an Integer or Float, in which NaN has no place. `None` for any other operand.
#[inline(always)]
fn order(integer: Int, other: Value) -> Option<Option<Ordering>> {
    match Number::of(other) {
        Number::Integer(other) => Some(Some(integer.cmp(&other))),
        Number::Float(other) => Some(integer.compare_float(other)),
        _ => None,
    }
}

#[method(Integer, "==", "===")]
pub fn equal(vm: &mut Vm, integer: Int, other: Value) -> Result<bool> {
    match order(integer, other) {
        Some(order) => Ok(order == Some(Ordering::Equal)),
        None => coerce::reversed_equal(vm, integer, other),
    }
}

#[method(Integer, "<=>")]
pub fn compare(vm: &mut Vm, integer: Int, other: Value) -> Result<Value> {
    order(integer, other).map_or_else(|| coerce::compare(vm, integer, id!("<=>"), other), |order| Ok(order.into()))
}

/// Defines `<` and its kin for a class, over the `order` function in scope.
macro_rules! relations {
    ($class:ident, $receiver:ty) => {
        $crate::integer::relations!($class, $receiver: is_lt "<", is_le "<=", is_gt ">", is_ge ">=");
    };
    ($class:ident, $receiver:ty: $($test:ident $name:literal),*) => {$(
        #[method($class, $name)]
        pub fn $test(vm: &mut Vm, number: $receiver, other: Value) -> Result<Value> {
            match order(number, other) {
                Some(order) => Ok(order.is_some_and(Ordering::$test).into()),
                None => coerce::relation(vm, number, id!($name), other),
            }
        }
    )*};
}
pub(crate) use relations;

relations!(Integer, Int);

#[method(Integer, "zero?")]
fn is_zero(integer: Int) -> bool {
    integer.is_zero()
}

#[method(Integer, "odd?")]
fn is_odd(integer: Int) -> bool {
    integer.is_odd()
}

#[method(Integer, "even?")]
fn is_even(integer: Int) -> bool {
    !integer.is_odd()
}

#[method(Integer, "integer?")]
fn is_integer(_: Value) -> bool {
    true
}

#[method(Integer, "coerce")]
fn coerce_with(vm: &mut Vm, integer: Value, other: Value) -> Result<(Value, Value)> {
    numeric::coerce(vm, integer, other)
}

pub fn exact_integer(value: Value) -> Result<Int> {
    value.cast().map_or_else(|| Err(err!(TypeError, "not an integer")), Int::with_room)
}

#[method(Integer)]
fn gcd(integer: Int, other: Value) -> Result<Int> {
    Ok(integer.gcd(exact_integer(other)?))
}

#[method(Integer)]
pub fn lcm(integer: Int, other: Value) -> Result<Int> {
    let other = exact_integer(other)?;
    Ok(if other.is_zero() { other } else { (integer.div_floor(integer.gcd(other)) * other).abs() })
}

#[method(Integer)]
fn gcdlcm(integer: Int, other: Value) -> Result<(Int, Int)> {
    Ok((gcd(integer, other)?, lcm(integer, other)?))
}

/// Rounds to a multiple of `10**-digits`.
pub fn round_to(integer: Int, digits: Option<i32>, mode: Rounding) -> Result<Int> {
    let zeros = -i64::from(digits.unwrap_or(0));
    if zeros <= 0 || integer.is_zero() {
        return Ok(integer);
    }
    let away_from_zero = if integer.is_negative() { Rounding::Floor } else { Rounding::Ceil };
    if zeros as usize > integer.bits() && mode != away_from_zero {
        return Ok(Int::ZERO);
    }
    let unit = Int::power_of_ten(zeros)?;
    Ok(mode.divide(integer, unit) * unit)
}

#[method(Integer)]
fn floor(integer: Int, digits: Option<i32>) -> Result<Int> {
    round_to(integer, digits, Rounding::Floor)
}

#[method(Integer)]
fn ceil(integer: Int, digits: Option<i32>) -> Result<Int> {
    round_to(integer, digits, Rounding::Ceil)
}

#[method(Integer)]
fn truncate(integer: Int, digits: Option<i32>) -> Result<Int> {
    round_to(integer, digits, Rounding::Truncate)
}

#[method(Integer)]
fn round(vm: &mut Vm, integer: Int, digits: Option<i32>, keywords: Keywords) -> Result<Int> {
    round_to(integer, digits, Rounding::from_keywords(vm, keywords)?)
}
