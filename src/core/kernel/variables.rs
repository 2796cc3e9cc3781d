//! Instance variables by name.

use balas_vm::ivar;
use balas_vm::prelude::*;

use crate::module::spelling::is_variable_name;

#[inline]
fn variable_name(vm: &mut Vm, object: Value, name: Value) -> Result<Symbol> {
    let symbol: Symbol = name.to(vm)?;
    if !is_variable_name(symbol.name(), "@") {
        return Err(err!(NameError, "'{symbol}' is not allowed as an instance variable name").about(object, name));
    }
    Ok(symbol)
}

fn find(vm: &mut Vm, object: Value, name: Value) -> Result<Option<Value>> {
    Ok(variable_name(vm, object, name)?.existing_id().and_then(|name| ivar::find(object, name)))
}

#[method(Kernel)]
pub fn instance_variables(object: Value) -> RArray {
    ivar::names(object).into_iter().filter(|name| ivar::is_visible(*name)).collect()
}

#[method(Kernel)]
fn instance_variable_get(vm: &mut Vm, object: Value, name: Value) -> Result<Option<Value>> {
    find(vm, object, name)
}

#[method(Kernel, "instance_variable_defined?")]
fn is_instance_variable_defined(vm: &mut Vm, object: Value, name: Value) -> Result<bool> {
    Ok(find(vm, object, name)?.is_some())
}

#[method(Kernel)]
fn instance_variable_set(vm: &mut Vm, object: Value, name: Value, value: Value) -> Result<Value> {
    let name = variable_name(vm, object, name)?;
    object.set_ivar(vm, name.id(), value).map(|()| value)
}

#[method(Kernel)]
pub fn remove_instance_variable(vm: &mut Vm, object: Value, name: Value) -> Result<Value> {
    let name = variable_name(vm, object, name)?;
    object.check_frozen(vm)?;
    name.existing_id()
        .and_then(|name| ivar::remove(object, name))
        .ok_or_else(|| err!(NameError, "instance variable {name} not defined").about(object, name))
}
