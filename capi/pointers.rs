//! The pointers that C passes, as types that say what the C API requires of them.
//!
//! Safe Rust cannot make one, so holding one means that C passed it and vouches for it, and for the length or the end
//! that it passed alongside, until the export returns. That is why exports need no `unsafe` to read their arguments.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::{ptr, slice};

use balas_vm::prelude::*;

use crate::x86_64::VaList;

/// `const char *`: NUL-terminated, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub(crate) const NONE: Self = Text(ptr::null());

    /// # Safety
    /// `address` is 0, or that of a C string which outlives every use of the result.
    pub(crate) unsafe fn from_address(address: usize) -> Text {
        Text(address as _)
    }

    pub(crate) fn as_ptr(self) -> *const c_char {
        self.0
    }

    #[inline]
    pub(crate) fn optional<'a>(self) -> Option<&'a [u8]> {
        // SAFETY: C vouches for the terminator.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    /// Whether it is exactly `bytes`, which hold no NUL.
    #[inline]
    pub(crate) fn spells(self, bytes: &[u8]) -> bool {
        // SAFETY: the comparison stops at the first difference, so at the terminator if not before.
        let byte = |at| unsafe { self.0.cast::<u8>().add(at).read() };
        !self.0.is_null()
            && bytes.iter().enumerate().all(|(at, expected)| byte(at) == *expected)
            && byte(bytes.len()) == 0
    }

    /// Empty for a null pointer.
    #[inline]
    pub(crate) fn bytes<'a>(self) -> &'a [u8] {
        self.optional().unwrap_or_default()
    }

    pub(crate) fn lossy<'a>(self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes())
    }

    /// The name that it spells.
    pub(crate) fn id(self) -> Id {
        Symbol::new(self.bytes(), if self.bytes().is_ascii() { Encoding::US_ASCII } else { Encoding::BINARY }).id()
    }

    pub(crate) fn required<'a>(self) -> Result<&'a [u8]> {
        self.optional().ok_or_else(|| err!(ArgumentError, "NULL pointer given"))
    }

    /// A binary String, as `rb_str_new_cstr` makes.
    pub(crate) fn string(self) -> RString {
        RString::binary(self.bytes())
    }

    /// At most `limit` bytes, which then need no terminator.
    pub(crate) fn up_to<'a>(self, limit: usize) -> Option<&'a [u8]> {
        // SAFETY: C vouches for `limit` bytes or a terminator, and `strnlen` stops at whichever comes first.
        (!self.0.is_null()).then(|| unsafe { slice::from_raw_parts(self.0.cast(), libc::strnlen(self.0, limit)) })
    }

    /// The bytes one by one, for a parser that may stop long before the terminator.
    pub(crate) fn scan(self) -> impl Iterator<Item = u8> + Clone {
        // SAFETY: every byte up to the terminator is readable, and none after it is asked for.
        (0..).map(move |at| unsafe { self.0.add(at).read() } as u8).take_while(|&byte| byte != 0)
    }
}

impl From<&'static CStr> for Text {
    fn from(text: &'static CStr) -> Self {
        Text(text.as_ptr())
    }
}

/// `const char *`, or `const void *`, whose extent is another argument. It may be null.
#[repr(transparent)]
pub struct Chars<T>(*const T);

impl<T> Clone for Chars<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Chars<T> {}

impl<T> Chars<T> {
    /// # Safety
    /// As if C had passed it.
    pub(crate) unsafe fn from_raw(start: *const T) -> Self {
        Self(start)
    }

    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Empty for a null pointer or a negative length.
    #[inline]
    pub(crate) fn first<'a>(self, length: impl TryInto<usize>) -> &'a [u8] {
        items(self.0.cast(), length)
    }

    #[inline]
    pub(crate) fn until<'a>(self, end: Self) -> &'a [u8] {
        self.first(self.distance_to(end))
    }

    pub(crate) fn distance_to(self, other: Self) -> isize {
        (other.0 as isize).wrapping_sub(self.0 as isize)
    }

    pub(crate) fn as_ptr(self) -> *const u8 {
        self.0.cast()
    }

    pub(crate) fn cast<U>(self) -> Chars<U> {
        Chars(self.0.cast())
    }

    /// The same bytes from `offset` on, which is within their extent.
    pub(crate) fn skip(self, offset: usize) -> Self {
        Chars(self.0.wrapping_byte_add(offset))
    }

    /// The address `offset` bytes on, to hand back to C.
    pub(crate) fn at(self, offset: usize) -> *mut T {
        self.0.wrapping_byte_add(offset).cast_mut()
    }
}

