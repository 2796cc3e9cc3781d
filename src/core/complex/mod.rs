//! `Complex`: arithmetic and comparison. Its parts may be any real Numeric, so they are combined by dispatch.

pub mod convert;
pub mod parse;
mod polar;

use balas_vm::prelude::*;
pub use polar::{abs, arg, from_half_turns, from_polar};

use crate::integer::{self, Int};
use crate::numeric::{self, Number, ONE, ZERO, coerce, is_exact_zero, is_numeric, ops};
use crate::rational;

#[init]
fn define_class(_: &mut Vm) -> Result<()> {
    let class = classes::Complex.get();
    class.insert_constant(id!("I"), RComplex::raw(ZERO, ONE));
    let needs_order = "% div divmod floor ceil modulo remainder round step truncate i positive? negative? \
                       < <= > >= between? clamp";
    needs_order.split_whitespace().for_each(|name| class.undefine(balas_vm::symbol::intern(name)));
    Ok(())
}

/// True for a Numeric that says it is real.
pub fn is_real(vm: &mut Vm, value: Value) -> Result<bool> {
    if numeric::is_exact(value) || value.is::<f64>() {
        return Ok(true);
    }
    Ok(is_numeric(value) && vm.call(value, id!("real?"), &[])?.is_truthy())
}

fn parts(complex: RComplex) -> (Value, Value) {
    (complex.real(), complex.imaginary())
}

/// An exact zero leaves the other term as it is, with its class and its sign.
fn plus(vm: &mut Vm, a: Value, b: Value) -> Result<Value> {
    match (a, b) {
        (ZERO, other) => Ok(other),
        (other, ZERO) if numeric::builtin_to_f64(other).is_some() => Ok(other),
        _ => ops::add(vm, a, b),
    }
}

fn times(vm: &mut Vm, a: Value, b: Value) -> Result<Value> {
    match (a, b) {
        (ONE, other) | (other, ONE) => Ok(other),
        _ => ops::mul(vm, a, b),
    }
}

/// A term of a product of complex numbers, in which infinity times zero is zero.
fn term(vm: &mut Vm, a: Value, b: Value) -> Result<Value> {
    let is_zero = |value| numeric::builtin_to_f64(value) == Some(0.0);
    let tamed = |value: Value, other| match value.as_float() {
        Some(float) if float.is_infinite() && is_zero(other) => float.signum().into(),
        _ => value,
    };
    times(vm, tamed(a, b), tamed(b, a))
}

#[method(Complex, "+")]
pub fn add(vm: &mut Vm, complex: RComplex, other: Value) -> Result<Value> {
    let (a, b) = parts(complex);
    match other.cast().map(parts) {
        Some((c, d)) => Ok(RComplex::raw(plus(vm, a, c)?, plus(vm, b, d)?).value()),
        None if is_real(vm, other)? => Ok(RComplex::raw(plus(vm, a, other)?, b).value()),
        None => coerce::binary(vm, complex, id!("+"), other),
    }
}

#[method(Complex, "-")]
pub fn sub(vm: &mut Vm, complex: RComplex, other: Value) -> Result<Value> {
    let (a, b) = parts(complex);
    match other.cast().map(parts) {
        Some((c, d)) => Ok(RComplex::raw(ops::sub(vm, a, c)?, ops::sub(vm, b, d)?).value()),
        None if is_real(vm, other)? => Ok(RComplex::raw(ops::sub(vm, a, other)?, b).value()),
        None => coerce::binary(vm, complex, id!("-"), other),
    }
}

fn product(vm: &mut Vm, left: RComplex, right: RComplex) -> Result<RComplex> {
    let ((a, b), (c, d)) = (parts(left), parts(right));
    let (ac, bd, ad, bc) = (term(vm, a, c)?, term(vm, b, d)?, term(vm, a, d)?, term(vm, b, c)?);
    Ok(RComplex::raw(ops::sub(vm, ac, bd)?, plus(vm, ad, bc)?))
}

