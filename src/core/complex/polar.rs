//! Numbers as a distance and an angle.

use std::f64::consts::{FRAC_PI_2, PI};

use balas_vm::prelude::*;

use super::convert::real_part;
use crate::float::convert::numeric_to_float;
use crate::numeric::{self, ZERO, ops};

/// `Complex.polar`. The angles of the axes give exact results.
pub fn from_polar(vm: &mut Vm, radius: Value, angle: Value) -> Result<Value> {
    let (real, imaginary) = match angle.as_float() {
        _ if vm.equal(radius, ZERO)? || vm.equal(angle, ZERO)? => (radius, 0.0.into()),
        Some(PI) => (ops::negate(vm, radius)?, 0.0.into()),
        Some(FRAC_PI_2) => (0.0.into(), radius),
        _ => {
            let angle = numeric_to_float(vm, angle)?;
            (ops::mul(vm, radius, angle.cos().into())?, ops::mul(vm, radius, angle.sin().into())?)
        }
    };
    Ok(RComplex::raw(real, imaginary).value())
}

/// The number at an angle of `half_turns * PI`, which is a Float if that is on the real axis.
pub fn from_half_turns(radius: f64, half_turns: f64) -> Value {
    let sign = if half_turns.floor() % 2.0 == 0.0 { 1.0 } else { -1.0 };
    let (real, imaginary) = match half_turns.fract().abs() {
        0.0 => return (radius * sign).into(),
        0.5 => (0.0, radius * sign),
        _ => (radius * (half_turns * PI).cos(), radius * (half_turns * PI).sin()),
    };
    RComplex::raw(real.into(), imaginary.into()).value()
}

#[method(Complex, "polar", singleton)]
fn new_polar(vm: &mut Vm, _: Value, radius: Value, angle: Option<Value>) -> Result<Value> {
    let radius = real_part(vm, radius)?;
    let angle = real_part(vm, angle.unwrap_or(ZERO))?;
    from_polar(vm, radius, angle)
}

#[method(Complex, "abs", "magnitude")]
pub fn abs(vm: &mut Vm, complex: RComplex) -> Result<Value> {
    let (real, imaginary) = (complex.real(), complex.imaginary());
    for (zero, other) in [(real, imaginary), (imaginary, real)] {
        if !real.is::<f64>() && !imaginary.is::<f64>() && vm.equal(zero, ZERO)? {
            return vm.call(other, id!("abs"), &[]);
        }
    }
    Ok(real.to::<f64>(vm)?.hypot(imaginary.to(vm)?).into())
}

#[method(Complex, "arg", "angle", "phase")]
pub fn arg(vm: &mut Vm, complex: RComplex) -> Result<f64> {
    Ok(numeric_to_float(vm, complex.imaginary())?.atan2(numeric_to_float(vm, complex.real())?))
}

#[method(Complex)]
fn polar(vm: &mut Vm, complex: RComplex) -> Result<(Value, f64)> {
    Ok((abs(vm, complex)?, arg(vm, complex)?))
}

#[method(Numeric, "arg", "angle", "phase")]
fn arg_of_real(vm: &mut Vm, number: Value) -> Result<Value> {
    Ok(if numeric::is_negative(vm, number)? { PI.into() } else { ZERO })
}

#[method(Float, "arg", "angle", "phase")]
fn arg_of_float(number: Value) -> Value {
    match number.as_float() {
        Some(float) if float.is_nan() => number,
        Some(float) if float.is_sign_negative() => PI.into(),
        _ => ZERO,
    }
}

#[method(Numeric, "polar")]
fn polar_of_real(vm: &mut Vm, number: Value) -> Result<(Value, Value)> {
    Ok((vm.call(number, id!("abs"), &[])?, vm.call(number, id!("arg"), &[])?))
}
