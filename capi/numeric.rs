//! Numbers: conversions to and from C's, coercion, Rational and Complex.

use std::ffi::{c_longlong, c_short, c_ulonglong, c_ushort};

use balas_core::integer::parse::{parse_leniently, parse_strictly};
use balas_core::numeric::coerce;
use balas_core::{comparable, float, integer, rational};
use balas_vm::class::builtin::{Complex, Float, Rational};
use balas_vm::convert::Integer;

use crate::prelude::*;

/// Any integer from `i64::MIN` to `u64::MAX`: C's unsigned conversions let a negative one wrap around.
fn to_wide(vm: &mut Vm, value: Value, name: &str) -> Result<i128> {
    if let Some(fixnum) = value.as_fixnum() {
        return Ok(fixnum.into());
    }
    match value.as_float() {
        Some(float) if (0.0..u64::MAX as f64).contains(&float) => return Ok(float as i128),
        Some(_) if name.ends_with("long long") => return to_long_long(vm, value, name).map(i128::from),
        Some(_) => return value.to::<i64>(vm).map(i128::from),
        None => {}
    }
    let Integer(integer) = value.to(vm)?;
    match integer.as_integer().and_then(|integer| i128::try_from(integer).ok()) {
        Some(wide) if (i64::MIN.into()..=u64::MAX.into()).contains(&wide) => Ok(wide),
        Some(wide) if wide.unsigned_abs() <= u64::MAX.into() => raise!(RangeError, "bignum out of range of {name}"),
        _ => raise!(RangeError, "bignum too big to convert into '{name}'"),
    }
}

fn within(number: i128, min: impl Into<i128>, max: impl Into<i128>, name: &str) -> Result<i128> {
    if (min.into()..=max.into()).contains(&number) {
        return Ok(number);
    }
    raise!(RangeError, "integer {number} too {} to convert to '{name}'", if number < 0 { "small" } else { "big" })
}

