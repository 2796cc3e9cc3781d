//! Converting to and from Float.

use balas_vm::convert::{type_name, wrong_result};
use balas_vm::prelude::*;

use super::parse::{parse, parse_strictly};
use crate::integer::Int;
use crate::numeric::{builtin_to_f64, is_numeric, text_to_try, with_exception_keyword};

#[cold]
fn not_a_float(value: Value) -> Error {
    err!(TypeError, "can't convert {} into Float", type_name(value))
}

/// `Float(value)`.
pub fn to_float(vm: &mut Vm, value: Value) -> Result<f64> {
    builtin_to_f64(value).map_or_else(|| to_float_object(vm, value)?.to(vm), Ok)
}

/// `Float(value)`, which is the very object that `to_f` returns.
pub fn to_float_object(vm: &mut Vm, value: Value) -> Result<Value> {
    match builtin_to_f64(value) {
        Some(_) if value.is::<f64>() => return Ok(value),
        Some(float) => return Ok(float.into()),
        None if matches!(value, Value::NIL | Value::TRUE | Value::FALSE) => return Err(not_a_float(value)),
        None => {}
    }
    if let Some(string) = value.try_string(vm)? {
        return parse_strictly(vm, string).map(Value::from);
    }
    let converted = vm.try_call(value, id!("to_f"), &[])?.ok_or_else(|| not_a_float(value))?;
    if converted.is::<f64>() { Ok(converted) } else { Err(wrong_result(value, converted, "Float", id!("to_f"))) }
}

/// C's `rb_to_float`: only a Numeric converts.
#[inline]
pub fn numeric_to_float(vm: &mut Vm, value: Value) -> Result<f64> {
    match value.as_float() {
        Some(float) => Ok(float),
        None if !is_numeric(value) => Err(not_a_float(value)),
        None => {
            let known = value.dispatch_class().has_builtin(id!("to_f")).then(|| builtin_to_f64(value)).flatten();
            known.map_or_else(|| value.convert(vm, "Float", id!("to_f")), Ok)
        }
    }
}

#[method(Kernel, "Float", module_function, counts_required)]
fn kernel_float(vm: &mut Vm, _: Value, value: Value, keywords: Keywords) -> Result<Value> {
    match text_to_try(value, keywords)? {
        Some(text) => parse(vm, text, true).map(Value::from),
        None => with_exception_keyword(vm, keywords, |vm| to_float_object(vm, value)),
    }
}

#[method(Float)]
fn to_f(float: Value) -> Value {
    float
}

#[method(Float, "to_i", "to_int")]
fn to_i(float: f64) -> Result<Int> {
    Int::from_f64(float)
}

#[method(Float, "to_s", "inspect")]
pub fn to_s(float: f64) -> RString {
    RString::ascii(super::to_string(float))
}
