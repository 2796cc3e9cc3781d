//! Rust structs in collected cells.

use super::{Trace, allocate, without_collection};
use crate::{Cast, Type, Value, env};
use balas_gc::{self as gc};
use std::any::TypeId;
use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;

/// How to trace and drop the payload of an internal cell.
pub(super) struct CellType {
    id: TypeId,
    pub name: fn() -> &'static str,
    pub trace: unsafe fn(*const ()),
    pub drop: unsafe fn(*mut ()),
}

#[repr(C)]
pub(super) struct InternalCell<T> {
    flags: Cell<u64>,
    pub cell_type: &'static CellType,
    payload: T,
}

/// A Rust value that the collector owns. It converts to a `Value` for storage, but programs must never see it.
#[repr(transparent)]
pub struct Gc<T>(NonNull<InternalCell<T>>);

/// Where a [`Gc`]'s payload starts.
pub const GC_PAYLOAD: usize = 16;

impl<T: Trace + 'static> Gc<T> {
    const TYPE: &'static CellType = &CellType {
        id: TypeId::of::<T>(),
        name: std::any::type_name::<T>,
        // SAFETY: called with the payload of a cell of this type.
        trace: |payload| unsafe { (*payload.cast::<T>()).trace() },
        // SAFETY: likewise, and once.
        drop: |payload| unsafe { payload.cast::<T>().drop_in_place() },
    };

    /// The words before the payload, for compiled code that makes a cell itself.
    pub fn header_words() -> [usize; 2] {
        const { assert!(!std::mem::needs_drop::<T>()) };
        [Type::Internal as usize, std::ptr::from_ref(Self::TYPE) as usize]
    }

    /// No collection starts in here while `payload` may hold values on the Rust heap.
    #[inline]
    pub fn new(payload: T) -> Self {
        Self(allocate_owning(InternalCell { flags: Cell::new(Type::Internal as u64), cell_type: Self::TYPE, payload }))
    }
}

/// As [`allocate`], for a cell that may own Rust memory: it is dropped when it dies.
#[inline(always)]
pub(crate) fn allocate_owning<T>(cell: T) -> NonNull<T> {
    if !std::mem::needs_drop::<T>() {
        return allocate(cell);
    }
    let place = without_collection(|| allocate(cell));
    // SAFETY: just allocated.
    unsafe { gc::request_finalizer(place.as_ptr() as usize) };
    gc::collect_if_due();
    place
}

impl<T> Gc<T> {
    #[inline(always)]
    pub fn value(self) -> Value {
        // SAFETY: the address of a live cell.
        unsafe { Value::from_bits(self.0.as_ptr() as u64) }
    }

    /// The payload, for as long as the caller holds the reference: it points into the cell, and so keeps it alive.
    #[inline(always)]
    pub fn payload<'a>(self) -> &'a T {
        // SAFETY: see above.
        unsafe { &self.0.as_ref().payload }
    }
}

impl<T: Trace + 'static> Cast for Gc<T> {
    #[inline]
    fn cast_from(value: Value) -> Option<Self> {
        let cell = NonNull::new(value.bits() as *mut InternalCell<T>)?;
        let is_boxed = value.has_type(Type::Internal) && !value.has_flag(env::IS_ENV);
        // SAFETY: every internal cell but an environment starts like this.
        (is_boxed && unsafe { cell.cast::<InternalCell<()>>().as_ref() }.cell_type.id == TypeId::of::<T>())
            .then_some(Self(cell))
    }
}

/// Makes a typed pointer to a cell with a `payload()` and a `value()` behave as a handle.
macro_rules! payload_handle {
    ($name:ident) => {
        impl<T> Clone for $name<T> {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> std::hash::Hash for $name<T> {
            fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                self.0.hash(hasher);
            }
        }

        impl<T> Deref for $name<T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                self.payload()
            }
        }

        impl<T> Trace for $name<T> {
            #[inline(always)]
            fn trace(&self) {
                self.value().trace();
            }
        }

        impl<T> From<$name<T>> for Value {
            #[inline(always)]
            fn from(handle: $name<T>) -> Self {
                handle.value()
            }
        }
    };
}

payload_handle!(Gc);
pub(crate) use payload_handle;
