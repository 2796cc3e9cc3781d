//! Handles: the numbers by which a host keeps values alive.
//!
//! Invariant: no number is given out twice, so a released one can never stand for another value.

use std::cell::UnsafeCell;

use balas_vm::heap;

use super::failure::Status;
use super::{attempt, check_extent, produce};
use crate::prelude::*;

/// A slot's generation above its index. The generation is odd while the slot is in use, so zero is never a handle.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(u64);

struct Slot {
    /// Nil while the slot is free.
    value: Value,
    generation: u32,
    is_recent: bool,
}

struct Table {
    slots: Vec<Slot>,
    free: Vec<u32>,
    /// The slots filled since the last collection, which are all that a minor one has to scan.
    recent: Vec<u32>,
}

static TABLE: Locked<UnsafeCell<Table>> =
    Locked::new(UnsafeCell::new(Table { slots: Vec::new(), free: Vec::new(), recent: Vec::new() }));

/// `access` must not allocate an object, which could start a collection and so come back here.
#[inline(always)]
fn with_table<R>(access: impl FnOnce(&mut Table) -> R) -> R {
    // SAFETY: only the lock's holder gets here, and no `access` in this module comes back.
    access(unsafe { &mut *TABLE.get() })
}

/// Makes the table a root. Call it once.
pub(super) fn watch() {
    heap::add_root_marker(|| with_table(Table::mark));
    heap::add_pruner(|| with_table(Table::forget_recent));
}

impl Table {
    fn mark(&mut self) {
        if heap::is_major_collection() {
            self.slots.iter().for_each(|slot| slot.value.trace());
        } else {
            self.recent.iter().for_each(|index| self.slots[*index as usize].value.trace());
        }
    }

    fn forget_recent(&mut self) {
        self.recent.drain(..).for_each(|index| self.slots[index as usize].is_recent = false);
    }

    #[inline(always)]
    fn slot(&mut self, handle: Handle) -> Option<&mut Slot> {
        let (index, generation) = (handle.0 as u32 as usize, (handle.0 >> 32) as u32);
        self.slots.get_mut(index).filter(|slot| slot.generation == generation && generation & 1 == 1)
    }

    #[cold]
    fn grow(&mut self) -> Option<u32> {
        let index = u32::try_from(self.slots.len()).ok()?;
        self.slots.try_reserve(1).ok()?;
        self.slots.push(Slot { value: Value::NIL, generation: 0, is_recent: false });
        Some(index)
    }

    #[inline(always)]
    fn insert(&mut self, value: Value) -> Option<Handle> {
        let index = self.free.pop().or_else(|| self.grow())?;
        let slot = &mut self.slots[index as usize];
        slot.value = value;
        slot.generation += 1;
        if !slot.is_recent {
            slot.is_recent = true;
            self.recent.push(index);
        }
        Some(Handle(u64::from(slot.generation) << 32 | u64::from(index)))
    }

    #[inline(always)]
    fn remove(&mut self, handle: Handle) -> Option<Value> {
        let slot = self.slot(handle)?;
        let value = std::mem::replace(&mut slot.value, Value::NIL);
        slot.generation = slot.generation.wrapping_add(1);
        if slot.generation != 0 {
            self.free.push(handle.0 as u32);
        }
        Some(value)
    }
}

impl Handle {
    pub(super) const NONE: Self = Self(0);

    #[inline(always)]
    pub(super) fn hold(value: Value) -> Result<Self> {
        with_table(
            #[inline(always)]
            |table| table.insert(value),
        )
        .ok_or_else(balas_vm::error::no_memory)
    }

    /// Its value, which a program may see.
    #[inline(always)]
    pub(super) fn get(self) -> Result<Value> {
        self.find().filter(|value| !value.has_type(Type::Internal)).ok_or_else(|| self.invalid())
    }

    #[inline(always)]
    fn find(self) -> Option<Value> {
        with_table(|table| table.slot(self).map(|slot| slot.value))
    }

    pub(super) fn optional(self) -> Result<Option<Value>> {
        (self != Self::NONE).then(|| self.get()).transpose()
    }

    /// Releases it, if it is live.
    #[inline(always)]
    pub(super) fn take(self) -> Option<Value> {
        with_table(
            #[inline(always)]
            |table| table.remove(self),
        )
    }

    #[cold]
    fn invalid(self) -> Error {
        err!(ArgumentError, "{} handle", if self == Self::NONE { "null" } else { "released or unknown" })
    }
}

/// Runs `body` on the values of the host's array of handles.
#[inline(always)]
pub(super) fn with_values<R>(
    items: Items<Handle>,
    count: usize,
    body: impl FnOnce(&[Value]) -> Result<R>,
) -> Result<R> {
    let (mut few, many) = ([Value::NIL; 6], &mut None);
    let values: &[Value] = match few.get_mut(..count) {
        Some(values) if count == 0 || !items.is_null() => {
            for (value, handle) in values.iter_mut().zip(items.first(count)) {
                *value = handle.get()?;
            }
            values
        }
        _ => many.insert(collect_values(items, count)?),
    };
    let result = body(values);
    // The list must outlive the use of its elements.
    std::hint::black_box(many);
    result
}

#[inline(never)]
fn collect_values(items: Items<Handle>, count: usize) -> Result<Values> {
    check_extent::<Handle>(items.is_null(), count)?;
    items.first(count).iter().map(|handle| handle.get()).collect()
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_hold(value: Handle, result: Out<Handle>) -> Status {
    produce(result, |_| value.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_release(value: Handle) -> Status {
    attempt(
        #[inline(always)]
        |_| value.take().map(drop).ok_or_else(|| value.invalid()),
    )
}
