//! Converting to Rational, exactly or approximately.

use balas_vm::prelude::*;

use super::{Parts, exact_parts, from_f64, from_parts, parts, sum};
use crate::integer::Int;
use crate::integer::convert::try_to_int;
use crate::numeric::{self, Number, is_exact_zero, is_numeric, with_exception_keyword};

fn unless_raised<T>(result: Result<Option<T>>) -> Result<Option<T>> {
    result.or_else(|error| if error.exception().is_some() { Ok(None) } else { Err(error) })
}

/// Makes an argument of `Rational()` exact, where that needs no `to_r`.
fn simplified(vm: &mut Vm, value: Value) -> Result<Value> {
    let value = value.cast::<RComplex>().filter(|it| is_exact_zero(it.imaginary())).map_or(value, RComplex::real);
    if let Number::Float(float) = Number::of(value) {
        return from_f64(float).map(RRational::value);
    }
    if is_numeric(value) {
        return Ok(value);
    }
    if !value.is::<RString>()
        && let Some(integer) = unless_raised(try_to_int(vm, value))?
    {
        return Ok(integer.value());
    }
    match value.try_string(vm)? {
        Some(string) => super::parse::parse_strictly(vm, string).map(RRational::value),
        None => Ok(value),
    }
}

/// `Rational(numerator, denominator)`.
pub fn to_rational(vm: &mut Vm, numerator: Value, denominator: Option<Value>) -> Result<Value> {
    if let Some((numerator, denominator)) = numerator.cast().zip(denominator.and_then(Value::cast)) {
        return super::new(numerator, denominator).map(RRational::value);
    }
    if numerator.is_nil() || denominator == Some(Value::NIL) {
        raise!(TypeError, "can't convert nil into Rational");
    }
    let convert = |vm: &mut Vm, value: Value| value.convert(vm, "Rational", id!("to_r")).map(RRational::value);
    let numerator = simplified(vm, numerator)?;
    let Some(denominator) = denominator.map(|value| simplified(vm, value)).transpose()? else {
        return exact_parts(numerator).map_or_else(|| convert(vm, numerator), |exact| Ok(from_parts(exact).value()));
    };
    let numerator = if is_numeric(numerator) { numerator } else { convert(vm, numerator)? };
    let denominator = if is_numeric(denominator) { denominator } else { convert(vm, denominator)? };
    let exact = unless_raised(numerator.try_convert(vm, "Rational", id!("to_r")))?;
    numeric::ops::div(vm, exact.map_or(numerator, RRational::value), denominator)
}

#[method(Kernel, "Rational", module_function)]
fn kernel_rational(vm: &mut Vm, _: Value, above: Value, below: Option<Value>, keywords: Keywords) -> Result<Value> {
    with_exception_keyword(vm, keywords, |vm| to_rational(vm, above, below))
}

/// The fraction with the smallest denominator from `low` up to but excluding `high`, by continued fractions.
fn simplest_between(mut low: Parts, mut high: Parts) -> Result<RRational> {
    let (mut older, mut newer) = ((Int::ZERO, Int::ONE), (Int::ONE, Int::ZERO));
    loop {
        let ceiling = -(-low.0).div_floor(low.1);
        let is_inside = high.1.is_zero() || ceiling * high.1 < high.0;
        let term = if is_inside { ceiling } else { ceiling - Int::ONE };
        (older, newer) = (newer, (term * newer.0 + older.0, term * newer.1 + older.1));
        if is_inside {
            return super::new(newer.0, newer.1);
        }
        (low, high) = ((high.1, high.0 - term * high.1), (low.1, low.0 - term * low.1));
    }
}

/// The simplest fraction within `tolerance`, which is not negative.
fn approximate(exact: RRational, tolerance: Parts) -> Result<RRational> {
    let (numerator, denominator) = parts(exact);
    if tolerance.0.is_zero() {
        return Ok(exact);
    }
    let size = (numerator.abs(), denominator);
    let simplest = simplest_between(sum(size, (-tolerance.0, tolerance.1)), sum(size, tolerance))?;
    Ok(if numerator.is_negative() { super::negate(simplest) } else { simplest })
}

/// The bounds are computed in the operands' own arithmetic, so that a Float tolerance rounds as it would in a program.
#[method(Rational)]
fn rationalize(vm: &mut Vm, number: Value, tolerance: Option<Value>) -> Result<RRational> {
    let exactly = |vm: &mut Vm, value: Value| value.convert::<RRational>(vm, "Rational", id!("to_r"));
    let exact = exactly(vm, number)?;
    let Some(tolerance) = tolerance else { return Ok(exact) };
    let (size, tolerance) = (vm.call(number, id!("abs"), &[])?, vm.call(tolerance, id!("abs"), &[])?);
    let (low, high) = (numeric::ops::sub(vm, size, tolerance)?, numeric::ops::add(vm, size, tolerance)?);
    let (low, high) = (parts(exactly(vm, low)?), parts(exactly(vm, high)?));
    if low.0 * high.1 >= high.0 * low.1 {
        return Ok(exact);
    }
    let simplest = simplest_between(low, high)?;
    Ok(if parts(exact).0.is_negative() { super::negate(simplest) } else { simplest })
}

#[method(Float, "rationalize")]
pub fn rationalize_float(vm: &mut Vm, float: f64, tolerance: Option<Value>) -> Result<RRational> {
    let (mantissa, exponent) = crate::float::decode(float)?;
    match tolerance {
        Some(_) => rationalize(vm, float.into(), tolerance),
        None if mantissa == 0 || exponent >= 0 => from_f64(float),
        None => approximate(from_f64(float)?, (Int::ONE, Int::ONE.shift((1 - exponent).into())?)),
    }
}

#[method(Rational)]
fn to_r(rational: Value) -> Value {
    rational
}

#[method(Float, "to_r")]
fn float_to_r(float: f64) -> Result<RRational> {
    from_f64(float)
}

#[method(Float, "numerator")]
fn float_numerator(float: f64) -> Result<Value> {
    if float.is_finite() { from_f64(float).map(RRational::numerator) } else { Ok(float.into()) }
}

#[method(Float, "denominator")]
fn float_denominator(float: f64) -> Result<Value> {
    if float.is_finite() { from_f64(float).map(RRational::denominator) } else { Ok(numeric::ONE) }
}

#[method(Integer, "to_r")]
fn integer_to_r(integer: Int) -> RRational {
    from_parts((integer, Int::ONE))
}

#[method(Integer, "rationalize")]
fn rationalize_integer(integer: Int, _: Option<Value>) -> RRational {
    integer_to_r(integer)
}

#[method(NilClass, "to_r")]
fn nil_to_r(_: Value) -> RRational {
    integer_to_r(Int::ZERO)
}

#[method(NilClass, "rationalize")]
fn rationalize_nil(_: Value, _: Option<Value>) -> RRational {
    integer_to_r(Int::ZERO)
}
