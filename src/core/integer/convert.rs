//! Converting to and from Integer.

use balas_vm::prelude::*;

use super::Int;
use super::parse::{check_radix, parse, parse_strictly};
use crate::numeric::{Number, text_to_try, with_exception_keyword};

/// `to_int`, if the value has one that gives an Integer.
pub fn try_to_int(vm: &mut Vm, value: Value) -> Result<Option<Int>> {
    value.cast().map_or_else(|| Ok(vm.try_call(value, id!("to_int"), &[])?.and_then(Value::cast)), |it| Ok(Some(it)))
}

/// `Integer(value)`.
pub fn to_integer(vm: &mut Vm, value: Value) -> Result<Int> {
    match (Number::of(value), value.cast::<RString>()) {
        (Number::Integer(integer), _) => return Ok(integer),
        (Number::Float(float), _) => return Int::from_f64(float),
        (_, Some(string)) => return parse_strictly(vm, string, 0),
        _ if value.is_nil() => raise!(TypeError, "can't convert nil into Integer"),
        _ => {}
    }
    match try_to_int(vm, value) {
        Ok(Some(integer)) => return Ok(integer),
        Err(error) if error.exception().is_none() => return Err(error),
        _ => {}
    }
    match value.try_string(vm)? {
        Some(string) => parse_strictly(vm, string, 0),
        None => value.convert(vm, "Integer", id!("to_i")),
    }
}

#[method(Kernel, "Integer", module_function, counts_required)]
fn kernel_integer(vm: &mut Vm, _: Value, value: Value, radix: Option<Value>, keywords: Keywords) -> Result<Value> {
    let radix = radix.and_then(Value::non_nil).map_or(Ok(0), |radix| radix.to::<i32>(vm))?;
    if let Some(text) = text_to_try(value, keywords)? {
        return parse(text, radix, true).map(Value::from);
    }
    with_exception_keyword(vm, keywords, |vm| match radix {
        0 => to_integer(vm, value).map(Int::value),
        _ => match value.try_string(vm)? {
            Some(string) => parse_strictly(vm, string, radix).map(Int::value),
            None => raise!(ArgumentError, "base specified for non string value"),
        },
    })
}

#[method(Integer, singleton)]
fn try_convert(vm: &mut Vm, _: Value, value: Value) -> Result<Option<Int>> {
    value.try_convert(vm, "Integer", id!("to_int"))
}

#[method(Integer, "to_i", "to_int", "ord", "numerator")]
fn itself(integer: Value) -> Value {
    integer
}

#[method(Integer)]
fn denominator(_: Value) -> Int {
    Int::ONE
}

#[method(Integer)]
fn to_f(integer: Int) -> f64 {
    integer.to_f64()
}

fn small_in_radix(number: i64, radix: u64) -> RString {
    let (mut text, mut start, mut rest) = ([b'-'; 65], 65, number.unsigned_abs());
    while rest > 0 || start == text.len() {
        let quotient = if radix.is_power_of_two() { rest >> radix.trailing_zeros() } else { rest / radix };
        start -= 1;
        text[start] = b"0123456789abcdefghijklmnopqrstuvwxyz"[(rest - quotient * radix) as usize];
        rest = quotient;
    }
    RString::ascii(&text[start - usize::from(number < 0)..])
}

#[method(Integer, "to_s", "inspect")]
pub fn to_s(integer: Int, radix: Option<i32>) -> Result<RString> {
    let text = match (integer.fixnum(), check_radix(radix.unwrap_or(10))?) {
        (Some(n), 10) => RString::ascii(itoa::Buffer::new().format(n)),
        (Some(n), radix) => small_in_radix(n, radix.into()),
        (None, radix) => RString::ascii(integer.to_string_in(radix)),
    };
    text.set_code_range(CodeRange::SevenBit);
    Ok(text)
}

/// The String of one character.
pub fn character(code: u32, encoding: Encoding) -> Result<RString> {
    let mut buffer = [0; 8];
    let is_too_wide = match encoding.is_utf8_like() {
        true => (0x11_0000..0xffff_fffe).contains(&code),
        false => u64::from(code) >> (8 * encoding.max_len().min(4)) != 0,
    };
    match encoding.encode(code, &mut buffer).map(|len| &buffer[..len]) {
        Some(bytes) if encoding.decode(bytes).is_some_and(|(_, len)| len == bytes.len()) => {
            Ok(RString::new(bytes, encoding))
        }
        _ if is_too_wide => raise!(RangeError, "{code} out of char range"),
        _ => raise!(RangeError, "invalid codepoint 0x{code:X} in {}", encoding.name()),
    }
}

#[method(Integer)]
fn chr(vm: &mut Vm, integer: Int, encoding: Option<Value>) -> Result<RString> {
    let Some(code) = integer.fixnum() else { raise!(RangeError, "bignum out of char range") };
    let out_of_range = || err!(RangeError, "{code} out of char range");
    let code = u32::try_from(code).map_err(|_| out_of_range())?;
    match (encoding, code) {
        (Some(encoding), _) => character(code, crate::encoding::find(vm, encoding)?),
        (None, ..0x80) => Ok(RString::ascii([code as u8])),
        (None, ..0x100) => Ok(RString::binary([code as u8])),
        (None, _) => character(code, crate::encoding::default_internal().ok_or_else(out_of_range)?),
    }
}
