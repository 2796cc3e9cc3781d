//! `Rational`: arithmetic, comparison and rounding. A Rational is in lowest terms, and its denominator is positive.

pub mod convert;
pub mod parse;

use balas_vm::prelude::*;

use crate::float;
use crate::integer::{self, Int, nonzero};
use crate::numeric::rounding::Rounding;
use crate::numeric::{self, Number, coerce};

/// A numerator and a positive denominator.
pub type Parts = (Int, Int);

pub fn new(numerator: Int, denominator: Int) -> Result<RRational> {
    let common = numerator.gcd(nonzero(denominator)?);
    let common = if denominator.is_negative() { -common } else { common };
    Ok(from_parts((numerator.div_floor(common), denominator.div_floor(common))))
}

/// The parts are already in lowest terms.
pub fn from_parts((numerator, denominator): Parts) -> RRational {
    RRational::raw(numerator.value(), denominator.value())
}

pub fn from_f64(float: f64) -> Result<RRational> {
    let (mantissa, exponent) = float::decode(float)?;
    let exponent = i64::from(exponent);
    new(Int::from(mantissa).shift(exponent.max(0))?, Int::ONE.shift((-exponent).max(0))?)
}

#[inline]
pub fn parts(rational: RRational) -> Parts {
    (rational.numerator().cast().unwrap_or(Int::ZERO), rational.denominator().cast().unwrap_or(Int::ONE))
}

/// The parts of an Integer or a Rational.
#[inline]
pub fn exact_parts(value: Value) -> Option<Parts> {
    value.cast().map(|integer| (integer, Int::ONE)).or_else(|| value.cast().map(parts))
}

/// An Integer if the denominator is one.
pub fn simplest((numerator, denominator): Parts) -> Value {
    if denominator == Int::ONE { numerator.value() } else { from_parts((numerator, denominator)).value() }
}

/// Divides out common factors before multiplying, which keeps the intermediate numbers small.
pub fn sum((a, b): Parts, (c, d): Parts) -> Parts {
    let common = b.gcd(d);
    if common == Int::ONE {
        return (a * d + c * b, b * d);
    }
    let numerator = a * d.div_floor(common) + c * b.div_floor(common);
    let shared = numerator.gcd(common);
    (numerator.div_floor(shared), b.div_floor(common) * d.div_floor(shared))
}

pub fn product((a, b): Parts, (c, d): Parts) -> Parts {
    let (first, second) = (a.gcd(d), c.gcd(b));
    (a.div_floor(first) * c.div_floor(second), b.div_floor(second) * d.div_floor(first))
}

pub fn reciprocal((numerator, denominator): Parts) -> Result<Parts> {
    Ok(if nonzero(numerator)?.is_negative() { (-denominator, -numerator) } else { (denominator, numerator) })
}

#[primitive]
fn rational_literal(numerator: Int, denominator: Int) -> Result<RRational> {
    new(numerator, denominator)
}

#[inline(always)]
fn arithmetic(
    vm: &mut Vm,
    (rational, name, other): (RRational, Id, Value),
    exactly: impl FnOnce(Parts, Parts) -> Result<Parts>,
    with_float: impl FnOnce(f64, f64) -> f64,
) -> Result<Value> {
    match (exact_parts(other), other.as_float()) {
        (Some(other), _) => Ok(from_parts(exactly(parts(rational), other)?).value()),
        (_, Some(other)) => Ok(with_float(to_f(rational), other).into()),
        _ => coerce::binary(vm, rational, name, other),
    }
}

#[method(Rational, "+")]
pub fn add(vm: &mut Vm, rational: RRational, other: Value) -> Result<Value> {
    arithmetic(vm, (rational, id!("+"), other), |a, b| Ok(sum(a, b)), |a, b| a + b)
}

#[method(Rational, "-")]
pub fn sub(vm: &mut Vm, rational: RRational, other: Value) -> Result<Value> {
    arithmetic(vm, (rational, id!("-"), other), |a, b| Ok(sum(a, (-b.0, b.1))), |a, b| a - b)
}

#[method(Rational, "*")]
pub fn mul(vm: &mut Vm, rational: RRational, other: Value) -> Result<Value> {
    arithmetic(vm, (rational, id!("*"), other), |a, b| Ok(product(a, b)), |a, b| a * b)
}

#[method(Rational, "/", "quo")]
pub fn div(vm: &mut Vm, rational: RRational, other: Value) -> Result<Value> {
    arithmetic(vm, (rational, id!("/"), other), |a, b| Ok(product(a, reciprocal(b)?)), |a, b| a / b)
}

#[method(Rational)]
fn fdiv(vm: &mut Vm, rational: RRational, other: Value) -> Result<Value> {
    let divisor = if vm.equal(other, numeric::ZERO)? { 0.0.into() } else { other };
    let quotient = div(vm, rational, divisor)?;
    vm.call(quotient, id!("to_f"), &[])
}

#[method(Rational, "**")]
pub fn power(vm: &mut Vm, rational: RRational, exponent: Value) -> Result<Value> {
    let base = parts(rational);
    let is_one = base == (Int::ONE, Int::ONE) && exponent.is::<RComplex>();
    match exact_parts(if is_one || numeric::is_exact_zero(exponent) { numeric::ZERO } else { exponent }) {
        Some((count, root))
            if root == Int::ONE || (base.1 == Int::ONE && base.0.bits() <= 1 && base.0 >= Int::ZERO) =>
        {
            let (numerator, denominator) = if count.is_negative() { reciprocal(base)? } else { base };
            Ok(from_parts((numerator.pow(count.abs())?, denominator.pow(count.abs())?)).value())
        }
        _ => match numeric::builtin_to_f64(exponent) {
            Some(exponent) => float::power(vm, to_f(rational), exponent.into()),
            None => coerce::binary(vm, rational, id!("**"), exponent),
        },
    }
}

