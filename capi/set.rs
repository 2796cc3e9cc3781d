//! Set.

use balas_core::set::{self, RSet};
use balas_vm::class::builtin::Set;

use crate::hash::each_pair;
use crate::prelude::*;

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_new() -> Value {
    set::new(Set.get()).value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_new_capa(_capacity: usize) -> Value {
    rb_set_new()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_lookup(set: Value, element: Value) -> bool {
    from_c(|vm| set::set_includes(vm, to_set(set), element))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_add(set: Value, element: Value) -> bool {
    from_c(|vm| set::add_if_new(vm, to_set(set), element)).is_some()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_delete(set: Value, element: Value) -> bool {
    from_c(|vm| set::set_delete(vm, to_set(set), element)).is_some()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_clear(set: Value) -> Value {
    value_from_c(|vm| set::set_clear(vm, to_set(set)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_size(set: Value) -> usize {
    set::set_length(to_set(set))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_foreach(set: Value, visit: extern "C" fn(Value, Opaque) -> c_int, data: Opaque) {
    each_pair(to_set(set).table, |vm, element, _| visit.run(vm, (element, data)))
}

fn to_set(set: Value) -> RSet {
    from_c(|vm| set.to(vm))
}
