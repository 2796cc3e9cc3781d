//! Changing a String.

use super::{CODE_RANGE, ENCODING, ENCODING_SHIFT, MAX_LEN, RString, copy_bytes, terminator_len};
use crate::heap::expect_memory;
use crate::object::allocate_buffer;
use crate::value::flags;
use crate::{CodeRange, Encoding, Result, raise};
use balas_gc::Kind;
use std::{ptr, slice};

/// Permission to write a string. Each operation unshares and grows as it needs.
#[derive(Clone, Copy)]
pub struct StringMut(pub(super) RString);

impl StringMut {
    #[inline(always)]
    pub fn string(self) -> RString {
        self.0
    }

    #[inline(always)]
    pub(super) fn end_at(self, len: usize) {
        let terminator = terminator_len(self.0.encoding());
        debug_assert!(len + terminator <= self.0.cell().capacity.get() + 1);
        self.0.cell().len.set(len);
        // SAFETY: callers have made the room.
        unsafe {
            self.0.as_ptr().add(len).write(0);
            if terminator > 1 {
                self.0.as_ptr().add(len).write_bytes(0, terminator);
            }
        }
    }

    #[inline(always)]
    fn keep_only_seven_bit(self) {
        if self.0.known_code_range() != CodeRange::SevenBit {
            self.0.set_code_range(CodeRange::Unknown);
        }
    }

    /// Makes room for `extra` more bytes, in storage that nothing else reads.
    #[inline(always)]
    pub fn reserve(self, extra: usize) -> Result<()> {
        let needed = self.0.len().saturating_add(extra).saturating_add(terminator_len(self.0.encoding()) - 1);
        if self.0.bits_set(flags::SHARED) || needed > self.0.cell().capacity.get() { self.grow(needed) } else { Ok(()) }
    }

    #[inline(never)]
    fn grow(self, needed: usize) -> Result<()> {
        if needed > MAX_LEN {
            raise!(ArgumentError, "string size too big");
        }
        let (cell, len) = (self.0.cell(), self.0.len());
        let wanted = if needed > len { needed.max(len * 2).max(63) } else { needed };
        let (buffer, size) = allocate_buffer::<u8>(Kind::Bytes, wanted + 1)?;
        // SAFETY: a new buffer that is at least as long.
        unsafe { ptr::copy_nonoverlapping(self.0.as_ptr(), buffer.as_ptr(), len) };
        cell.ptr.set(buffer.as_ptr());
        cell.capacity.set(size - 1);
        self.0.replace_bits(flags::SHARED, 0);
        self.0.remember();
        self.end_at(len);
        Ok(())
    }

    /// Appends bytes whose code range in this string's encoding is `range`, which may be `Unknown`.
    #[inline]
    pub fn append_known(self, bytes: &[u8], range: CodeRange) -> Result<()> {
        use CodeRange::{SevenBit, Unknown, Valid};
        self.reserve(bytes.len())?;
        let len = self.0.len();
        // SAFETY: the room is reserved.
        unsafe { copy_bytes(bytes, self.0.as_ptr().add(len)) };
        self.end_at(len + bytes.len());
        match (self.0.known_code_range(), range) {
            _ if bytes.is_empty() => {}
            _ if len == 0 => self.0.set_code_range(range),
            (SevenBit, SevenBit) | (Valid, SevenBit | Valid) => {}
            (SevenBit, Valid) => self.0.set_code_range(Valid),
            _ => self.0.set_code_range(Unknown),
        }
        Ok(())
    }

    /// Appends raw bytes.
    #[inline]
    pub fn append(self, bytes: &[u8]) -> Result<()> {
        self.append_known(bytes, CodeRange::Unknown)
    }

    /// `String#<<` with a String: the encodings must be compatible, and the result may take the other's.
    #[inline(always)]
    pub fn concat(self, other: RString) -> Result<()> {
        if self.0.concat_in_place(other, 0) { Ok(()) } else { self.concat_any(other) }
    }

    #[inline(never)]
    fn concat_any(self, other: RString) -> Result<()> {
        if (self.0.own_flags() ^ other.own_flags()) & ENCODING != 0 {
            let encoding = self.0.check_encoding(other)?;
            if encoding != self.0.encoding() {
                self.set_encoding(encoding)?;
            }
        }
        let is_tracked = self.0.bits_set(CODE_RANGE) || self.0.is_empty();
        self.append_known(other.bytes(), if is_tracked { other.code_range() } else { CodeRange::Unknown })
    }

    /// Relabels the bytes.
    pub fn set_encoding(self, encoding: Encoding) -> Result<()> {
        self.keep_only_seven_bit();
        if !encoding.is_ascii_compatible() {
            self.0.set_code_range(CodeRange::Unknown);
        }
        self.0.replace_bits(ENCODING, u64::from(encoding.index()) << ENCODING_SHIFT);
        if terminator_len(encoding) > 1 {
            self.reserve(0)?;
            self.end_at(self.0.len());
        }
        Ok(())
    }

    /// The bytes, for changing in place. The code range is forgotten.
    #[inline]
    pub fn bytes_mut<'a>(self) -> &'a mut [u8] {
        expect_memory(move || self.reserve(0));
        self.0.set_code_range(CodeRange::Unknown);
        // SAFETY: the string's own storage, which nothing shares.
        unsafe { slice::from_raw_parts_mut(self.0.as_ptr(), self.0.len()) }
    }

    /// Shortens the string, or pads it with zero bytes.
    pub fn resize(self, len: usize) -> Result<()> {
        let old = self.0.len();
        self.reserve(len.saturating_sub(old))?;
        if len > old {
            // SAFETY: the room is reserved.
            unsafe { self.0.as_ptr().add(old).write_bytes(0, len - old) };
        }
        self.end_at(len);
        self.keep_only_seven_bit();
        Ok(())
    }

    /// Takes bytes that were written into reserved room as part of the string.
    ///
    /// # Safety
    /// `len` is within the capacity, and the bytes up to it are initialized.
    pub unsafe fn set_len(self, len: usize) -> Result<()> {
        self.0.cell().len.set(len);
        self.0.set_code_range(CodeRange::Unknown);
        self.reserve(0)?;
        self.end_at(len);
        Ok(())
    }

    /// Replaces `count` bytes at `start`, which must be in range. `bytes` may be part of this string.
    pub fn splice(self, start: usize, count: usize, bytes: &[u8]) -> Result<()> {
        let overlaps = self.0.bytes().as_ptr_range().contains(&bytes.as_ptr());
        let bytes = if overlaps { RString::try_new(bytes, Encoding::BINARY)?.bytes() } else { bytes };
        let tail = self.0.bytes()[start + count..].len();
        self.reserve(bytes.len().saturating_sub(count))?;
        // SAFETY: both ranges lie in the reserved room.
        unsafe {
            let at = self.0.as_ptr().add(start);
            if count != bytes.len() {
                ptr::copy(at.add(count), at.add(bytes.len()), tail);
            }
            ptr::copy_nonoverlapping(bytes.as_ptr(), at, bytes.len());
        }
        self.end_at(start + bytes.len() + tail);
        if bytes.is_ascii() {
            self.keep_only_seven_bit()
        } else {
            self.0.set_code_range(CodeRange::Unknown)
        }
        Ok(())
    }
}
