//! What an extension tells the collector, and asks of it.

use std::cell::RefCell;

use balas_vm::class::builtin::{GC, ObjectSpace};
use balas_vm::heap::{add_root_marker, mark_stack};

use crate::prelude::*;
use crate::st::Table;

/// C variables that hold VALUEs. C writes them with no barrier, so every collection reads them.
static ADDRESSES: Locked<RefCell<Vec<usize>>> = Locked::new(RefCell::new(Vec::new()));
static IMMORTALS: Root<Option<RArray>> = Root::new(None);

#[init]
fn mark_registered_addresses(_: &mut Vm) -> Result<()> {
    // SAFETY: C vouches for each variable until it unregisters it.
    add_root_marker(|| ADDRESSES.borrow().iter().for_each(|&at| unsafe { mark_stack(at, at + size_of::<Value>()) }));
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_register_address(variable: Out<Value>) {
    ADDRESSES.borrow_mut().push(variable.as_ptr() as usize);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_global_variable(variable: Out<Value>) {
    rb_gc_register_address(variable)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_unregister_address(variable: Out<Value>) {
    let mut addresses = ADDRESSES.borrow_mut();
    if let Some(at) = addresses.iter().rposition(|&address| address == variable.as_ptr() as usize) {
        addresses.swap_remove(at);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_register_mark_object(object: Value) {
    let immortals = IMMORTALS.get_or_init(|| crate::array::rb_ary_hidden_new(0));
    from_c(|_| immortals.builder().push(object))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_mark(object: Value) {
    object.trace()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_mark_movable(object: Value) {
    object.trace()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_mark_maybe(word: Opaque) {
    word.trace()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_mark_locations(start: Items<Opaque>, end: *const Opaque) {
    start.first((end as isize - start.as_ptr() as isize) / 8).iter().for_each(|word| rb_gc_mark_maybe(*word))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mark_tbl(table: Option<&Table>) {
    table.iter().flat_map(|table| table.pairs()).for_each(|(_, value)| rb_gc_mark_maybe(Opaque(value)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mark_tbl_no_pin(table: Option<&Table>) {
    rb_mark_tbl(table)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mark_set(table: Option<&Table>) {
    table.iter().flat_map(|table| table.pairs()).for_each(|(key, _)| rb_gc_mark_maybe(Opaque(key)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mark_hash(table: Option<&Table>) {
    rb_mark_set(table);
    rb_mark_tbl(table);
}

/// Objects never move.
#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_location(object: Value) -> Value {
    object
}

/// Objects never move.
#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_update_tbl_refs(_table: Option<&Table>) {}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_writebarrier(owner: Value, child: Value) {
    owner.wrote(child)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_writebarrier_unprotect(object: Value) {
    // `RARRAY_PTR` comes here before it hands out a pointer to write through.
    if let Some(array) = object.cast::<RArray>() {
        from_c(|_| array.builder().reserve(0));
    }
    object.unprotect();
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_during_gc() -> c_int {
    balas_gc::running().is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc() {
    rb_gc_start();
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_start() -> Value {
    forward_to_class(&GC, id!("start"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_enable() -> Value {
    forward_to_class(&GC, id!("enable"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_disable() -> Value {
    forward_to_class(&GC, id!("disable"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_count() -> usize {
    balas_gc::collection_count() as usize
}

/// The Ruby methods would take nil for no argument.
fn required(key_or_hash: Value) -> Value {
    from_c(|_| key_or_hash.non_nil().ok_or_else(|| err!(TypeError, "non-hash or symbol given")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_stat(key_or_hash: Value) -> usize {
    let wanted = required(key_or_hash);
    value_from_c(|vm| balas_core::gc::statistics::stat(vm, Value::NIL, Some(wanted))).as_fixnum().unwrap_or(0) as usize
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_latest_gc_info(key_or_hash: Value) -> Value {
    // Profilers ask from a signal handler and during a collection, where no Ruby code can run. They ask once beforehand,
    // which interns these.
    let [state, none, marking, sweeping] = [sym!("state"), sym!("none"), sym!("marking"), sym!("sweeping")];
    let [major_by, oldgen, immediate_sweep] = [sym!("major_by"), sym!("oldgen"), sym!("immediate_sweep")];
    match balas_gc::running() {
        None if key_or_hash == state => none,
        None => forward_to_class(&GC, id!("latest_gc_info"), &[required(key_or_hash)]),
        Some(_) if key_or_hash == state => [marking, sweeping][usize::from(balas_gc::is_sweeping())],
        Some(balas_gc::Collection::Major) if key_or_hash == major_by => oldgen,
        Some(_) if key_or_hash == immediate_sweep => Value::TRUE,
        Some(_) => Value::NIL,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_finalizer(object: Value, finalizer: Value) -> Value {
    forward_to_class(&ObjectSpace, id!("define_finalizer"), &[object, finalizer])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_undefine_finalizer(object: Value) -> Value {
    forward_to_class(&ObjectSpace, id!("undefine_finalizer"), &[object])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_copy_finalizer(copy: Value, original: Value) {
    balas_core::gc::finalizers::copy(original, copy)
}
