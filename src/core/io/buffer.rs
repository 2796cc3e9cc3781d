//! An IO's queue of bytes, laid out as C's `rb_io_buffer_t` because extensions consume it in place.
//!
//! Invariant: `off + len <= capa`, and `ptr` is null or `capa` bytes from `malloc`.

use std::cell::Cell;
use std::mem::MaybeUninit;

use balas_vm::prelude::*;

/// The size of a new buffer.
pub const CAPACITY: usize = 8192;

#[derive(Clone, Copy, Default)]
#[repr(C, packed)]
struct Raw {
    ptr: *mut u8,
    off: i32,
    len: i32,
    capa: i32,
}

#[derive(Default)]
#[repr(transparent)]
pub struct Buffer(Cell<Raw>);

impl Buffer {
    #[inline]
    pub fn len(&self) -> usize {
        self.0.get().len as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.0.get().capa as usize
    }

    /// Lends the waiting bytes. `read` must not change the buffer, so it must not run Ruby code.
    #[inline]
    pub fn with<R>(&self, read: impl FnOnce(&[u8]) -> R) -> R {
        let raw = self.0.get();
        if raw.len == 0 {
            return read(&[]);
        }
        // SAFETY: the module's invariant; those bytes have been written.
        read(unsafe { std::slice::from_raw_parts(raw.ptr.add(raw.off as usize), raw.len as usize) })
    }

    #[inline]
    pub fn consume(&self, count: usize) {
        let (raw, count) = (self.0.get(), count.min(self.len()) as i32);
        self.0.set(Raw { off: if count == raw.len { 0 } else { raw.off + count }, len: raw.len - count, ..raw });
    }

    pub fn clear(&self) {
        self.consume(usize::MAX);
    }

    /// Moves the bytes so that `before` more fit in front of them and `after` more behind.
    #[inline(never)]
    fn make_room(&self, before: usize, after: usize) -> Result<()> {
        let mut raw = self.0.get();
        let needed = before + self.len() + after;
        if needed > self.capacity() {
            let capacity = i32::try_from(needed.next_power_of_two().max(CAPACITY));
            raw.capa = capacity.map_err(|_| err!(IOError, "buffer too big"))?;
            // SAFETY: the module's invariant.
            raw.ptr = unsafe { libc::realloc(raw.ptr.cast(), raw.capa as usize) }.cast();
            if raw.ptr.is_null() {
                return Err(balas_vm::error::no_memory());
            }
            balas_gc::note_external(raw.capa as usize);
        }
        let off = if before == 0 { 0 } else { raw.capa - raw.len };
        // SAFETY: both ranges are within the capacity.
        unsafe { raw.ptr.add(raw.off as usize).copy_to(raw.ptr.add(off as usize), raw.len as usize) };
        self.0.set(Raw { off, ..raw });
        Ok(())
    }

    /// Makes room for at least `count` more bytes at the end.
    #[inline]
    pub fn reserve(&self, count: usize) -> Result<()> {
        let raw = self.0.get();
        if count > (raw.capa - raw.off - raw.len) as usize { self.make_room(0, count) } else { Ok(()) }
    }

    #[inline]
    pub fn append(&self, bytes: &[u8]) -> Result<()> {
        if !bytes.is_empty() {
            self.reserve(bytes.len())?;
            let raw = self.0.get();
            // SAFETY: the room is reserved.
            unsafe { raw.ptr.add((raw.off + raw.len) as usize).copy_from(bytes.as_ptr(), bytes.len()) };
            self.0.set(Raw { len: raw.len + bytes.len() as i32, ..raw });
        }
        Ok(())
    }

    pub fn prepend(&self, bytes: &[u8]) -> Result<()> {
        if !bytes.is_empty() {
            if bytes.len() > self.0.get().off as usize {
                self.make_room(bytes.len(), 0)?;
            }
            let (raw, count) = (self.0.get(), bytes.len() as i32);
            // SAFETY: the room is there.
            unsafe { raw.ptr.add((raw.off - count) as usize).copy_from(bytes.as_ptr(), bytes.len()) };
            self.0.set(Raw { off: raw.off - count, len: raw.len + count, ..raw });
        }
        Ok(())
    }

    /// Reads from `fd` into the room at the end, which the caller has reserved.
    pub fn read_from(&self, fd: i32) -> std::io::Result<usize> {
        let raw = self.0.get();
        let end = (raw.off + raw.len) as usize;
        assert!(end < self.capacity());
        // SAFETY: the rest of the allocation.
        let room = unsafe {
            std::slice::from_raw_parts_mut(raw.ptr.add(end).cast::<MaybeUninit<u8>>(), self.capacity() - end)
        };
        let count = super::sys::read(fd, room, None)?;
        self.0.set(Raw { len: raw.len + count as i32, ..raw });
        Ok(count)
    }

    pub fn release(&self) {
        // SAFETY: the module's invariant.
        unsafe { libc::free(self.0.take().ptr.cast()) };
    }
}
