//! Class variables by name.

use balas_vm::heap::OrderedMap;
use balas_vm::prelude::*;

use super::spelling::is_variable_name;
use crate::language::class_variables;

fn variable_name(vm: &mut Vm, module: RClass, name: Value) -> Result<Id> {
    let symbol: Symbol = name.to(vm)?;
    if !is_variable_name(symbol.name(), "@@") {
        return Err(err!(NameError, "'{symbol}' is not allowed as a class variable name").about(module, name));
    }
    Ok(symbol.id())
}

#[method(Module)]
fn class_variable_get(vm: &mut Vm, module: RClass, name: Value) -> Result<Value> {
    let name = variable_name(vm, module, name)?;
    class_variables::get(module, name)
}

#[method(Module)]
fn class_variable_set(vm: &mut Vm, module: RClass, name: Value, value: Value) -> Result<Value> {
    let name = variable_name(vm, module, name)?;
    class_variables::set(vm, module, name, value).map(|()| value)
}

#[method(Module, "class_variable_defined?")]
fn is_class_variable_defined(vm: &mut Vm, module: RClass, name: Value) -> Result<bool> {
    let name = variable_name(vm, module, name)?;
    Ok(class_variables::holders(module, name).next().is_some())
}

#[method(Module, "class_variables")]
fn class_variable_names(module: RClass, inherit: Option<bool>) -> RArray {
    let attached = module.attached().and_then(Value::cast::<RClass>);
    let holders = std::iter::once(module).chain(attached.unwrap_or(module).ancestors());
    let holders = holders.take(if inherit == Some(false) { 1 } else { usize::MAX });
    let names: OrderedMap<Id, ()> = holders.flat_map(RClass::own_class_variable_names).map(|name| (name, ())).collect();
    names.into_keys().collect()
}

#[method(Module)]
pub fn remove_class_variable(vm: &mut Vm, module: RClass, name: Value) -> Result<Value> {
    let name = variable_name(vm, module, name)?;
    module.check_frozen(vm)?;
    module.remove_class_variable(name).ok_or_else(|| {
        let error = if class_variables::holders(module, name).next().is_some() {
            err!(NameError, "cannot remove {} for {module}", name.symbol())
        } else {
            err!(NameError, "class variable {} not defined for {module}", name.symbol())
        };
        error.about(module, name)
    })
}