#[method(Rational, "-@")]
pub fn negate(rational: RRational) -> RRational {
    let (numerator, denominator) = parts(rational);
    from_parts((-numerator, denominator))
}

#[method(Rational, "abs", "magnitude")]
fn abs(rational: RRational) -> RRational {
    if is_negative(rational) { negate(rational) } else { rational }
}

#[method(Rational, "<=>")]
pub fn compare(vm: &mut Vm, rational: RRational, other: Value) -> Result<Value> {
    let (a, b) = parts(rational);
    match (exact_parts(other), other.as_float()) {
        (Some((c, d)), _) => Ok((a * d).cmp(&(c * b)).into()),
        (_, Some(other)) => Ok(to_f(rational).partial_cmp(&other).into()),
        _ => coerce::compare(vm, rational, id!("<=>"), other),
    }
}

#[method(Rational, "==")]
pub fn equal(vm: &mut Vm, rational: RRational, other: Value) -> Result<bool> {
    match (exact_parts(other), other.as_float()) {
        (Some(other), _) => Ok(parts(rational) == other),
        (_, Some(other)) => Ok(to_f(rational) == other),
        _ => coerce::reversed_equal(vm, rational, other),
    }
}

#[method(Rational, "coerce")]
fn coerce_with(rational: RRational, other: Value) -> Result<(Value, Value)> {
    Ok(match Number::of(other) {
        Number::Integer(integer) => (from_parts((integer, Int::ONE)).value(), rational.value()),
        Number::Float(_) => (other, to_f(rational).into()),
        Number::Rational(_) => (other, rational.value()),
        Number::Complex(complex) => match exact_parts(complex.real()) {
            Some(real) if numeric::is_exact_zero(complex.imaginary()) => (from_parts(real).value(), rational.value()),
            _ => (other, RComplex::raw(rational.value(), numeric::ZERO).value()),
        },
        Number::Other => raise!(TypeError, "{} can't be coerced into Rational", other.class()),
    })
}

#[method(Rational)]
fn hash(vm: &mut Vm, rational: RRational) -> Result<Value> {
    numeric::hash_pair(vm, rational.numerator(), rational.denominator())
}

#[method(Rational)]
fn numerator(rational: RRational) -> Value {
    rational.numerator()
}

#[method(Rational)]
fn denominator(rational: RRational) -> Value {
    rational.denominator()
}

#[method(Rational, "positive?")]
fn is_positive(rational: RRational) -> bool {
    parts(rational).0 > Int::ZERO
}

#[method(Rational, "negative?")]
fn is_negative(rational: RRational) -> bool {
    parts(rational).0.is_negative()
}

fn round_to(rational: RRational, digits: Option<Value>, mode: Rounding) -> Result<Value> {
    let (numerator, denominator) = parts(rational);
    let digits = digits.map_or(Ok(Int::ZERO), integer::exact_integer)?;
    let scale = Int::power_of_ten(digits.abs())?;
    if digits <= Int::ZERO {
        return Ok((mode.divide(numerator, denominator * scale) * scale).value());
    }
    new(mode.divide(numerator * scale, denominator), scale).map(RRational::value)
}

#[method(Rational)]
fn floor(rational: RRational, digits: Option<Value>) -> Result<Value> {
    round_to(rational, digits, Rounding::Floor)
}

#[method(Rational)]
fn ceil(rational: RRational, digits: Option<Value>) -> Result<Value> {
    round_to(rational, digits, Rounding::Ceil)
}

#[method(Rational)]
fn truncate(rational: RRational, digits: Option<Value>) -> Result<Value> {
    round_to(rational, digits, Rounding::Truncate)
}

#[method(Rational)]
fn round(vm: &mut Vm, rational: RRational, digits: Option<Value>, keywords: Keywords) -> Result<Value> {
    round_to(rational, digits, Rounding::from_keywords(vm, keywords)?)
}

#[method(Rational)]
fn to_i(rational: RRational) -> Result<Value> {
    truncate(rational, None)
}

#[method(Rational)]
pub fn to_f(rational: RRational) -> f64 {
    let (numerator, denominator) = parts(rational);
    numerator.fdiv(denominator)
}

/// Where a Float is needed, CRuby rounds each part before it divides, which can differ from `to_f` in the last place.
pub fn implicit_float(rational: RRational) -> f64 {
    let (numerator, denominator) = parts(rational);
    let (above, below) = (numerator.to_f64(), denominator.to_f64());
    if above.is_finite() && below.is_finite() { above / below } else { to_f(rational) }
}

#[method(Rational)]
fn to_s(rational: RRational) -> RString {
    let (numerator, denominator) = parts(rational);
    RString::ascii(format!("{numerator}/{denominator}"))
}

#[method(Rational)]
fn inspect(rational: RRational) -> RString {
    RString::ascii(format!("({})", to_s(rational)))
}

#[method(Rational, private)]
fn marshal_dump(rational: RRational) -> Value {
    numeric::marshal_pair(rational.value(), rational.numerator(), rational.denominator())
}
