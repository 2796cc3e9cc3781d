//! `Math`, over the C library so that results match the reference to the last bit.

use std::f64::consts::{E, LN_2, LOG10_2, PI};

use balas_vm::prelude::*;

use crate::float::convert::numeric_to_float;
use crate::integer::Int;

/// What the standard library lacks, or computes in its own way.
pub mod c {
    unsafe extern "C" {
        pub safe fn acosh(x: f64) -> f64;
        pub safe fn asinh(x: f64) -> f64;
        pub safe fn atanh(x: f64) -> f64;
        /// Rust's runtime has a `cbrt` of its own, which the linker would prefer.
        #[link_name = "cbrtf64"]
        pub safe fn cbrt(x: f64) -> f64;
        pub safe fn erf(x: f64) -> f64;
        pub safe fn erfc(x: f64) -> f64;
        pub safe fn frexp(x: f64, exponent: &mut i32) -> f64;
        pub safe fn ldexp(x: f64, exponent: i32) -> f64;
        pub safe fn lgamma_r(x: f64, sign: &mut i32) -> f64;
        pub safe fn tgamma(x: f64) -> f64;
    }
}

/// A parameter that takes any Numeric, as a float.
pub struct Real(pub f64);

impl FromValue for Real {
    #[inline(always)]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        numeric_to_float(vm, value).map(Self)
    }
}

#[init]
fn define_constants(_: &mut Vm) -> Result<()> {
    classes::Math.get().insert_constant(id!("PI"), PI);
    classes::Math.get().insert_constant(id!("E"), E);
    Ok(())
}

#[cold]
pub fn domain_error(function: &str) -> Error {
    err!(MathDomainError, "Numerical argument is out of domain - {function}")
}

/// A fraction whose size is at least a half and below one, and the power of two that scales it to the float.
pub fn split_exponent(float: f64) -> (f64, i32) {
    let mut exponent = 0;
    (c::frexp(float, &mut exponent), exponent)
}

macro_rules! functions {
    ($($name:ident = $function:expr $(, within $domain:expr)?;)*) => {$(
        #[method(Math, module_function)]
        fn $name(_: Value, x: Real) -> Result<f64> {
            $(if !$domain.contains(&x.0) && !x.0.is_nan() {
                return Err(domain_error(stringify!($name)));
            })?
            Ok($function(x.0))
        }
    )*};
}

functions! {
    sin = f64::sin;
    cos = f64::cos;
    tan = f64::tan;
    asin = f64::asin, within (-1.0..=1.0);
    acos = f64::acos, within (-1.0..=1.0);
    atan = f64::atan;
    sinh = f64::sinh;
    cosh = f64::cosh;
    tanh = f64::tanh;
    asinh = c::asinh;
    acosh = c::acosh, within (1.0..);
    atanh = c::atanh, within (-1.0..=1.0);
    exp = f64::exp;
    expm1 = f64::exp_m1;
    cbrt = cube_root;
    erf = c::erf;
    erfc = c::erfc;
}

#[method(Math, module_function)]
fn sqrt(vm: &mut Vm, _: Value, x: Value) -> Result<Value> {
    if let Some(complex) = x.cast::<RComplex>() {
        let (Real(real), Real(imaginary)) = (complex.real().to(vm)?, complex.imaginary().to(vm)?);
        let radius = real.hypot(imaginary);
        let (real, rise) = (((radius + real) / 2.0).sqrt(), ((radius - real) / 2.0).sqrt());
        return Ok(RComplex::raw(real.into(), rise.copysign(imaginary).into()).value());
    }
    match x.to(vm)? {
        Real(x) if x < 0.0 => Err(domain_error("sqrt")),
        // Adding zero makes the root of -0.0 positive.
        Real(x) => Ok((x + 0.0).sqrt().into()),
    }
}

/// glibc misses the roots of some exact cubes, and one step of Newton's method mends that.
fn cube_root(x: f64) -> f64 {
    let root = c::cbrt(x);
    if root.is_normal() { (2.0 * root + x / root / root) / 3.0 } else { root }
}

#[method(Math, module_function)]
fn atan2(_: Value, y: Real, x: Real) -> f64 {
    y.0.atan2(x.0)
}

#[method(Math, module_function)]
fn hypot(_: Value, x: Real, y: Real) -> f64 {
    x.0.hypot(y.0)
}

/// The argument of a logarithm as `float * 2**bits`, so that an Integer may be too large for a float.
fn scaled(vm: &mut Vm, value: Value, function: &str) -> Result<(f64, f64)> {
    match value.cast::<Int>().filter(|integer| integer.bits() >= 1023 && !integer.is_negative()) {
        Some(integer) => {
            let excess = integer.bits() as i64 - 53;
            Ok((integer.shift(-excess)?.to_f64(), excess as f64))
        }
        None => match numeric_to_float(vm, value)? {
            ..0.0 => Err(domain_error(function)),
            float => Ok((float, 0.0)),
        },
    }
}

#[method(Math, module_function)]
pub fn log(vm: &mut Vm, _: Value, x: Value, base: Option<Value>) -> Result<f64> {
    let (float, bits) = scaled(vm, x, "log")?;
    let Some(base) = base else { return Ok(float.ln() + bits * LN_2) };
    Ok(match (float, scaled(vm, base, "log")?) {
        (0.0, (0.0, _)) => f64::NAN,
        (0.0, _) => f64::NEG_INFINITY,
        (_, (0.0, _)) => -0.0,
        (_, (base, base_bits)) => [bits, float.log2()].map(|part| part / (base.log2() + base_bits)).iter().sum(),
    })
}

#[method(Math, module_function)]
fn log1p(vm: &mut Vm, this: Value, x: Value) -> Result<f64> {
    match numeric_to_float(vm, x)? {
        ..-1.0 => Err(domain_error("log1p")),
        // Adding one makes no difference to an Integer that is too large for a float.
        f64::INFINITY => log(vm, this, x, None),
        float => Ok(float.ln_1p()),
    }
}

#[method(Math, module_function)]
fn log2(vm: &mut Vm, _: Value, x: Value) -> Result<f64> {
    scaled(vm, x, "log2").map(|(float, bits)| bits + float.log2())
}

#[method(Math, module_function)]
fn log10(vm: &mut Vm, _: Value, x: Value) -> Result<f64> {
    scaled(vm, x, "log10").map(|(float, bits)| float.log10() + bits * LOG10_2)
}

#[method(Math, module_function)]
fn frexp(_: Value, x: Real) -> (f64, i32) {
    split_exponent(x.0)
}

#[method(Math, module_function)]
fn ldexp(_: Value, x: Real, exponent: i32) -> f64 {
    c::ldexp(x.0, exponent)
}

#[method(Math, module_function)]
fn gamma(_: Value, x: Real) -> Result<f64> {
    match x.0 {
        x @ ..0.0 if x == x.floor() => Err(domain_error("gamma")),
        // Factorials up to 22! are exact as floats.
        x @ 1.0..=23.0 if x == x.floor() => Ok((1..x as u32).map(f64::from).product()),
        x => Ok(c::tgamma(x)),
    }
}

#[method(Math, module_function)]
fn lgamma(_: Value, x: Real) -> Result<(f64, i32)> {
    if x.0 == f64::NEG_INFINITY {
        return Err(domain_error("lgamma"));
    }
    let mut sign = 1;
    Ok((c::lgamma_r(x.0, &mut sign), sign))
}