#[method(Complex, "*")]
pub fn mul(vm: &mut Vm, complex: RComplex, other: Value) -> Result<Value> {
    let (a, b) = parts(complex);
    match other.cast() {
        Some(other) => product(vm, complex, other).map(RComplex::value),
        None if is_real(vm, other)? => Ok(RComplex::raw(times(vm, a, other)?, times(vm, b, other)?).value()),
        None => coerce::binary(vm, complex, id!("*"), other),
    }
}

/// Smith's method, which avoids overflow. `operator` is `quo` or `fdiv`.
fn divide_with(vm: &mut Vm, complex: RComplex, operator: Id, other: Value) -> Result<Value> {
    let (a, b) = parts(complex);
    let (real, imaginary, divisor) = match other.cast().map(parts) {
        Some((c, d)) => {
            let sizes = (vm.call(c, id!("abs"), &[])?, vm.call(d, id!("abs"), &[])?);
            let real_is_larger = ops::is_greater(vm, sizes.0, sizes.1)?;
            let (larger, smaller) = if real_is_larger { (c, d) } else { (d, c) };
            let ratio = vm.call(smaller, operator, &[larger])?;
            let square = times(vm, ratio, ratio)?;
            let stretch = plus(vm, ONE, square)?;
            let (divisor, ar, br) = (times(vm, larger, stretch)?, times(vm, a, ratio)?, times(vm, b, ratio)?);
            match real_is_larger {
                true => (plus(vm, a, br)?, ops::sub(vm, b, ar)?, divisor),
                false => (plus(vm, ar, b)?, ops::sub(vm, br, a)?, divisor),
            }
        }
        None if is_real(vm, other)? => (a, b, other),
        None => return coerce::binary(vm, complex, operator, other),
    };
    let mut quotient = |part: Value| {
        vm.call(part, operator, &[divisor]).map(|it| rational::exact_parts(it).map_or(it, rational::simplest))
    };
    Ok(RComplex::raw(quotient(real)?, quotient(imaginary)?).value())
}

#[method(Complex, "/", "quo")]
pub fn div(vm: &mut Vm, complex: RComplex, other: Value) -> Result<Value> {
    divide_with(vm, complex, id!("quo"), other)
}

#[method(Complex)]
fn fdiv(vm: &mut Vm, complex: RComplex, other: Value) -> Result<Value> {
    divide_with(vm, complex, id!("fdiv"), other)
}

/// A power of a number on an axis or a diagonal, which lies on one too and needs only one real power.
fn power_on_axis(vm: &mut Vm, complex: RComplex, count: Int) -> Result<Option<RComplex>> {
    const DIRECTIONS: [(i64, i64); 8] = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    let (a, b) = parts(complex);
    let opposite = ops::negate(vm, b)?;
    let (length, eighths) = match () {
        () if vm.equal(a, ZERO)? && vm.equal(b, ZERO)? => return Ok(None),
        () if vm.equal(b, ZERO)? => (a, 0),
        () if vm.equal(a, ZERO)? => (b, 2),
        () if vm.equal(a, b)? => (a, 1),
        () if vm.equal(a, opposite)? => (b, 3),
        () => return Ok(None),
    };
    let (length, eighths) =
        if numeric::is_negative(vm, length)? { (ops::negate(vm, length)?, eighths + 4) } else { (length, eighths) };
    let size = if eighths % 2 == 0 {
        vm.call(length, id!("**"), &[count.value()])?
    } else {
        let double = times(vm, Value::fixnum(2), length)?;
        let square = times(vm, double, length)?;
        let even = vm.call(square, id!("**"), &[count.shift(-1)?.value()])?;
        if count.is_odd() { times(vm, even, length)? } else { even }
    };
    let turn = (count * Int::small(eighths)).mod_floor(Int::small(8)).fixnum().unwrap_or_default();
    let zero = match Number::of(size) {
        Number::Float(_) => 0.0.into(),
        Number::Rational(_) => rational::from_parts((Int::ZERO, Int::ONE)).value(),
        _ => ZERO,
    };
    let mut along = |unit| if unit < 0 { ops::negate(vm, size) } else { Ok(if unit == 0 { zero } else { size }) };
    let (x, y) = DIRECTIONS[turn as usize];
    Ok(Some(RComplex::raw(along(x)?, along(y)?)))
}

