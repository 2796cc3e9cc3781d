//! Ractor-local storage, and sharing objects between Ractors.

use std::cell::Cell;

use balas_vm::class::builtin::Ractor;
use balas_vm::global;

use crate::prelude::*;

type StorageFunction = Option<extern "C" fn(*mut c_void)>;

/// `struct rb_ractor_local_storage_type`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct StorageType {
    mark: StorageFunction,
    free: StorageFunction,
}

#[unsafe(no_mangle)]
pub static rb_ractor_local_storage_type_free: StorageType = StorageType { mark: None, free: Some(free) };

extern "C" fn free(pointer: *mut c_void) {
    // SAFETY: C chose this type for memory from `malloc`.
    unsafe { libc::free(pointer) }
}

/// What `rb_ractor_local_key_t` points to. It is never freed.
pub struct StorageKey {
    /// The hidden instance variable in which each Ractor keeps its entry.
    slot: Id,
    storage_type: Option<StorageType>,
}

struct Stored {
    pointer: Cell<*mut c_void>,
    mark: StorageFunction,
}

data_type!(Stored, "ractor_local", unprotected);

impl Trace for Stored {
    fn trace(&self) {
        self.mark.iter().filter(|_| !self.pointer.get().is_null()).for_each(|mark| mark(self.pointer.get()));
    }
}

fn current() -> Value {
    forward_to_class(&Ractor, id!("current"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_local_storage_ptr_newkey(storage_type: Option<&StorageType>) -> &'static mut StorageKey {
    static COUNT: Locked<Cell<usize>> = Locked::new(Cell::new(0));
    let slot = balas_vm::symbol::intern(&format!("%local{}", COUNT.replace(COUNT.get() + 1)));
    Box::leak(Box::new(StorageKey { slot, storage_type: storage_type.copied() }))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_local_storage_value_newkey() -> &'static mut StorageKey {
    rb_ractor_local_storage_ptr_newkey(None)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_local_storage_value(key: &StorageKey) -> Value {
    current().ivar(key.slot)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_local_storage_value_lookup(key: &StorageKey, value: Out<Value>) -> bool {
    balas_vm::ivar::find(current(), key.slot).map(|found| value.set(found)).is_some()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_local_storage_value_set(key: &StorageKey, value: Value) {
    balas_vm::ivar::store(current(), key.slot, value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_local_storage_ptr(key: &StorageKey) -> *mut c_void {
    rb_ractor_local_storage_value(key)
        .cast::<Data<Stored>>()
        .map_or(std::ptr::null_mut(), |stored| stored.pointer.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_local_storage_ptr_set(key: &StorageKey, pointer: *mut c_void) {
    let stored = Stored { pointer: Cell::new(pointer), mark: key.storage_type.and_then(|storage| storage.mark) };
    let holder = Data::new(classes::BasicObject.get(), stored).value();
    rb_ractor_local_storage_value_set(key, crate::object::rb_obj_hide(holder));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_make_shareable(object: Value) -> Value {
    forward_to_class(&Ractor, id!("make_shareable"), &[object])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_make_shareable_copy(object: Value) -> Value {
    from_c(|vm| send_with_keywords(vm, Ractor.get(), id!("make_shareable"), &[object], &[(id!("copy"), Value::TRUE)]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_shareable_p_continue(object: Value) -> bool {
    forward_to_class(&Ractor, id!("shareable?"), &[object]).is_truthy()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_stdin() -> Value {
    from_c(|vm| global::get(vm, id!("$stdin")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_stdin_set(io: Value) {
    from_c(|vm| global::set(vm, id!("$stdin"), io))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_stdout() -> Value {
    from_c(|vm| global::get(vm, id!("$stdout")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_stdout_set(io: Value) {
    from_c(|vm| global::set(vm, id!("$stdout"), io))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_stderr() -> Value {
    from_c(|vm| global::get(vm, id!("$stderr")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ractor_stderr_set(io: Value) {
    from_c(|vm| global::set(vm, id!("$stderr"), io))
}
