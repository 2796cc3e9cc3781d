//! A thread's variables, and the locals of its current fiber.

use balas_vm::prelude::*;

use super::RThread;
use crate::fiber::storage::store;

fn check_writable(thread: RThread) -> Result<()> {
    if thread.value().is_frozen() {
        return Err(err!(FrozenError, "can't modify frozen thread locals").with(id!("%receiver"), thread));
    }
    Ok(())
}

fn keys_of(table: Option<RHash>) -> RArray {
    table.into_iter().flat_map(RHash::iter).map(|(key, _)| key).collect()
}

#[method(Thread, "[]")]
pub fn local(thread: RThread, key: Symbol) -> Option<Value> {
    thread.fiber.get().locals.get()?.get_immediate(key.into())
}

#[method(Thread, "[]=")]
pub fn set_local(_: &mut Vm, thread: RThread, key: Symbol, value: Value) -> Result<Value> {
    check_writable(thread)?;
    store(&thread.fiber.get().locals, key, value)
}

#[method(Thread, "key?")]
fn has_local(thread: RThread, key: Symbol) -> bool {
    local(thread, key).is_some()
}

#[method(Thread)]
fn keys(thread: RThread) -> RArray {
    keys_of(thread.fiber.get().locals.get())
}

#[method(Thread)]
fn fetch(vm: &mut Vm, thread: RThread, key: Value, default: Option<Value>, block: Block) -> Result<Value> {
    if block.is_given() && default.is_some() {
        vm.warn("block supersedes default value argument")?;
    }
    match (local(thread, key.to(vm)?), default) {
        (Some(value), _) => Ok(value),
        _ if block.is_given() => block.call(vm, &[key]),
        (_, Some(default)) => Ok(default),
        _ => Err(err!(KeyError, "key not found: {}", vm.inspect(key)?)
            .with(id!("%receiver"), thread)
            .with(id!("%key"), key)),
    }
}

#[method(Thread)]
fn thread_variable_get(thread: RThread, key: Symbol) -> Option<Value> {
    thread.variables.get()?.get_immediate(key.into())
}

#[method(Thread)]
fn thread_variable_set(thread: RThread, key: Symbol, value: Value) -> Result<Value> {
    check_writable(thread)?;
    store(&thread.variables, key, value)
}

#[method(Thread, "thread_variable?")]
fn has_thread_variable(thread: RThread, key: Symbol) -> bool {
    thread_variable_get(thread, key).is_some()
}

#[method(Thread)]
fn thread_variables(thread: RThread) -> RArray {
    keys_of(thread.variables.get())
}
