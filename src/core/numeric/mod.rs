//! `Numeric`: what every number inherits, written in terms of the few methods that a subclass supplies.

pub mod coerce;
pub mod ops;
pub mod rounding;
mod step;

use balas_vm::object::hash::hash_word;
use balas_vm::prelude::*;

use crate::float::convert::to_float;
use crate::integer::Int;

pub const ZERO: Value = Value::fixnum(0);
pub const ONE: Value = Value::fixnum(1);

/// A value, sorted by which built-in kind of number it is.
#[derive(Clone, Copy)]
pub enum Number {
    Integer(Int),
    Float(f64),
    Rational(RRational),
    Complex(RComplex),
    Other,
}

impl Number {
    #[inline(always)]
    pub fn of(value: Value) -> Self {
        (value.cast().map(Self::Integer))
            .or_else(|| value.as_float().map(Self::Float))
            .or_else(|| value.cast().map(Self::Rational))
            .or_else(|| value.cast().map(Self::Complex))
            .unwrap_or(Self::Other)
    }
}

/// The nearest float to an Integer, a Float or a Rational.
#[inline]
pub fn builtin_to_f64(value: Value) -> Option<f64> {
    match Number::of(value) {
        Number::Integer(integer) => Some(integer.to_f64()),
        Number::Float(float) => Some(float),
        Number::Rational(rational) => Some(crate::rational::implicit_float(rational)),
        _ => None,
    }
}

pub fn is_numeric(value: Value) -> bool {
    value.is_a(classes::Numeric.get())
}

pub fn is_exact(value: Value) -> bool {
    value.is::<Int>() || value.is::<RRational>()
}

pub fn is_exact_zero(value: Value) -> bool {
    match value.cast::<RComplex>() {
        Some(complex) => is_exact_zero(complex.real()) && is_exact_zero(complex.imaginary()),
        None => crate::rational::exact_parts(value).is_some_and(|(numerator, _)| numerator.is_zero()),
    }
}

/// The hash of a number that has two parts.
pub fn hash_pair(vm: &mut Vm, first: Value, second: Value) -> Result<Value> {
    let mixed = hash_word(hash_word(vm.hash_of(first)?) ^ vm.hash_of(second)?);
    Ok(Value::fixnum(mixed as i64 >> 1))
}

/// What Marshal stores for a number that has two parts.
pub fn marshal_pair(number: Value, first: Value, second: Value) -> Value {
    let pair = (first, second).into();
    balas_vm::ivar::copy_all(number, pair);
    pair
}

#[cold]
pub fn zero_division() -> Error {
    err!(ZeroDivisionError, "divided by 0")
}

/// The bytes of a String that is converted under `exception: false`, for which a failure needs no exception.
pub fn text_to_try<'a>(value: Value, keywords: Keywords) -> Result<Option<&'a [u8]>> {
    let is_quiet =
        || keywords.0.is_some_and(|all| all.len() == 1) && keywords.get(id!("exception")) == Some(Value::FALSE);
    value.cast().filter(|_| is_quiet()).map(ascii_compatible_bytes).transpose()
}

/// Runs a conversion such as `Integer()`. Under `exception: false`, its errors become nil.
pub fn with_exception_keyword(
    vm: &mut Vm,
    keywords: Keywords,
    convert: impl FnOnce(&mut Vm) -> Result<Value>,
) -> Result<Value> {
    let is_quiet = match keywords.only(vm, [id!("exception")])? {
        [None | Some(Value::TRUE)] => false,
        [Some(Value::FALSE)] => true,
        [Some(other)] => raise!(ArgumentError, "expected true or false as exception: {}", vm.inspect(other)?),
    };
    let errinfo = vm.errinfo();
    match convert(vm) {
        Err(error) if is_quiet && error.exception().is_some() => {
            vm.set_errinfo(errinfo);
            Ok(Value::NIL)
        }
        result => result,
    }
}

/// Refuses text whose bytes cannot be read as ASCII digits.
pub fn ascii_compatible_bytes<'a>(string: RString) -> Result<&'a [u8]> {
    crate::encoding::require_ascii_compatible(string.encoding())?;
    balas_vm::shortage::before_copying(string.value(), &[])?;
    Ok(string.bytes())
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn skip_space(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| is_space(**byte)).count()..]
}

