//! `catch` and `throw`.

use balas_vm::error::Jump;
use balas_vm::prelude::*;

/// Runs `body`, and stops a `throw` of `tag`. The tags in use are a fiber's own, so they ride on its recursion guards.
pub fn catching(vm: &mut Vm, tag: Value, body: impl Fn(&mut Vm) -> Result<Value>) -> Result<Value> {
    let result = vm.guard_recursion(id!("%catch"), tag, Value::NIL, &body).transpose().unwrap_or_else(|| body(vm));
    match result.map_err(Error::as_jump) {
        Err(Some(Jump::Throw { tag: thrown, value })) if thrown == tag => Ok(value),
        _ => result,
    }
}

#[method(Kernel, module_function)]
fn catch(vm: &mut Vm, _: Value, tag: Option<Value>, block: Block) -> Result<Value> {
    let tag = tag.unwrap_or_else(|| balas_vm::object::new_object(classes::Object.get()));
    catching(vm, tag, |vm| crate::proc::needed(block)?.call(vm, &[tag]))
}

#[method(Kernel, module_function)]
pub fn throw(vm: &mut Vm, _: Value, tag: Value, value: Option<Value>) -> Result<Value> {
    let value = value.unwrap_or_default();
    if vm.guard_recursion(id!("%catch"), tag, Value::NIL, |_| Ok(()))?.is_none() {
        return Err(Error::jump(Jump::Throw { tag, value }));
    }
    Err(err!(UncaughtThrowError, "uncaught throw %p").with(id!("%tag"), tag).with(id!("%value"), value))
}
