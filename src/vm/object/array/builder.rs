//! Changing an Array.

use std::{ptr, slice};

use balas_gc::Kind;

use super::{MAX_COPIED, MAX_INLINE, MAX_LEN, RArray};
use crate::object::allocate_buffer;
use crate::value::flags;
use crate::{Result, Value, Vm, raise};

/// Permission to write an array. Each operation unshares, grows and runs the write barrier as it needs.
#[derive(Clone, Copy)]
pub struct ArrayMut(pub(super) RArray);

impl ArrayMut {
    #[inline(always)]
    pub fn array(self) -> RArray {
        self.0
    }

    /// Makes room for `extra` more elements, in storage that nothing else reads.
    #[inline(always)]
    pub fn reserve(self, extra: usize) -> Result<()> {
        let cell = self.0.cell();
        let needed = cell.len.get().saturating_add(extra);
        if cell.header.flags.get() & flags::SHARED == 0 && needed <= cell.capacity.get() {
            return Ok(());
        }
        self.move_to_buffer(0, if extra > 0 { needed.max(self.0.len() * 2).max(8) } else { needed })
    }

    #[inline(never)]
    fn move_to_buffer(self, front_room: usize, capacity: usize) -> Result<()> {
        if capacity > MAX_LEN {
            raise!(ArgumentError, "array size too big");
        }
        let (buffer, size) = allocate_buffer::<Value>(Kind::Words, front_room + capacity)?;
        let cell = self.0.cell();
        let start = buffer.as_ptr().wrapping_add(front_room);
        // SAFETY: a new buffer with room for them.
        unsafe { ptr::copy_nonoverlapping(self.0.as_ptr(), start, self.0.len()) };
        cell.ptr.set(start);
        cell.capacity.set(size - front_room);
        self.0.set_flag(flags::SHARED, false);
        self.0.remember();
        Ok(())
    }

    #[inline(always)]
    pub fn push(self, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        crate::shortage::check()?;
        self.append(value)
    }

    #[inline(always)]
    pub(crate) fn append(self, value: Value) -> Result<()> {
        self.reserve(1)?;
        let len = self.0.len();
        // SAFETY: the room is reserved.
        unsafe { self.0.as_ptr().add(len).write(value) };
        self.0.cell().len.set(len + 1);
        self.0.wrote_element(value, len);
        Ok(())
    }

    /// Stores at `index`, padding with nil if it is past the end.
    #[inline]
    pub fn store(self, index: usize, value: Value) -> Result<()> {
        if index >= MAX_LEN {
            raise!(IndexError, "index {index} too big");
        }
        if index >= self.0.len() {
            self.resize(index + 1, Value::NIL)?
        } else {
            self.reserve(0)?
        }
        // SAFETY: in range, and not shared.
        unsafe { self.0.as_ptr().add(index).write(value) };
        self.0.wrote_element(value, self.0.len());
        Ok(())
    }

    pub fn resize(self, len: usize, filler: Value) -> Result<()> {
        let old = self.0.len();
        if len > old {
            self.reserve(len - old)?;
            let start = self.0.as_ptr();
            // SAFETY: the room is reserved.
            (old..len).for_each(|index| unsafe { start.add(index).write(filler) });
            self.0.wrote_element(filler, old);
        }
        self.0.cell().len.set(len);
        Ok(())
    }

    #[inline]
    pub fn truncate(self, len: usize) {
        self.0.cell().len.set(len.min(self.0.len()));
    }

    #[inline]
    pub fn pop(self) -> Option<Value> {
        self.0.last().inspect(|_| self.truncate(self.0.len() - 1))
    }

    #[inline]
    pub fn shift(self) -> Option<Value> {
        self.0.get(0).inspect(|_| self.remove_prefix(1))
    }

    /// Drops the first elements in O(1).
    #[inline]
    pub fn remove_prefix(self, count: usize) {
        let (cell, len) = (self.0.cell(), self.0.len());
        // An emptied array keeps its position, which could otherwise end up just past its buffer.
        let skipped = if count < len { count } else { 0 };
        cell.ptr.set(self.0.as_ptr().wrapping_add(skipped));
        cell.capacity.set(cell.capacity.get().saturating_sub(skipped));
        cell.len.set(len.saturating_sub(count));
    }

    /// Inserts at the front, in amortized time proportional to `values`.
    pub fn unshift(self, values: &[Value]) -> Result<()> {
        let (cell, len) = (self.0.cell(), self.0.len());
        if len <= MAX_INLINE {
            return self.splice(0, 0, values);
        }
        let start = self.0.as_ptr() as usize;
        let front_room = balas_gc::extent(start).map_or(0, |buffer| (start - buffer.start) / 8);
        if self.0.has_flag(flags::SHARED) || front_room < values.len() {
            self.move_to_buffer(values.len() + len / 2, len + len / 2)?;
        }
        cell.ptr.set(self.0.as_ptr().wrapping_sub(values.len()));
        cell.capacity.set(cell.capacity.get() + values.len());
        cell.len.set(len + values.len());
        // SAFETY: the buffer has that much room in front.
        unsafe { ptr::copy(values.as_ptr(), self.0.as_ptr(), values.len()) };
        self.wrote_all(0, values.len());
        Ok(())
    }

    #[inline]
    pub fn extend(self, values: &[Value]) -> Result<()> {
        self.splice(self.0.len(), 0, values)
    }

    /// Appends another array, or this one.
    pub fn concat(self, other: RArray) -> Result<()> {
        self.extend(other.elements())
    }

    /// Replaces `count` elements at `start`, which must be in range. `values` may be part of this array.
    pub fn splice(self, start: usize, count: usize, values: &[Value]) -> Result<()> {
        let overlaps = self.0.elements().as_ptr_range().contains(&values.as_ptr());
        let values = if overlaps { RArray::try_from_slice(values)?.elements() } else { values };
        let tail = self.0.elements()[start + count..].len();
        self.reserve(values.len().saturating_sub(count))?;
        // SAFETY: both ranges lie in the reserved room.
        unsafe {
            let at = self.0.as_ptr().add(start);
            if count != values.len() && tail > 0 {
                ptr::copy(at.add(count), at.add(values.len()), tail);
            }
            ptr::copy_nonoverlapping(values.as_ptr(), at, values.len());
        }
        self.0.cell().len.set(start + values.len() + tail);
        self.wrote_all(start, values.len());
        Ok(())
    }

    /// `Array#replace`.
    pub fn replace(self, source: RArray) -> Result<()> {
        if source.len() <= MAX_COPIED {
            return self.splice(0, self.0.len(), source.elements());
        }
        let (cell, holder) = (self.0.cell(), source.dup());
        cell.ptr.set(holder.as_ptr());
        cell.len.set(holder.len());
        cell.capacity.set(holder.cell().capacity.get());
        self.0.set_flag(flags::SHARED, holder.has_flag(flags::SHARED));
        self.0.remember();
        Ok(())
    }

    #[inline]
    fn wrote_all(self, start: usize, count: usize) {
        if self.0.has_flag(flags::CLEAN) {
            self.0.elements()[start..start + count].iter().for_each(|value| self.0.wrote_element(*value, self.0.len()));
        }
    }

    /// The elements, for rearranging or overwriting. Nothing may allocate while new values are stored through the slice.
    pub fn as_mut_slice(self, _: &mut Vm) -> Result<&mut [Value]> {
        self.reserve(0)?;
        self.0.remember();
        // SAFETY: the array's own storage; the borrow of the VM keeps Ruby code out.
        Ok(unsafe { slice::from_raw_parts_mut(self.0.as_ptr(), self.0.len()) })
    }
}
