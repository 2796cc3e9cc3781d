//! Array's representation.
//!
//! Invariant: `ptr` always points to `len` values, so C and compiled code read an array without a branch. It points
//! into the cell itself or anywhere into a collected buffer, which makes `shift` a pointer bump. Elements are written
//! only when `SHARED` is clear, and there is then room for `capacity` of them from `ptr`.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::{ptr, slice};

use balas_gc::{Kind, SizeClass};

use super::{allocate_buffer, expect_memory};
use crate::value::{Header, flags};
use crate::{Locked, RClass, Result, Trace, Type, Value, Vm, classes, heap, raise};

/// With any of these, a write must first go through [`RArray::modify`].
pub const NOT_WRITABLE: u64 = flags::FROZEN | flags::SHARED;
/// The most elements kept in the cell.
pub const MAX_INLINE: usize = (256 - size_of::<ArrayCell>()) / 8;
pub const MAX_LEN: usize = isize::MAX as usize / 8;
/// Up to this many elements are copied, never shared.
const MAX_COPIED: usize = 128;

#[repr(C)]
pub struct ArrayCell {
    header: Header,
    pub len: Cell<usize>,
    pub capacity: Cell<usize>,
    pub ptr: Cell<*mut Value>,
}

crate::object_handle!(RArray(ArrayCell) if |value| value.has_type(Type::Array));

#[inline]
pub(crate) fn trace(array: Value) {
    if let Some(array) = array.cast::<RArray>() {
        if array.as_ptr() != array.0.as_ptr().wrapping_add(1).cast() {
            balas_gc::mark_buffer(array.as_ptr() as usize);
        }
        array.elements().trace();
    }
}

/// The cell of a new array that has room for `count` elements, at most [`MAX_INLINE`].
#[inline(always)]
pub const fn inline_size_class(count: usize) -> SizeClass {
    SizeClass::holding(size_of::<ArrayCell>() + 8 * if count == 0 { 3 } else { count })
}

impl Default for RArray {
    fn default() -> Self {
        Self::new()
    }
}

impl RArray {
    pub fn new() -> Self {
        Self::inline(0)
    }

    #[inline(always)]
    fn inline(capacity: usize) -> Self {
        let size = inline_size_class(capacity).size();
        Self(heap::allocate_sized(size, |cell: ptr::NonNull<ArrayCell>| ArrayCell {
            header: Header::new(Type::Array, 0, classes::Array.get()),
            len: Cell::new(0),
            capacity: Cell::new((size - size_of::<ArrayCell>()) / 8),
            ptr: Cell::new(cell.as_ptr().wrapping_add(1).cast()),
        }))
    }

    fn over(start: *mut Value, len: usize, capacity: usize, bits: u64) -> Self {
        let (header, len) = (Header::new(Type::Array, bits, classes::Array.get()), Cell::new(len));
        Self(heap::allocate(ArrayCell { header, len, capacity: Cell::new(capacity), ptr: Cell::new(start) }))
    }

    #[inline]
    pub fn with_capacity(capacity: usize) -> Result<Self> {
        if capacity <= MAX_INLINE {
            return Ok(Self::inline(capacity));
        }
        if capacity > MAX_LEN {
            raise!(ArgumentError, "array size too big");
        }
        let (buffer, capacity) = allocate_buffer(Kind::Words, capacity)?;
        Ok(Self::over(buffer.as_ptr(), 0, capacity, 0))
    }

    /// For values that are few, or for which room is assured.
    pub fn from_slice(values: &[Value]) -> Self {
        expect_memory(Self::try_from_slice(values))
    }

    #[inline]
    pub fn try_from_slice(values: &[Value]) -> Result<Self> {
        // Spelled out, because the compiler turns any loop over so few into calls of `memcpy`.
        let few = match *values {
            [] => Some([Value::NIL; 3]),
            [a] => Some([a, Value::NIL, Value::NIL]),
            [a, b] => Some([a, b, Value::NIL]),
            [a, b, c] => Some([a, b, c]),
            _ => None,
        };
        if let Some(few) = few {
            let array = Self::inline(3);
            // SAFETY: a new array with that much room.
            unsafe { array.as_ptr().cast::<[Value; 3]>().write(few) };
            array.cell().len.set(values.len());
            return Ok(array);
        }
        let array = Self::with_capacity(values.len())?;
        // SAFETY: a new array with that much room. It is young, so it needs no barrier.
        unsafe { ptr::copy_nonoverlapping(values.as_ptr(), array.as_ptr(), values.len()) };
        array.cell().len.set(values.len());
        Ok(array)
    }

    /// A new Array of at most `limit` values that exist already. Until it is done, only their source keeps them alive.
    #[inline]
    pub fn gather(limit: usize, values: impl Iterator<Item = Value>) -> Result<Self> {
        let array = Self::with_capacity(limit)?;
        let (start, mut count) = (array.as_ptr(), 0);
        for value in values.take(limit) {
            // SAFETY: a new array with that much room.
            unsafe { start.add(count).write(value) };
            count += 1;
        }
        array.cell().len.set(count);
        array.remember();
        Ok(array)
    }

