//! Fiber storage, which new fibers and threads inherit.

use balas_vm::error::wrong_type;
use balas_vm::prelude::*;

use super::{RFiber, current};

/// Gives a new fiber a copy of the current one's storage.
pub fn inherit(fiber: RFiber) {
    fiber.storage.set(current().storage.get().map(RHash::dup));
}

pub(super) fn replace(fiber: RFiber, given: Value) -> Result<()> {
    let hash = given.non_nil().map(|it| it.cast::<RHash>().ok_or_else(|| err!(TypeError, "storage must be a hash")));
    let hash = hash.transpose()?;
    if hash.is_some_and(|hash| hash.is_frozen()) {
        raise!(FrozenError, "storage must not be frozen");
    }
    if let Some((key, _)) = hash.into_iter().flat_map(RHash::iter).find(|(key, _)| !key.is::<Symbol>()) {
        return Err(wrong_type(key, "Symbol"));
    }
    fiber.storage.set(hash.map(RHash::dup));
    Ok(())
}

fn check_access(fiber: RFiber) -> Result<()> {
    if fiber != current() {
        raise!(ArgumentError, "Fiber storage can only be accessed from the Fiber it belongs to");
    }
    Ok(())
}

#[method(Fiber)]
fn storage(fiber: RFiber) -> Result<Option<RHash>> {
    check_access(fiber).map(|()| fiber.storage.get().map(RHash::dup))
}

#[method(Fiber, "storage=")]
fn set_storage(vm: &mut Vm, fiber: RFiber, given: Value) -> Result<Option<RHash>> {
    let text = "Fiber#storage= is experimental and may be removed in the future!";
    vm.warn_in(vm.source_position(), text, sym!("experimental"))?;
    check_access(fiber)?;
    replace(fiber, given)?;
    storage(fiber)
}

#[method(Fiber, "[]", singleton)]
fn get(_: Value, key: Symbol) -> Option<Value> {
    current().storage.get()?.get_immediate(key.into())
}

#[method(Fiber, "[]=", singleton)]
fn set(_: Value, key: Symbol, value: Value) -> Result<Value> {
    store(&current().storage, key, value)
}

/// Sets a key of a table that is made on first use. Nil removes it.
pub fn store(table: &Field<Option<RHash>>, key: Symbol, value: Value) -> Result<Value> {
    let hash = table.get().unwrap_or_else(|| {
        let hash = RHash::new();
        table.set(Some(hash));
        hash
    });
    if value.is_nil() {
        _ = hash.remove_immediate(key.into())
    } else {
        hash.insert_immediate(key.into(), value)?
    }
    Ok(value)
}
