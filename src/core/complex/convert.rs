//! Converting to and from Complex.

use balas_vm::prelude::*;

use super::is_real;
use crate::numeric::{self, ONE, ZERO, is_exact_zero, is_numeric, ops, with_exception_keyword};

/// A value that may be one part of a Complex.
pub fn real_part(vm: &mut Vm, value: Value) -> Result<Value> {
    match value.cast::<RComplex>() {
        Some(complex) if vm.equal(complex.imaginary(), ZERO)? => Ok(complex.real()),
        None if is_real(vm, value)? => Ok(value),
        _ => raise!(TypeError, "not a real"),
    }
}

#[method(Complex, "rectangular", "rect", singleton)]
fn rectangular(vm: &mut Vm, _: Value, real: Value, imaginary: Option<Value>) -> Result<RComplex> {
    Ok(RComplex::raw(real_part(vm, real)?, real_part(vm, imaginary.unwrap_or(ZERO))?))
}

fn simplified(vm: &mut Vm, value: Value) -> Result<Value> {
    let value = value.cast().map_or(Ok(value), |text| super::parse::parse_strictly(vm, text))?;
    Ok(value.cast::<RComplex>().filter(|it| is_exact_zero(it.imaginary())).map_or(value, RComplex::real))
}

/// `Complex(real, imaginary)`.
pub fn to_complex(vm: &mut Vm, real: Value, imaginary: Option<Value>) -> Result<Value> {
    if real.is_nil() || imaginary == Some(Value::NIL) {
        raise!(TypeError, "can't convert nil into Complex");
    }
    if real.is::<RComplex>() && imaginary.is_none() {
        return Ok(real);
    }
    let (real, imaginary) = (simplified(vm, real)?, imaginary.map(|value| simplified(vm, value)).transpose()?);
    match imaginary {
        _ if real.is::<RComplex>() && imaginary.is_none_or(is_exact_zero) => Ok(real),
        None if !is_numeric(real) => real.convert(vm, "Complex", id!("to_c")).map(RComplex::value),
        None if !is_real(vm, real)? => Ok(real),
        Some(imaginary)
            if is_numeric(real) && is_numeric(imaginary) && !(is_real(vm, real)? && is_real(vm, imaginary)?) =>
        {
            let turned = ops::mul(vm, imaginary, RComplex::raw(ZERO, ONE).value())?;
            ops::add(vm, real, turned)
        }
        _ => rectangular(vm, Value::NIL, real, imaginary).map(RComplex::value),
    }
}

#[method(Kernel, "Complex", module_function)]
fn kernel_complex(vm: &mut Vm, _: Value, real: Value, imaginary: Option<Value>, keywords: Keywords) -> Result<Value> {
    // Even `exception: false` does not excuse this one mistake.
    if !real.is_nil() && !real.is::<RString>() && !is_numeric(real) && imaginary.is_some_and(is_numeric) {
        raise!(TypeError, "not a real");
    }
    for text in [Some(real), imaginary].into_iter().flatten().filter_map(Value::cast) {
        numeric::ascii_compatible_bytes(text)?;
    }
    with_exception_keyword(vm, keywords, |vm| to_complex(vm, real, imaginary))
}

/// Calls a conversion of the real part, if that is the whole number.
fn narrow(vm: &mut Vm, complex: RComplex, target: &str, method: Id, arguments: &[Value]) -> Result<Value> {
    if complex.imaginary().is::<f64>() || !vm.equal(complex.imaginary(), ZERO)? {
        raise!(RangeError, "can't convert {} into {target}", vm.to_s(complex)?);
    }
    vm.call(complex.real(), method, arguments)
}

#[method(Complex)]
fn to_i(vm: &mut Vm, complex: RComplex) -> Result<Value> {
    narrow(vm, complex, "Integer", id!("to_i"), &[])
}

#[method(Complex)]
fn to_f(vm: &mut Vm, complex: RComplex) -> Result<Value> {
    narrow(vm, complex, "Float", id!("to_f"), &[])
}

#[method(Complex)]
fn to_r(vm: &mut Vm, complex: RComplex) -> Result<Value> {
    let complex =
        if complex.imaginary().as_float() == Some(0.0) { RComplex::raw(complex.real(), ZERO) } else { complex };
    narrow(vm, complex, "Rational", id!("to_r"), &[])
}

#[method(Complex)]
fn rationalize(vm: &mut Vm, complex: RComplex, tolerance: Option<Value>) -> Result<Value> {
    narrow(vm, complex, "Rational", id!("rationalize"), tolerance.as_slice())
}

#[method(Complex)]
fn to_c(complex: Value) -> Value {
    complex
}

#[method(Numeric, "to_c")]
fn real_to_c(number: Value) -> RComplex {
    RComplex::raw(number, ZERO)
}

#[method(NilClass, "to_c")]
fn nil_to_c(_: Value) -> RComplex {
    RComplex::raw(ZERO, ZERO)
}

fn show(vm: &mut Vm, complex: RComplex, show_part: fn(&mut Vm, Value) -> Result<RString>) -> Result<String> {
    let imaginary = complex.imaginary();
    let is_negative = match imaginary.as_float() {
        Some(float) => float.is_sign_negative() && !float.is_nan(),
        None => numeric::is_negative(vm, imaginary)?,
    };
    let real = show_part(vm, complex.real())?;
    let size = vm.call(imaginary, id!("abs"), &[])?;
    let size = show_part(vm, size)?;
    let star = if size.bytes().last().is_some_and(u8::is_ascii_digit) { "" } else { "*" };
    Ok(format!("{real}{}{size}{star}i", if is_negative { '-' } else { '+' }))
}

fn shown_string(text: String) -> RString {
    if text.is_ascii() { RString::ascii(text) } else { RString::utf8(text) }
}

#[method(Complex)]
fn to_s(vm: &mut Vm, complex: RComplex) -> Result<RString> {
    show(vm, complex, Vm::to_s).map(shown_string)
}

#[method(Complex)]
fn inspect(vm: &mut Vm, complex: RComplex) -> Result<RString> {
    Ok(shown_string(format!("({})", show(vm, complex, Vm::inspect)?)))
}

#[method(Complex, private)]
fn marshal_dump(complex: RComplex) -> Value {
    numeric::marshal_pair(complex.value(), complex.real(), complex.imaginary())
}