    /// As [`gather`](Self::gather), for a source that knows its length. The loop has no test of its own.
    #[inline]
    pub fn gather_all(values: impl ExactSizeIterator<Item = Value>) -> Result<Self> {
        let (array, mut count) = (Self::with_capacity(values.len())?, 0);
        // SAFETY: a new array with that much room.
        let room = unsafe { slice::from_raw_parts_mut(array.as_ptr().cast::<MaybeUninit<Value>>(), values.len()) };
        for (slot, value) in room.iter_mut().zip(values) {
            slot.write(value);
            count += 1;
        }
        array.cell().len.set(count);
        array.remember();
        Ok(array)
    }

    pub fn with_class(self, class: RClass) -> Self {
        self.set_class(Some(class));
        self
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.cell().len.get()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn as_ptr(self) -> *mut Value {
        self.cell().ptr.get()
    }

    /// The elements. No Ruby code can run while they are borrowed; to pass them to a call, use `to_values`.
    #[inline(always)]
    pub fn as_slice(self, _: &Vm) -> &[Value] {
        self.elements()
    }

    #[inline(always)]
    pub(crate) fn elements<'a>(self) -> &'a [Value] {
        // SAFETY: the module's invariant; the collector frees no cell or buffer that a stack points into.
        unsafe { slice::from_raw_parts(self.as_ptr(), self.len()) }
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        self.elements().get(index).copied()
    }

    /// `array[index]`: a negative index counts from the end, and a miss is nil.
    #[inline(always)]
    pub fn at(self, index: i64) -> Value {
        let index = if index < 0 { index.wrapping_add(self.len() as i64) } else { index };
        self.get(index as usize).unwrap_or_default()
    }

    #[inline]
    pub fn last(self) -> Option<Value> {
        self.elements().last().copied()
    }

    /// Reads the length again at every step, so Ruby code may run and change the array in between.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |index| self.get(index))
    }

    /// A private snapshot of the elements.
    pub fn to_values(self) -> Result<Values> {
        Self::try_from_slice(self.elements()).map(Values::hide)
    }

    /// A new Array of class Array with the same elements.
    #[inline]
    pub fn dup(self) -> Self {
        self.subsequence(0, self.len())
    }

    /// A new Array of these elements, which must be in range. A long one shares them.
    pub fn subsequence(self, start: usize, len: usize) -> Self {
        let part = &self.elements()[start..start + len];
        if len <= MAX_COPIED || self.has_flag(flags::UNPROTECTED) || !self.is_worth_sharing(len) {
            return Self::from_slice(part);
        }
        self.set_flag(flags::SHARED, true);
        Self::over(part.as_ptr().cast_mut(), len, 0, flags::SHARED)
    }

    /// The next write to a shared array copies all of it. So a small part is shared only once copies of such parts have
    /// cost as much, which keeps any mix of slices and writes within twice the time of the better choice.
    fn is_worth_sharing(self, part_len: usize) -> bool {
        static COPIED: Locked<Cell<usize>> = Locked::new(Cell::new(0));
        // Copying cannot report that memory has run out.
        const ALWAYS_SHARED: usize = 1 << 20;
        if part_len >= ALWAYS_SHARED.min(self.len() / 4) || self.has_flag(NOT_WRITABLE) {
            return true;
        }
        let copied = COPIED.get() + part_len;
        COPIED.set(if copied < self.len() { copied } else { 0 });
        copied >= self.len()
    }

    /// Checks that the array may change.
    #[inline(always)]
    pub fn modify(self, vm: &mut Vm) -> Result<ArrayMut> {
        self.check_frozen(vm)?;
        Ok(ArrayMut(self))
    }

    /// Writes to an array that no program can have frozen.
    #[inline(always)]
    pub fn builder(self) -> ArrayMut {
        ArrayMut(self)
    }
}

impl<T: Into<Value>> FromIterator<T> for RArray {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = items.into_iter();
        let array = expect_memory(Self::with_capacity(items.size_hint().0));
        items.for_each(|item| expect_memory(array.builder().append(item.into())));
        array
    }
}

/// Permission to write an array. Each operation unshares, grows and runs the write barrier as it needs.
#[derive(Clone, Copy)]
pub struct ArrayMut(RArray);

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
    fn append(self, value: Value) -> Result<()> {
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
        expect_memory(self.0.builder().append(value.into()));
    }

    /// Makes room, for a list that may outgrow what it is made from.
    #[inline]
    pub fn reserve(&mut self, extra: usize) -> Result<()> {
        crate::shortage::check()?;
        self.0.builder().reserve(extra)
    }

    pub fn extend_from_slice(&mut self, values: &[Value]) {
        expect_memory(self.0.builder().extend(values));
    }

    pub fn set(&mut self, index: usize, value: Value) {
        expect_memory(self.0.builder().store(index, value));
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
