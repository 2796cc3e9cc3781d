//! The questions that `defined?` asks at run time.

use balas_vm::class::constant::{Constant, Reach};
use balas_vm::prelude::*;

use super::{context_here, self_here};
use crate::kernel::calls::ask_respond_to_missing;

/// A constant that waits for its autoload counts, unless that is loading it right now or has failed to.
fn counts(vm: &mut Vm, name: Id, (owner, constant): (RClass, Constant)) -> Result<bool> {
    Ok(!constant.value.is_undef() || vm.call(owner, id!("const_defined?"), &[name.into(), Value::FALSE])?.is_truthy())
}

#[primitive]
fn defined_constant(vm: &mut Vm, name: Id) -> Result<bool> {
    let found = context_here(vm).constant_scope.find_constant(vm, name, false)?;
    found.map_or(Ok(false), |found| counts(vm, name, found))
}

#[primitive]
fn defined_scoped_constant(vm: &mut Vm, scope: Value, name: Id) -> Result<bool> {
    let scope = balas_vm::interpreter::variables::as_namespace(vm, scope)?;
    let found = scope.find_constant(vm, name, Reach::Qualified, false)?.filter(|(_, constant)| !constant.is_private);
    found.map_or(Ok(false), |found| counts(vm, name, found))
}

#[primitive]
fn defined_ivar(object: Value, name: Id) -> bool {
    balas_vm::ivar::find(object, name).is_some()
}

#[primitive]
fn defined_method(vm: &mut Vm, receiver: Value, name: Id, private: bool) -> Result<bool> {
    let class = receiver.dispatch_class();
    let Some(found) = super::refinements::find_for_caller(vm, class, name).or_else(|| class.lookup(name)) else {
        return ask_respond_to_missing(vm, receiver, name.symbol(), private);
    };
    Ok(match found.method().visibility {
        Visibility::Public => true,
        Visibility::Protected => private || self_here(vm).is_a(found.method().kin()),
        Visibility::Private => private,
    })
}

#[primitive]
fn defined_super(vm: &mut Vm) -> Result<bool> {
    let context = context_here(vm);
    let Some(found) = context.found else { return Ok(false) };
    Ok(context.super_method().is_some()
        || ask_respond_to_missing(vm, self_here(vm), found.method.original_name.symbol(), true)?)
}
