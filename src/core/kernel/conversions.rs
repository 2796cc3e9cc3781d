//! `String()`, `Array()` and `Hash()`.

use balas_vm::prelude::*;

#[method(Kernel, "String", module_function)]
pub fn to_string(vm: &mut Vm, _: Value, value: Value) -> Result<RString> {
    value.try_string(vm)?.map_or_else(|| value.convert(vm, "String", id!("to_s")), Ok)
}

#[method(Kernel, "Array", module_function)]
pub fn to_array(vm: &mut Vm, _: Value, value: Value) -> Result<RArray> {
    match value.try_array(vm)? {
        Some(array) => Ok(array),
        None => Ok(value.try_convert(vm, "Array", id!("to_a"))?.unwrap_or_else(|| RArray::from_slice(&[value]))),
    }
}

#[method(Kernel, "Hash", module_function)]
pub fn to_hash(vm: &mut Vm, _: Value, value: Value) -> Result<RHash> {
    if value.is_nil() || value.cast().is_some_and(RArray::is_empty) {
        return Ok(RHash::new());
    }
    value.try_hash(vm)?.ok_or_else(|| err!(TypeError, "can't convert {} into Hash", value.class()))
}