/// Whether a leading sign is a minus, and the text after it.
pub fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

/// Splits off the leading digits, which single underscores may separate.
pub fn split_digits(text: &[u8], radix: u32) -> (&[u8], &[u8]) {
    let is_digit = |at: usize| text.get(at).is_some_and(|byte| char::from(*byte).is_digit(radix));
    let mut end = 0;
    while is_digit(end) || (end > 0 && text.get(end) == Some(&b'_') && is_digit(end + 1)) {
        end += 1;
    }
    text.split_at(end)
}

#[init]
fn undefine_constructors(_: &mut Vm) -> Result<()> {
    for class in [&classes::Integer, &classes::Float, &classes::Rational, &classes::Complex] {
        class.get().singleton_class()?.undefine(id!("new"));
    }
    for class in [&classes::Rational, &classes::Complex] {
        class.get().singleton_class()?.undefine(id!("allocate"));
    }
    Ok(())
}

#[method(Numeric)]
pub fn coerce(vm: &mut Vm, number: Value, other: Value) -> Result<(Value, Value)> {
    if number.dispatch_class() == other.dispatch_class() {
        return Ok((other, number));
    }
    let number = to_float(vm, number)?;
    Ok((to_float(vm, other)?.into(), number.into()))
}

#[method(Numeric)]
fn singleton_method_added(number: Value, name: Id) -> Result<()> {
    number.singleton_class()?.delete_method(name);
    raise!(TypeError, "can't define singleton method \"{}\" for {}", name.symbol(), number.class())
}

#[method(Numeric, "+@", "dup", "real", "conj", "conjugate")]
fn itself(number: Value) -> Value {
    number
}

#[method(Numeric)]
fn clone(vm: &mut Vm, number: Value, keywords: Keywords) -> Result<Value> {
    match keywords.only(vm, [id!("freeze")])? {
        [None | Some(Value::NIL | Value::TRUE)] => Ok(number),
        [Some(Value::FALSE)] => raise!(ArgumentError, "can't unfreeze {}", number.class()),
        [Some(other)] => raise!(ArgumentError, "unexpected value for freeze: {}", other.class()),
    }
}

#[method(Numeric, "-@")]
fn negate(vm: &mut Vm, number: Value) -> Result<Value> {
    coerce::binary(vm, ZERO, id!("-"), number)
}

#[method(Numeric, "<=>")]
fn compare(vm: &mut Vm, number: Value, other: Value) -> Result<Option<i64>> {
    Ok(vm.equal(number, other)?.then_some(0))
}

#[method(Numeric, "eql?")]
fn is_eql(vm: &mut Vm, number: Value, other: Value) -> Result<bool> {
    Ok(number.value_type() == other.value_type() && vm.equal(number, other)?)
}

#[method(Numeric)]
fn fdiv(vm: &mut Vm, number: Value, other: Value) -> Result<Value> {
    let float = to_float(vm, number)?;
    vm.call(float, id!("/"), &[other])
}

#[method(Numeric)]
pub fn div(vm: &mut Vm, number: Value, other: Value) -> Result<Value> {
    if vm.equal(ZERO, other)? {
        return Err(zero_division());
    }
    let quotient = ops::div(vm, number, other)?;
    vm.call(quotient, id!("floor"), &[])
}

#[method(Numeric, "%", "modulo")]
fn modulo(vm: &mut Vm, number: Value, other: Value) -> Result<Value> {
    let quotient = vm.call(number, id!("div"), &[other])?;
    let multiple = ops::mul(vm, other, quotient)?;
    ops::sub(vm, number, multiple)
}

#[method(Numeric)]
fn divmod(vm: &mut Vm, number: Value, other: Value) -> Result<(Value, Value)> {
    Ok((div(vm, number, other)?, modulo(vm, number, other)?))
}

