//! Array's representation.
//!
//! Invariant: `ptr` always points to `len` values, so C and compiled code read an array without a branch. It points
//! into the cell itself or anywhere into a collected buffer, which makes `shift` a pointer bump. Elements are written
//! only when `SHARED` is clear, and there is then room for `capacity` of them from `ptr`.

mod builder;
mod values;

pub use builder::ArrayMut;
pub use values::Values;

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use balas_gc::{Kind, SizeClass};

use super::allocate_buffer;
use crate::heap::expect_memory;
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
        expect_memory(move || Self::try_from_slice(values))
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
        let capacity = items.size_hint().0;
        let array = expect_memory(move || Self::with_capacity(capacity));
        items.map(Into::into).for_each(|item| expect_memory(move || array.builder().append(item)));
        array
    }
}