/// `count` is positive.
fn repeated_product(vm: &mut Vm, complex: RComplex, count: i64) -> Result<RComplex> {
    let (mut square, mut result, mut left) = (complex, complex, count - 1);
    while left > 0 {
        vm.poll()?;
        if left % 2 == 0 {
            (square, left) = (product(vm, square, square)?, left / 2);
        } else {
            (result, left) = (product(vm, result, square)?, left - 1);
        }
    }
    Ok(result)
}

#[method(Complex, "**")]
pub fn power(vm: &mut Vm, complex: RComplex, exponent: Value) -> Result<Value> {
    if is_exact_zero(exponent) {
        return Ok(RComplex::raw(ONE, ZERO).value());
    }
    let exponent = rational::exact_parts(exponent).map_or(exponent, rational::simplest);
    let exponent =
        exponent.cast::<RComplex>().filter(|it| is_exact_zero(it.imaginary())).map_or(exponent, RComplex::real);
    if exponent == ONE {
        return Ok(RComplex::raw(complex.real(), complex.imaginary()).value());
    }

    if let Some(count) = exponent.cast::<Int>() {
        match (power_on_axis(vm, complex, count)?, count.fixnum()) {
            (Some(result), _) => return Ok(result.value()),

            (_, Some(count @ 1..)) => return repeated_product(vm, complex, count).map(RComplex::value),
            (_, Some(_)) => {
                let inverse = div(vm, RComplex::raw(ONE, ZERO), complex.value())?.to(vm)?;
                return power(vm, inverse, integer::negate(count).value());
            }
            _ => vm.warn("in a**b, b may be too big")?,
        }
    }
    let (radius, angle) = (abs(vm, complex)?, arg(vm, complex)?);
    if let Some((c, d)) = exponent.cast().map(parts) {
        let (c, d, logarithm): (f64, f64, _) = (c.to(vm)?, d.to(vm)?, radius.to::<f64>(vm)?.ln());
        return from_polar(vm, (c * logarithm - d * angle).exp().into(), (angle * c + d * logarithm).into());
    }
    if !is_real(vm, exponent)? {
        return coerce::binary(vm, complex, id!("**"), exponent);
    }
    let (radius, angle) = (vm.call(radius, id!("**"), &[exponent])?, ops::mul(vm, angle.into(), exponent)?);
    from_polar(vm, radius, angle)
}

#[method(Complex, "-@")]
pub fn negate(vm: &mut Vm, complex: RComplex) -> Result<RComplex> {
    Ok(RComplex::raw(ops::negate(vm, complex.real())?, ops::negate(vm, complex.imaginary())?))
}

#[method(Complex, "conjugate", "conj")]
pub fn conjugate(vm: &mut Vm, complex: RComplex) -> Result<RComplex> {
    Ok(RComplex::raw(complex.real(), ops::negate(vm, complex.imaginary())?))
}

#[method(Complex, "==")]
fn equal(vm: &mut Vm, complex: RComplex, other: Value) -> Result<bool> {
    let (c, d) = match other.cast().map(parts) {
        Some(parts) => parts,
        None if is_real(vm, other)? => (other, ZERO),
        None => return vm.equal(other, complex.value()),
    };
    let mut same = |a: Value, b: Value| match (a.as_float(), b.as_float()) {
        (Some(a), Some(b)) => Ok(a == b),
        _ => vm.equal(a, b),
    };
    Ok(same(complex.real(), c)? && same(complex.imaginary(), d)?)
}

#[method(Complex, "<=>")]
fn compare(vm: &mut Vm, complex: RComplex, other: Value) -> Result<Value> {
    if !is_numeric(other) {
        return coerce::compare(vm, complex, id!("<=>"), other);
    }
    let (real, imaginary) = other.cast().map_or((other, ZERO), parts);
    if !vm.equal(complex.imaginary(), ZERO)? || !vm.equal(imaginary, ZERO)? {
        return Ok(Value::NIL);
    }
    vm.call(complex.real(), id!("<=>"), &[real])
}

