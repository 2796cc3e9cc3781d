//! The GC and ObjectSpace modules.

pub mod finalizers;
pub mod identity;
pub mod object_space;
mod profiler;
pub mod statistics;
mod weak_key_map;
mod weak_map;
pub(crate) mod weak_table;

use std::cell::Cell;

use balas_gc::Collection;
use balas_vm::prelude::*;

/// What the program last assigned to `GC.stress`.
static STRESS: Locked<Cell<Value>> = Locked::new(Cell::new(Value::FALSE));

/// The number of the last collection that the program asked for.
static LAST_REQUESTED: Locked<Cell<u64>> = Locked::new(Cell::new(u64::MAX));

#[primitive]
fn was_collection_requested() -> bool {
    LAST_REQUESTED.get() == balas_gc::collection_count()
}

/// Collects, and runs the finalizers of what died.
pub fn collect(vm: &mut Vm, collection: Collection) {
    clear_dead_stack();
    balas_gc::collect(collection);
    LAST_REQUESTED.set(balas_gc::collection_count());
    balas_vm::object::data::run_deferred_frees();
    finalizers::run_due(vm);
}

/// Whether a program can tell when it dies. Numbers and Symbols have no identity.
fn is_collectable(object: Value) -> bool {
    !object.is_immediate() && !matches!(object.value_type(), Type::Float | Type::Bignum)
}

/// Stale pointers below the stack pointer would show through the collector's own frames, and keep garbage alive.
#[inline(never)]
fn clear_dead_stack() {
    std::hint::black_box(&mut [0usize; 1024]);
}

#[method(GC, "start", singleton)]
#[method(GC, "garbage_collect")]
#[method(ObjectSpace, "garbage_collect", module_function)]
fn start(vm: &mut Vm, _: Value, keywords: Keywords) -> Result<()> {
    let [is_full, ..] = keywords.only(vm, [id!("full_mark"), id!("immediate_mark"), id!("immediate_sweep")])?;
    collect(vm, if is_full.is_none_or(Value::is_truthy) { Collection::Major } else { Collection::Minor });
    Ok(())
}

#[method(GC, singleton)]
fn verify_internal_consistency(_: Value) {
    balas_gc::verify();
}

#[method(GC, singleton)]
fn enable(_: Value) -> bool {
    balas_gc::set_disabled(false)
}

#[method(GC, singleton)]
fn disable(_: Value) -> bool {
    balas_gc::set_disabled(true)
}

#[method(GC, singleton)]
fn stress(_: Value) -> Value {
    STRESS.get()
}

#[method(GC, "stress=", singleton)]
fn set_stress(_: Value, flag: Value) -> Value {
    STRESS.set(if flag.is_fixnum() { flag } else { flag.is_truthy().into() });
    balas_gc::set_stress(flag.is_truthy().into());
    flag
}