/// The `long long` conversions have messages of their own.
fn to_long_long(vm: &mut Vm, value: Value, name: &str) -> Result<c_longlong> {
    match value.value_type() {
        Type::Nil => raise!(TypeError, "no implicit conversion from nil"),
        Type::String => raise!(TypeError, "no implicit conversion from string"),
        Type::True | Type::False => raise!(TypeError, "no implicit conversion from boolean"),
        Type::Float => value.to(vm).or_else(|_| {
            let shown = call_kernel(vm, id!("format"), &["%-.10g".into(), value])?;
            raise!(RangeError, "float {} out of range of {name}", shown.to::<RString>(vm)?)
        }),
        _ => {
            let Integer(integer) = value.to(vm)?;
            integer.to(vm).map_err(|_| err!(RangeError, "bignum too big to convert into '{name}'"))
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num2long(value: Value) -> c_long {
    from_c(|vm| value.to(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num2int(value: Value) -> c_long {
    from_c(|vm| value.to::<i32>(vm)).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fix2int(value: Value) -> c_long {
    rb_num2int(value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num2short(value: Value) -> c_short {
    from_c(|vm| within(value.to::<i64>(vm)?.into(), i16::MIN, i16::MAX, "short")) as c_short
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fix2short(value: Value) -> c_short {
    rb_num2short(value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num2ulong(value: Value) -> c_ulong {
    from_c(|vm| to_wide(vm, value, "unsigned long")) as c_ulong
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num2uint(value: Value) -> c_ulong {
    from_c(|vm| within(to_wide(vm, value, "unsigned long")?, i32::MIN, u32::MAX, "unsigned int")) as c_ulong
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fix2uint(value: Value) -> c_ulong {
    rb_num2uint(value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num2ushort(value: Value) -> c_ushort {
    from_c(|vm| within(to_wide(vm, value, "unsigned long")?, i16::MIN, u16::MAX, "unsigned short")) as c_ushort
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fix2ushort(value: Value) -> c_ushort {
    rb_num2ushort(value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num2ll(value: Value) -> c_longlong {
    value.as_fixnum().unwrap_or_else(|| from_c(|vm| to_long_long(vm, value, "long long")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num2ull(value: Value) -> c_ulonglong {
    from_c(|vm| to_wide(vm, value, "unsigned long long")) as c_ulonglong
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big2long(value: Value) -> c_long {
    rb_num2long(value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big2ulong(value: Value) -> c_ulong {
    rb_num2ulong(value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big2ll(value: Value) -> c_longlong {
    rb_num2ll(value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_big2ull(value: Value) -> c_ulonglong {
    rb_num2ull(value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_out_of_int(number: c_long) -> ! {
    fail(|_| {
        Ok(err!(RangeError, "integer {number} too {} to convert to 'int'", if number < 0 { "small" } else { "big" }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num2fix(value: Value) -> Value {
    let number = rb_num2long(value);
    from_c(|_| Value::checked_fixnum(number).ok_or_else(|| err!(RangeError, "integer {number} out of range of fixnum")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_int2inum(number: c_long) -> Value {
    number.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_int2big(number: c_long) -> Value {
    number.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ll2inum(number: c_longlong) -> Value {
    number.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_uint2inum(number: c_ulong) -> Value {
    number.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_uint2big(number: c_ulong) -> Value {
    number.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ull2inum(number: c_ulonglong) -> Value {
    number.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_to_int(value: Value) -> Value {
    value_from_c(|vm| value.to::<Integer>(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_to_int(value: Value) -> Value {
    from_c(|vm| try_integer(vm, value, id!("to_int")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_to_integer(value: Value, method: Text) -> Value {
    from_c(|vm| try_integer(vm, value, method.id()))
}

fn try_integer(vm: &mut Vm, value: Value, method: Id) -> Result<Value> {
    let converted = if value.is::<Integer>() { Some(value) } else { vm.try_call(value, method, &[])? };
    Ok(converted.and_then(Value::cast::<Integer>).into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_Integer(value: Value) -> Value {
    value_from_c(|vm| integer::convert::to_integer(vm, value))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_int_positive_pow(base: c_long, exponent: c_ulong) -> Value {
    forward(&classes::Integer, id!("**"), base, &[exponent.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fix2str(integer: Value, base: c_int) -> Value {
    forward(&classes::Integer, id!("to_s"), integer, &[base.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_to_inum(text: Value, base: c_int, is_strict: c_int) -> Value {
    value_from_c(|vm| {
        let text = text.to(vm)?;
        if is_strict != 0 { parse_strictly(vm, text, base) } else { parse_leniently(text, base) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cstr_to_inum(text: Text, base: c_int, is_strict: c_int) -> Value {
    // As in CRuby, no prefix of a C string chooses the base.
    let base = if matches!(base, -1 | 0) { 10 } else { base.saturating_abs() };
    rb_str_to_inum(text.string().value(), base, is_strict)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str2inum(text: Value, base: c_int) -> Value {
    rb_str_to_inum(text, base, (base == 0).into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cstr2inum(text: Text, base: c_int) -> Value {
    rb_cstr_to_inum(text, base, (base == 0).into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_float_new(float: f64) -> Value {
    float.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_float_new_in_heap(float: f64) -> Value {
    float.into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_float_value(float: Value) -> f64 {
    float.as_float().unwrap_or(f64::NAN)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num2dbl(value: Value) -> f64 {
    from_c(|vm| value.to(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_Float(value: Value) -> Value {
    value_from_c(|vm| float::convert::to_float(vm, value))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_to_float(value: Value) -> Value {
    value_from_c(|vm| float::convert::numeric_to_float(vm, value))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_to_float(value: Value) -> Value {
    value_from_c(|vm| {
        if value.is_a(classes::Numeric.get()) { value.try_convert::<f64>(vm, "Float", id!("to_f")) } else { Ok(None) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_to_dbl(text: Value, is_strict: c_int) -> f64 {
    from_c(|vm| {
        let text = text.to(vm)?;
        if is_strict != 0 { float::parse::parse_strictly(vm, text) } else { float::parse::to_f(vm, text) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cstr_to_dbl(text: Text, is_strict: c_int) -> f64 {
    rb_str_to_dbl(text.string().value(), is_strict)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_dbl_cmp(left: f64, right: f64) -> Value {
    left.partial_cmp(&right).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num_zerodiv() -> ! {
    fail(|_| Ok(err!(ZeroDivisionError, "divided by 0")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num_coerce_bin(left: Value, right: Value, name: CId) -> Value {
    from_c(|vm| coerce::binary(vm, left, name.get(), right))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num_coerce_bit(left: Value, right: Value, name: CId) -> Value {
    from_c(|vm| coerce::bitwise(vm, left, name.get(), right))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num_coerce_cmp(left: Value, right: Value, name: CId) -> Value {
    from_c(|vm| coerce::compare(vm, left, name.get(), right))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_num_coerce_relop(left: Value, right: Value, name: CId) -> Value {
    from_c(|vm| coerce::relation(vm, left, name.get(), right))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cmperr(left: Value, right: Value) -> ! {
    fail(|vm| Ok(comparable::failure(vm, left, right)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cmpint(order: Value, left: Value, right: Value) -> c_int {
    from_c(|vm| comparable::ordering(vm, order, left, right)) as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_rational_raw(numerator: Value, denominator: Value) -> Value {
    let (numerator, denominator) = (rb_to_int(numerator), rb_to_int(denominator));
    let is_negative = send(denominator, id!("<"), &[Value::fixnum(0)]).is_truthy();
    let signed = |part| if is_negative { send(part, id!("-@"), &[]) } else { part };
    RRational::raw(signed(numerator), signed(denominator)).value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_rational_new(numerator: Value, denominator: Value) -> Value {
    value_from_c(|vm| rational::new(numerator.to(vm)?, denominator.to(vm)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_Rational(numerator: Value, denominator: Value) -> Value {
    from_c(|vm| call_kernel(vm, id!("Rational"), &[numerator, denominator]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_rational_num(rational: Value) -> Value {
    rational.cast().map_or_else(|| forward(&Rational, id!("numerator"), rational, &[]), RRational::numerator)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_rational_den(rational: Value) -> Value {
    rational.cast().map_or_else(|| forward(&Rational, id!("denominator"), rational, &[]), RRational::denominator)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_flt_rationalize(float: Value) -> Value {
    forward(&Float, id!("rationalize"), float, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_flt_rationalize_with_prec(float: Value, precision: Value) -> Value {
    forward(&Float, id!("rationalize"), float, &[precision])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_raw(real: Value, imaginary: Value) -> Value {
    RComplex::raw(real, imaginary).value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_new(real: Value, imaginary: Value) -> Value {
    let is_nested = real.is::<RComplex>() || imaginary.is::<RComplex>();
    if is_nested { rb_Complex(real, imaginary) } else { rb_complex_raw(real, imaginary) }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_dbl_complex_new(real: f64, imaginary: f64) -> Value {
    rb_complex_raw(real.into(), imaginary.into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_new_polar(magnitude: Value, angle: Value) -> Value {
    forward_to_class(&Complex, id!("polar"), &[magnitude, angle])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_polar(magnitude: Value, angle: Value) -> Value {
    rb_complex_new_polar(magnitude, angle)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_Complex(real: Value, imaginary: Value) -> Value {
    from_c(|vm| call_kernel(vm, id!("Complex"), &[real, imaginary]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_real(complex: RComplex) -> Value {
    complex.real()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_imag(complex: RComplex) -> Value {
    complex.imaginary()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_plus(complex: RComplex, other: Value) -> Value {
    forward(&Complex, id!("+"), complex, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_minus(complex: RComplex, other: Value) -> Value {
    forward(&Complex, id!("-"), complex, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_mul(complex: RComplex, other: Value) -> Value {
    forward(&Complex, id!("*"), complex, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_div(complex: RComplex, other: Value) -> Value {
    forward(&Complex, id!("/"), complex, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_pow(complex: RComplex, other: Value) -> Value {
    forward(&Complex, id!("**"), complex, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_uminus(complex: RComplex) -> Value {
    forward(&Complex, id!("-@"), complex, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_conjugate(complex: RComplex) -> Value {
    forward(&Complex, id!("conjugate"), complex, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_abs(complex: RComplex) -> Value {
    forward(&Complex, id!("abs"), complex, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_complex_arg(complex: RComplex) -> Value {
    forward(&Complex, id!("arg"), complex, &[])
}