#[method(Complex, "eql?")]
fn is_eql(vm: &mut Vm, complex: RComplex, other: Value) -> Result<bool> {
    let same_classes =
        |(c, d): (Value, Value)| c.class() == complex.real().class() && d.class() == complex.imaginary().class();
    Ok(other.cast().map(parts).is_some_and(same_classes) && vm.equal(complex.value(), other)?)
}

#[method(Complex)]
fn hash(vm: &mut Vm, complex: RComplex) -> Result<Value> {
    let (real, imaginary) =
        (vm.call(complex.real(), id!("hash"), &[])?, vm.call(complex.imaginary(), id!("hash"), &[])?);
    numeric::hash_pair(vm, real, imaginary)
}

#[method(Complex, "coerce")]
fn coerce_with(vm: &mut Vm, complex: RComplex, other: Value) -> Result<(Value, RComplex)> {
    match other.is::<RComplex>() {
        true => Ok((other, complex)),
        false if is_real(vm, other)? => Ok((RComplex::raw(other, ZERO).value(), complex)),
        false => raise!(TypeError, "{} can't be coerced into Complex", other.class()),
    }
}

#[method(Complex)]
fn real(complex: RComplex) -> Value {
    complex.real()
}

#[method(Complex, "imaginary", "imag")]
fn imaginary(complex: RComplex) -> Value {
    complex.imaginary()
}

#[method(Complex, "rectangular", "rect")]
fn rectangular(complex: RComplex) -> (Value, Value) {
    parts(complex)
}

#[method(Complex)]
fn abs2(vm: &mut Vm, complex: RComplex) -> Result<Value> {
    let (a, b) = parts(complex);
    let squares = (times(vm, a, a)?, times(vm, b, b)?);
    plus(vm, squares.0, squares.1)
}

#[method(Complex, "real?")]
fn says_real(_: Value) -> bool {
    false
}

#[method(Complex, "finite?")]
fn is_finite(vm: &mut Vm, complex: RComplex) -> Result<bool> {
    let mut test = |part| vm.call(part, id!("finite?"), &[]).map(Value::is_truthy);
    Ok(test(complex.real())? && test(complex.imaginary())?)
}

#[method(Complex, "infinite?")]
fn infinite(vm: &mut Vm, complex: RComplex) -> Result<Option<i64>> {
    let mut test = |part| vm.call(part, id!("infinite?"), &[]).map(Value::is_truthy);
    Ok((test(complex.real())? || test(complex.imaginary())?).then_some(1))
}

#[method(Complex)]
fn denominator(vm: &mut Vm, complex: RComplex) -> Result<Int> {
    let mut of = |part| vm.call(part, id!("denominator"), &[]);
    integer::lcm(integer::exact_integer(of(complex.real())?)?, of(complex.imaginary())?)
}

#[method(Complex)]
fn numerator(vm: &mut Vm, complex: RComplex) -> Result<RComplex> {
    let common = denominator(vm, complex)?;
    let mut scaled = |part| {
        let (above, below) = (vm.call(part, id!("numerator"), &[])?, vm.call(part, id!("denominator"), &[])?);
        let factor = integer::divide(vm, common, below)?;
        times(vm, above, factor)
    };
    Ok(RComplex::raw(scaled(complex.real())?, scaled(complex.imaginary())?))
}

#[method(Numeric, "imaginary", "imag")]
fn imaginary_of_real(_: Value) -> Value {
    ZERO
}

#[method(Numeric, "rectangular", "rect")]
fn rectangular_of_real(number: Value) -> (Value, Value) {
    (number, ZERO)
}

#[method(Numeric, "abs2")]
fn abs2_of_real(vm: &mut Vm, number: Value) -> Result<Value> {
    ops::mul(vm, number, number)
}

#[method(Numeric)]
fn i(number: Value) -> RComplex {
    RComplex::raw(ZERO, number)
}
