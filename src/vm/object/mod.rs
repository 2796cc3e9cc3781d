//! The layouts of the built-in types, and the operations that keep their invariants.

pub mod array;
pub mod data;
pub mod hash;
pub mod number;
pub mod proc;
pub mod string;
pub mod structure;

use std::ptr::NonNull;

use balas_gc::Kind;

use crate::value::Header;
use crate::{RClass, Result, Type, Value, error, heap};

/// A new plain object with no instance variables, whatever the class's allocator is.
#[inline]
pub fn new_object(class: RClass) -> Value {
    let shape = class.root_shape();
    let cell = heap::allocate_sized(shape.object_size(), |_| Header::new(Type::Object, shape.as_flags(), class));
    // SAFETY: just allocated.
    unsafe { Value::from_bits(cell.as_ptr() as u64) }
}

/// An uninitialized buffer for at least `count` items, and how many it really holds.
#[inline]
fn allocate_buffer<T>(kind: Kind, count: usize) -> Result<(NonNull<T>, usize)> {
    let buffer = count.checked_mul(size_of::<T>()).and_then(|size| balas_gc::allocate_buffer(kind, size));
    buffer.map(|(start, size)| (start.cast(), size / size_of::<T>())).ok_or_else(error::no_memory)
}