#[method(Numeric)]
pub fn remainder(vm: &mut Vm, number: Value, other: Value) -> Result<Value> {
    let (number, other) = if is_numeric(other) { (number, other) } else { coerce::pair(vm, number, other)? };
    let modulus = vm.call(number, id!("%"), &[other])?;
    let signs_differ = |vm: &mut Vm| -> Result<bool> {
        Ok((is_negative(vm, number)? && is_positive(vm, other)?)
            || (is_positive(vm, number)? && is_negative(vm, other)?))
    };
    if vm.equal(modulus, ZERO)? || !signs_differ(vm)? {
        return Ok(modulus);
    }
    if other.as_float().is_some_and(f64::is_infinite) { Ok(number) } else { ops::sub(vm, modulus, other) }
}

#[method(Numeric)]
pub fn quo(vm: &mut Vm, number: Value, other: Value) -> Result<Value> {
    if number.is::<f64>() || number.is::<RComplex>() {
        return ops::div(vm, number, other);
    }
    if other.is::<f64>() {
        return vm.call(number, id!("fdiv"), &[other]);
    }
    let rational = number.convert(vm, "Rational", id!("to_r"))?;
    crate::rational::div(vm, rational, other)
}

fn compare_with_zero(vm: &mut Vm, number: Value, operator: Id) -> Result<bool> {
    let answer = vm.try_call(number, operator, &[ZERO])?;
    answer.map(Value::is_truthy).ok_or_else(|| coerce::comparison_failed(vm, number, ZERO))
}

#[method(Numeric, "positive?")]
pub fn is_positive(vm: &mut Vm, number: Value) -> Result<bool> {
    number.cast::<Int>().map_or_else(|| compare_with_zero(vm, number, id!(">")), |n| Ok(n > Int::ZERO))
}

#[method(Numeric, "negative?")]
pub fn is_negative(vm: &mut Vm, number: Value) -> Result<bool> {
    number.cast::<Int>().map_or_else(|| compare_with_zero(vm, number, id!("<")), |n| Ok(n.is_negative()))
}

#[method(Numeric, "abs", "magnitude")]
fn abs(vm: &mut Vm, number: Value) -> Result<Value> {
    if is_negative(vm, number)? { ops::negate(vm, number) } else { Ok(number) }
}

#[method(Numeric, "zero?")]
fn is_zero(vm: &mut Vm, number: Value) -> Result<bool> {
    vm.equal(number, ZERO)
}

#[method(Numeric, "nonzero?")]
fn nonzero(vm: &mut Vm, number: Value) -> Result<Option<Value>> {
    Ok((!vm.call(number, id!("zero?"), &[])?.is_truthy()).then_some(number))
}

#[method(Numeric, "real?", "finite?")]
fn always(_: Value) -> bool {
    true
}

#[method(Numeric, "integer?")]
fn is_integer(_: Value) -> bool {
    false
}

#[method(Numeric, "infinite?")]
fn infinite(_: Value) {}

#[method(Numeric)]
fn to_int(vm: &mut Vm, number: Value) -> Result<Value> {
    vm.call(number, id!("to_i"), &[])
}

#[method(Numeric)]
fn floor(vm: &mut Vm, number: Value, digits: Option<i32>) -> Result<Value> {
    crate::float::round::floor(to_float(vm, number)?, digits)
}

#[method(Numeric)]
fn ceil(vm: &mut Vm, number: Value, digits: Option<i32>) -> Result<Value> {
    crate::float::round::ceil(to_float(vm, number)?, digits)
}

#[method(Numeric)]
fn truncate(vm: &mut Vm, number: Value, digits: Option<i32>) -> Result<Value> {
    crate::float::round::truncate(to_float(vm, number)?, digits)
}

#[method(Numeric)]
fn round(vm: &mut Vm, number: Value, digits: Option<i32>, keywords: Keywords) -> Result<Value> {
    let float = to_float(vm, number)?;
    crate::float::round::round(vm, float, digits, keywords)
}

#[method(Numeric)]
fn numerator(vm: &mut Vm, number: Value) -> Result<Value> {
    let rational = vm.call(number, id!("to_r"), &[])?;
    vm.call(rational, id!("numerator"), &[])
}

#[method(Numeric)]
fn denominator(vm: &mut Vm, number: Value) -> Result<Value> {
    let rational = vm.call(number, id!("to_r"), &[])?;
    vm.call(rational, id!("denominator"), &[])
}
