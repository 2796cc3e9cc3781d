//! Handles: the numbers by which a host keeps values alive.
//!
//! Invariant: no number is given out twice, so a released one can never stand for another value.

use super::failure::Status;
use super::{attempt, check_extent, produce};
use crate::prelude::*;

/// A slot's generation above its index. The generation is odd while the slot is in use, so zero is never a handle.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Handle(u64);

#[derive(Trace)]
struct Table {
    /// A Ruby array, so that a minor collection does not scan the values held long ago.
    values: Option<Values>,
    #[untraced]
    generations: Vec<u32>,
    #[untraced]
    free: Vec<u32>,
}

static TABLE: Root<Table> = Root::new(Table { values: None, generations: Vec::new(), free: Vec::new() });

impl Table {
    #[inline]
    fn slot(&self, handle: Handle) -> Option<usize> {
        let (index, generation) = (handle.0 as u32 as usize, (handle.0 >> 32) as u32);
        (generation & 1 == 1 && self.generations.get(index) == Some(&generation)).then_some(index)
    }

    #[inline]
    fn insert(&mut self, value: Value) -> Option<Handle> {
        let values = self.values.get_or_insert_default();
        let index = match self.free.pop() {
            Some(index) => index,
            None => {
                let index = u32::try_from(self.generations.len()).ok()?;
                self.generations.push(0);
                index
            }
        };
        values.set(index as usize, value);
        let generation = &mut self.generations[index as usize];
        *generation += 1;
        Some(Handle(u64::from(*generation) << 32 | u64::from(index)))
    }

    #[inline]
    fn remove(&mut self, handle: Handle) -> Option<Value> {
        let (index, values) = (self.slot(handle)?, self.values.as_mut()?);
        let value = values[index];
        values.set(index, Value::NIL);
        self.generations[index] = self.generations[index].wrapping_add(1);
        if self.generations[index] != 0 {
            self.free.push(index as u32);
        }
        Some(value)
    }
}

impl Handle {
    pub(super) const NONE: Self = Self(0);

    #[inline]
    pub(super) fn hold(value: Value) -> Result<Self> {
        TABLE.with(|table| table.insert(value)).ok_or_else(balas_vm::error::no_memory)
    }

    /// Its value, which a program may see.
    #[inline]
    pub(super) fn get(self) -> Result<Value> {
        self.find().filter(|value| !value.has_type(Type::Internal)).ok_or_else(|| self.invalid())
    }

    #[inline]
    pub(super) fn find(self) -> Option<Value> {
        TABLE.with(|table| Some(table.values.as_ref()?[table.slot(self)?]))
    }

    pub(super) fn optional(self) -> Result<Option<Value>> {
        (self != Self::NONE).then(|| self.get()).transpose()
    }

    /// Releases it, if it is live.
    #[inline]
    pub(super) fn take(self) -> Option<Value> {
        TABLE.with(|table| table.remove(self))
    }

    #[cold]
    fn invalid(self) -> Error {
        err!(ArgumentError, "{} handle", if self == Self::NONE { "null" } else { "released or unknown" })
    }
}

/// Runs `body` on the values of the host's array of handles.
#[inline]
pub(super) fn with_values<R>(
    items: Items<Handle>,
    count: usize,
    body: impl FnOnce(&[Value]) -> Result<R>,
) -> Result<R> {
    check_extent::<Handle>(items.is_null(), count)?;
    let (handles, mut few) = (items.first(count), [Value::NIL; 8]);
    let Some(values) = few.get_mut(..count) else {
        return body(&handles.iter().map(|handle| handle.get()).collect::<Result<Values>>()?);
    };
    for (value, handle) in values.iter_mut().zip(handles) {
        *value = handle.get()?;
    }
    body(values)
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_hold(value: Handle, result: Out<Handle>) -> Status {
    produce(result, |_| value.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_release(value: Handle) -> Status {
    attempt(|_| value.take().map(drop).ok_or_else(|| value.invalid()))
}