/// `const T *`: an array whose length is another argument.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Items<T>(*const T);

impl<T> Items<T> {
    /// # Safety
    /// As if C had passed it.
    pub(crate) unsafe fn from_raw(start: *const T) -> Self {
        Self(start)
    }

    pub(crate) const NONE: Self = Items(ptr::null());

    pub(crate) fn as_ptr(&self) -> *const T {
        self.0
    }

    pub(crate) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Empty for a null pointer or a negative count.
    #[inline]
    pub(crate) fn first<'a>(self, count: impl TryInto<usize>) -> &'a [T] {
        items(self.0, count)
    }
}

impl Items<Text> {
    /// The strings before the null pointer that ends the list.
    pub(crate) fn until_null(self) -> impl Iterator<Item = Text> {
        // SAFETY: C vouches for the terminator, and no item after it is asked for.
        (0..).map(move |at| unsafe { self.0.add(at).read() }).take_while(|text| !text.0.is_null())
    }
}

#[inline]
fn items<'a, T>(start: *const T, count: impl TryInto<usize>) -> &'a [T] {
    match count.try_into() {
        // SAFETY: C vouches for `count` items.
        Ok(count) if !start.is_null() => unsafe { slice::from_raw_parts(start, count) },
        _ => &[],
    }
}

/// `T *`: where C wants a result. Null means that it does not want it.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Clone for Out<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Out<T> {}

/// For one export to call another, which uses the place only until it returns.
impl<T> From<&mut T> for Out<T> {
    fn from(place: &mut T) -> Self {
        Out(place)
    }
}

impl<T> Out<T> {
    /// The same memory as items of another type, which C's contract says that it is.
    pub(crate) fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    pub(crate) const NONE: Self = Out(ptr::null_mut());

    /// # Safety
    /// As if C had passed it, unless it is only handed to C.
    pub(crate) unsafe fn from_raw(place: *mut T) -> Self {
        Out(place)
    }

    pub(crate) fn as_ptr(self) -> *mut T {
        self.0
    }

    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    #[inline]
    pub(crate) fn get(self) -> Option<T>
    where
        T: Copy,
    {
        // SAFETY: the pointer is null or valid.
        unsafe { self.0.as_ref() }.copied()
    }

    #[inline]
    pub(crate) fn set(self, value: T) {
        if !self.0.is_null() {
            // SAFETY: C vouches for the place.
            unsafe { self.0.write(value) }
        }
    }

    /// The place of item `index` of an array that C said is that long.
    pub(crate) fn item(self, index: usize) -> Self {
        if self.0.is_null() { self } else { Out(self.0.wrapping_add(index)) }
    }

    /// Stores `items` in an array that C said is that long, and counts them.
    pub(crate) fn fill(self, items: impl IntoIterator<Item = T>) -> usize {
        items.into_iter().enumerate().map(|(index, item)| self.item(index).set(item)).count()
    }
}

impl Out<c_char> {
    /// Copies as much of `text` as fits in a buffer that C said has `size` bytes, and ends it with a NUL.
    pub(crate) fn copy_terminated(self, text: &[u8], size: usize) {
        let Some(room) = size.checked_sub(1).filter(|_| !self.is_null()) else { return };
        let length = text.len().min(room);
        // SAFETY: `length` is less than the size that C vouches for, and the two may overlap.
        unsafe { ptr::copy(text.as_ptr(), self.0.cast(), length) };
        self.item(length).set(0);
    }
}

impl VaList {
    #[inline]
    pub(crate) fn value(&mut self) -> Value {
        // SAFETY: C said that the next argument is a VALUE.
        unsafe { Value::from_bits(self.word() as u64) }
    }

    /// Runs `body` on the next `count` VALUEs.
    #[inline]
    pub(crate) fn with_values<R>(&mut self, count: impl TryInto<usize>, body: impl FnOnce(&[Value]) -> R) -> R {
        let (count, mut few) = (count.try_into().unwrap_or(0), [Value::NIL; 8]);
        match few.get_mut(..count) {
            Some(values) => {
                values.fill_with(|| self.value());
                body(values)
            }
            None => body(&(0..count).map(|_| self.value()).collect::<Values>()),
        }
    }

    pub(crate) fn text(&mut self) -> Text {
        Text(self.word() as _)
    }

    pub(crate) fn out<T>(&mut self) -> Out<T> {
        Out(self.word() as _)
    }
}
