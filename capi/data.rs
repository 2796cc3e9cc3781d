//! Objects that wrap an extension's own struct.

use std::ffi::CStr;
use std::{iter, ptr};

use balas_vm::error::wrong_type;
use balas_vm::object::data::{DataFunction, Descriptor, HAS_WRAPPED, RData};

use crate::memory::{report_allocations, ruby_xcalloc};
use crate::prelude::*;

/// The class of a new data object; 0 makes it hidden.
#[inline]
fn prepare(vm: &mut Vm, class: Value) -> Result<Option<RClass>> {
    report_allocations();
    HAS_WRAPPED.set(true);
    if class == Value::FALSE {
        return Ok(None);
    }
    let class = crate::module::to_class(class)?;
    // `allocate` would make a plain object, which the extension's methods would then take for data.
    if matches!(class.allocator(), Allocator::Object) && class != classes::Object.get() {
        class.set_allocator(Allocator::None);
        vm.warn(&format!("undefining the allocator of T_DATA class {class}"))?;
    }
    Ok(Some(class))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_data_object_wrap(
    class: Value,
    pointer: *mut c_void,
    mark: DataFunction,
    free: DataFunction,
) -> RData {
    let class = from_c(|vm| prepare(vm, class));
    // SAFETY: C vouches that the functions suit the pointer.
    unsafe { RData::untyped(class, pointer, mark, free) }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_data_object_zalloc(class: Value, size: usize, mark: DataFunction, free: DataFunction) -> RData {
    rb_data_object_wrap(class, ruby_xcalloc(1, size), mark, free)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_data_typed_object_wrap(
    class: Value,
    pointer: *mut c_void,
    descriptor: &'static Descriptor,
) -> RData {
    let class = from_c(|vm| prepare(vm, class));
    // SAFETY: C vouches that the descriptor suits the pointer.
    unsafe { RData::wrap(class, pointer, descriptor) }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_data_typed_object_zalloc(class: Value, size: usize, descriptor: &'static Descriptor) -> RData {
    from_c(|vm| {
        if descriptor.flags & (Descriptor::EMBEDDABLE | Descriptor::FREE_IMMEDIATELY) == Descriptor::EMBEDDABLE {
            raise!(TypeError, "Embeddable TypedData must be freed immediately");
        }
        let class = prepare(vm, class)?;
        // SAFETY: C vouches that the descriptor suits a zeroed struct.
        unsafe { RData::zeroed(class, size, descriptor) }
    })
}

fn name_of(descriptor: &Descriptor) -> String {
    // SAFETY: a descriptor's name is a C string.
    unsafe { CStr::from_ptr(descriptor.name) }.to_string_lossy().into_owned()
}

#[inline]
fn inherits(child: Option<&Descriptor>, parent: &Descriptor) -> bool {
    // SAFETY: a descriptor's parent is null or a descriptor.
    iter::successors(child, |child| unsafe { child.parent.as_ref() }).any(|ancestor| ptr::eq(ancestor, parent))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_typeddata_inherited_p(child: Option<&Descriptor>, parent: &Descriptor) -> c_int {
    inherits(child, parent).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_typeddata_is_kind_of(value: Value, descriptor: &Descriptor) -> c_int {
    inherits(value.cast().and_then(RData::descriptor), descriptor).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_typeddata(value: Value, expected: &Descriptor) -> *mut c_void {
    match value.cast::<RData>().map(|data| (data, data.descriptor())) {
        Some((data, actual)) if inherits(actual, expected) => data.pointer(),
        _ => fail(|_| Ok(wrong_data_type(value, &name_of(expected)))),
    }
}

/// The TypeError for a value that is not data of the `expected` type. Typed data goes by the name of its own type.
pub(crate) fn wrong_data_type(value: Value, expected: &str) -> Error {
    match value.cast().and_then(RData::descriptor) {
        Some(actual) => err!(TypeError, "wrong argument type {} (expected {expected})", name_of(actual)),
        None => wrong_type(value, expected),
    }
}
