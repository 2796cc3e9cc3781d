//! Lists of values for Rust code.

use std::ops::Deref;
use std::slice;

use super::RArray;
use crate::heap::expect_memory;
use crate::{Result, Trace, Value, classes};

/// A growable list of values for Rust code: a hidden Array that only its owner can change.
pub struct Values(RArray);

impl Values {
    /// Takes over a new Array that nothing else refers to.
    #[inline]
    pub fn hide(array: RArray) -> Self {
        array.cell().header.class.set(None);
        Self(array)
    }

    pub fn new() -> Self {
        Self::hide(RArray::inline(7))
    }

    pub fn from_slice(values: &[Value]) -> Self {
        Self::hide(RArray::from_slice(values))
    }

    /// The slices one after another.
    pub fn joined(parts: &[&[Value]]) -> Result<Self> {
        let list = Self::hide(RArray::with_capacity(parts.iter().map(|part| part.len()).sum())?);
        parts.iter().try_for_each(|part| list.0.builder().extend(part))?;
        Ok(list)
    }

    #[inline]
    pub fn push(&mut self, value: impl Into<Value>) {
        let (list, value) = (self.0.builder(), value.into());
        expect_memory(move || list.append(value));
    }

    /// Makes room, for a list that may outgrow what it is made from.
    #[inline]
    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        crate::shortage::check()?;
        self.0.builder().reserve(extra)
    }

    pub fn extend_from_slice(&mut self, values: &[Value]) {
        expect_memory(move || self.0.builder().extend(values));
    }

    pub fn set(&mut self, index: usize, value: Value) {
        expect_memory(move || self.0.builder().store(index, value));
    }

    pub fn pop(&mut self) -> Option<Value> {
        self.0.builder().pop()
    }

    pub fn truncate(&mut self, len: usize) {
        self.0.builder().truncate(len);
    }

    /// The elements, for rearranging only: a new value stored through the slice gets no write barrier.
    pub fn permutable(&mut self) -> &mut [Value] {
        // SAFETY: the list's own storage, which is never shared and which only its owner reaches.
        unsafe { slice::from_raw_parts_mut(self.0.as_ptr(), self.0.len()) }
    }

    pub fn into_array(self) -> RArray {
        self.0.cell().header.class.set(Some(classes::Array.get()));
        self.0
    }
}

impl Default for Values {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for Values {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        self.0.elements()
    }
}

impl Trace for Values {
    fn trace(&self) {
        self.0.trace();
    }
}

impl<T: Into<Value>> FromIterator<T> for Values {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::hide(items.into_iter().collect())
    }
}

impl From<Values> for Value {
    fn from(values: Values) -> Self {
        values.into_array().value()
    }
}
