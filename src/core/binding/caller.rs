//! The functions of Kernel that look at their caller's scope.

use balas_vm::prelude::*;

use super::{Binding, visible_names};

#[method(Kernel, module_function)]
fn binding(vm: &mut Vm, _: Value) -> Result<Binding> {
    if vm.frames().nth(1).is_some_and(|frame| frame.is_builtin()) {
        raise!(RuntimeError, "Cannot create Binding object for non-Ruby caller");
    }
    Ok(Binding::of_caller(vm))
}

#[method(Kernel, module_function)]
fn local_variables(vm: &mut Vm, _: Value) -> Values {
    let scope = vm.caller_frame().and_then(|frame| frame.env());
    visible_names(scope.into_iter().flat_map(|scope| scope.outward()).map(|scope| scope.code()))
}

#[method(Kernel, "block_given?", module_function)]
fn is_block_given(vm: &mut Vm, _: Value) -> bool {
    vm.caller_frame().is_some_and(|frame| frame.has_block())
}

#[method(Kernel, "iterator?", module_function)]
fn is_iterator(vm: &mut Vm, receiver: Value) -> Result<bool> {
    vm.warn_deprecated("iterator? is deprecated; use block_given? instead")?;
    Ok(is_block_given(vm, receiver))
}

#[method(Kernel, "__method__", module_function)]
fn defined_name(vm: &mut Vm, _: Value) -> Option<Id> {
    Some(vm.caller_frame()?.method()?.original_name)
}

#[method(Kernel, "__callee__", module_function)]
fn called_name(vm: &mut Vm, _: Value) -> Option<Id> {
    Some(vm.caller_frame()?.method()?.name)
}
