//! `include`, `prepend` and `extend`, and the order that they put modules in.

use balas_vm::error::{arity_error, wrong_type};
use balas_vm::prelude::*;

/// A module that is not a class.
pub fn expect_module(value: Value) -> Result<RClass> {
    let module = value.cast::<RClass>().filter(|module| !module.is_class());
    module.ok_or_else(|| wrong_type(value, "Module"))
}

/// Calls `apply` and then `hook` on each module, last first.
fn mix_all(vm: &mut Vm, target: Value, modules: &[Value], verb: &str, [apply, hook]: [Id; 2]) -> Result<Value> {
    if modules.is_empty() {
        return Err(arity_error(0, 1, usize::MAX));
    }
    for module in modules {
        if expect_module(*module)?.is_a(classes::Refinement.get()) {
            raise!(TypeError, "Cannot {verb} refinement");
        }
    }
    for module in modules.iter().rev() {
        vm.call(*module, apply, &[target])?;
        vm.call(*module, hook, &[target])?;
    }
    Ok(target)
}

#[method(Module)]
pub fn include(vm: &mut Vm, target: Value, modules: &[Value]) -> Result<Value> {
    if target.is_a(classes::Refinement.get()) {
        raise!(TypeError, "Refinement#include has been removed");
    }
    mix_all(vm, target, modules, "include", [id!("append_features"), id!("included")])
}

#[method(Module)]
fn prepend(vm: &mut Vm, target: Value, modules: &[Value]) -> Result<Value> {
    if target.is_a(classes::Refinement.get()) {
        raise!(TypeError, "Refinement#prepend has been removed");
    }
    mix_all(vm, target, modules, "prepend", [id!("prepend_features"), id!("prepended")])
}

#[method(Kernel)]
fn extend(vm: &mut Vm, object: Value, modules: &[Value]) -> Result<Value> {
    mix_all(vm, object, modules, "extend object with", [id!("extend_object"), id!("extended")])
}

fn expect_host(value: Value) -> Result<RClass> {
    value.cast().ok_or_else(|| wrong_type(value, "Class"))
}

#[method(Module, private)]
fn append_features(vm: &mut Vm, module: Value, host: Value) -> Result<Value> {
    expect_host(host)?.mix_in(vm, expect_module(module)?, false).map(|()| module)
}

#[method(Module, private)]
fn prepend_features(vm: &mut Vm, module: Value, host: Value) -> Result<Value> {
    expect_host(host)?.mix_in(vm, expect_module(module)?, true).map(|()| module)
}

#[method(Module, private)]
pub fn extend_object(vm: &mut Vm, module: Value, object: Value) -> Result<Value> {
    let singleton = object.singleton_class()?;
    singleton.mix_in(vm, expect_module(module)?, false).map(|()| object)
}

#[method(Module)]
pub fn ancestors(module: RClass) -> RArray {
    module.ancestors().into_iter().collect()
}

#[method(Module)]
pub fn included_modules(module: RClass) -> RArray {
    module.ancestors().into_iter().filter(|ancestor| !ancestor.is_class() && *ancestor != module).collect()
}

#[method(Module, "include?")]
pub fn includes(module: RClass, other: Value) -> Result<bool> {
    let other = expect_module(other)?;
    Ok(module != other && module.inherits_from(other))
}

#[method(Module, "<=>")]
fn compare(module: RClass, other: Value) -> Option<i64> {
    match other.cast::<RClass>()? {
        other if other == module => Some(0),
        other if module.inherits_from(other) => Some(-1),
        other => other.inherits_from(module).then_some(1),
    }
}

/// `None` for unrelated modules.
fn relate(module: RClass, other: Value, test: fn(i64) -> bool) -> Result<Option<bool>> {
    if !other.is::<RClass>() {
        raise!(TypeError, "compared with non class/module");
    }
    Ok(compare(module, other).map(test))
}

#[method(Module, "<=")]
fn is_at_most(module: RClass, other: Value) -> Result<Option<bool>> {
    relate(module, other, |order| order <= 0)
}

#[method(Module, "<")]
fn is_below(module: RClass, other: Value) -> Result<Option<bool>> {
    relate(module, other, |order| order < 0)
}

#[method(Module, ">=")]
fn is_at_least(module: RClass, other: Value) -> Result<Option<bool>> {
    relate(module, other, |order| order >= 0)
}

#[method(Module, ">")]
fn is_above(module: RClass, other: Value) -> Result<Option<bool>> {
    relate(module, other, |order| order > 0)
}
