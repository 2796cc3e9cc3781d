//! String's representation.
//!
//! Invariant: `ptr` always points to `len` bytes followed by a terminator, so C and compiled code read a string
//! without a branch. It points into the cell itself for a short string, and otherwise to a collected buffer or to
//! static memory. Bytes are written only when `SHARED` is clear, and there is then room for `capacity` of them and a
//! NUL. Only a tail is shared, since it has the same terminator. A known code range is always true.

mod builder;
mod bytes;
pub(crate) mod interned;

pub use builder::StringMut;
pub use bytes::*;

use std::cell::Cell;
use std::{ptr, slice};

use balas_encoding::starts_utf8_char;
use balas_gc::{Kind, SizeClass};

use super::allocate_buffer;
use crate::heap::expect_memory;
use crate::value::{Header, flags};
use crate::{CodeRange, Encoding, RClass, Result, Type, Value, Vm, classes, err, heap, id, raise};

/// Tells C's inline code to follow `ptr`. Every string has it.
pub const NOT_EMBEDDED: u64 = 1 << 13;
pub const CHILLED_LITERAL: u64 = 1 << 14;
pub const CHILLED_SYMBOL: u64 = 1 << 15;
pub const CHILLED: u64 = CHILLED_LITERAL | CHILLED_SYMBOL;
pub const INTERNED: u64 = 1 << 16;
/// A system call is using the bytes, so they must not change.
pub const LOCKED: u64 = 1 << 17;
/// Remembered character offsets into this string are still right. Setting the code range clears it, so it counts only
/// while the code range is known.
pub const INDEXED: u64 = 1 << 18;
pub const CODE_RANGE_SHIFT: u32 = 20;
pub const CODE_RANGE: u64 = 3 << CODE_RANGE_SHIFT;
pub const ENCODING_SHIFT: u32 = 22;
pub const ENCODING: u64 = 127 << ENCODING_SHIFT;
/// With any of these, a write must first go through [`RString::modify`].
pub const NOT_WRITABLE: u64 = flags::FROZEN | flags::SHARED | CHILLED | LOCKED;

/// The most bytes kept in the cell. Such a string is copied, never shared.
pub const MAX_INLINE: usize = 256 - size_of::<StringCell>() - 1;
const MAX_LEN: usize = isize::MAX as usize - 8;

#[repr(C)]
pub struct StringCell {
    header: Header,
    pub len: Cell<usize>,
    pub ptr: Cell<*mut u8>,
    pub capacity: Cell<usize>,
}

crate::object_handle!(RString(StringCell) if |value| value.has_type(Type::String));

pub(crate) fn trace(string: Value) {
    if let Some(string) = string.cast::<RString>().filter(|string| !string.is_inline()) {
        balas_gc::mark_buffer(string.as_ptr() as usize);
    }
}

/// For the heap verifier: how the string breaks this module's invariant.
pub(crate) fn fault_in(string: RString) -> Option<&'static str> {
    // A system call is filling it; or C code may have, which needs no call to do so.
    if string.bits_set(LOCKED) || crate::c::HAS_EXTENSIONS.get() {
        return None;
    }
    let range = string.known_code_range();
    if string.len() > string.capacity() {
        Some("is longer than its capacity")
    // SAFETY: there is room for a terminator after the capacity.
    } else if unsafe { string.as_ptr().add(string.len()).read() } != 0 {
        Some("has no terminator")
    } else if range != CodeRange::Unknown && range != string.encoding().scan(string.bytes()) {
        Some("has the wrong code range")
    } else {
        None
    }
}

/// By the code range and encoding of a string and then of another, all within four bits: the code range of the two
/// joined, if that keeps the first one's encoding and is known without a scan; otherwise 0.
static JOINED_RANGE: [u8; 256] = {
    const _: () = assert!(ENCODING_SHIFT == CODE_RANGE_SHIFT + 2);
    let (seven_bit, valid, last) = (CodeRange::SevenBit as u8, CodeRange::Valid as u8, Encoding::US_ASCII.index());
    let (mut table, mut at) = ([0; 256], 0);
    while at < 256 {
        let (mine, theirs) = (at as u8 >> 4, at as u8 & 15);
        let is_sound = (mine & 3 == seven_bit || mine & 3 == valid) && mine >> 2 <= last && theirs >> 2 <= last;
        if is_sound && theirs & 3 == seven_bit {
            table[at] = mine & 3;
        } else if is_sound && theirs & 3 == valid && theirs >> 2 == mine >> 2 {
            table[at] = valid;
        }
        at += 1;
    }
    table
};

impl RString {
    /// `<<` in the common case, where there is room, no `refusing` flag is set and no bytes need a look.
    #[inline(always)]
    pub fn concat_in_place(self, other: Self, refusing: u64) -> bool {
        const RARE_ENCODINGS: u64 = ENCODING & !(3 << ENCODING_SHIFT);
        let (cell, mine, theirs) = (self.cell(), self.own_flags(), other.own_flags());
        if mine & (refusing | flags::SHARED | RARE_ENCODINGS) | theirs & RARE_ENCODINGS != 0 {
            return false;
        }
        let key = (mine >> CODE_RANGE_SHIFT & 15) << 4 | theirs >> CODE_RANGE_SHIFT & 15;
        let range = u64::from(JOINED_RANGE[key as usize]) << CODE_RANGE_SHIFT;
        let (start, end) = (cell.len.get(), cell.len.get() + other.len());
        // An empty string may take the other's encoding.
        if range == 0 || end > cell.capacity.get() || (start == 0 && (mine ^ theirs) & ENCODING != 0) {
            return false;
        }
        if range != mine & CODE_RANGE {
            self.replace_bits(CODE_RANGE, range);
        }
        let (storage, bytes) = (cell.ptr.get(), other.bytes());
        cell.len.set(end);
        // SAFETY: there is room, and the terminator of these encodings is one byte.
        unsafe {
            storage.add(end).write(0);
            copy_bytes(bytes, storage.add(start));
        }
        true
    }

    #[inline]
    fn over(start: *mut u8, len: usize, capacity: usize, bits: u64) -> Self {
        let header = Header::new(Type::String, NOT_EMBEDDED | bits, classes::String.get());
        let (len, capacity) = (Cell::new(len), Cell::new(capacity));
        Self(heap::allocate(StringCell { header, len, ptr: Cell::new(start), capacity }))
    }

    /// An empty string that can take `capacity` bytes without growing.
    #[inline]
    pub fn with_capacity(capacity: usize, encoding: Encoding) -> Result<Self> {
        let bits = u64::from(encoding.index()) << ENCODING_SHIFT;
        let needed = capacity.saturating_add(terminator_len(encoding));
        let string = if needed <= MAX_INLINE + 1 {
            let size = SizeClass::holding(size_of::<StringCell>() + needed).size();
            Self(heap::allocate_sized(size, |cell: ptr::NonNull<StringCell>| StringCell {
                header: Header::new(Type::String, NOT_EMBEDDED | bits, classes::String.get()),
                len: Cell::new(0),
                ptr: Cell::new(cell.as_ptr().wrapping_add(1).cast()),
                capacity: Cell::new(size - size_of::<StringCell>() - 1),
            }))
        } else {
            let (buffer, size) = allocate_buffer::<u8>(Kind::Bytes, needed)?;
            Self::over(buffer.as_ptr(), 0, size - 1, bits)
        };
        StringMut(string).end_at(0);
        Ok(string)
    }

    /// For bytes that are few, or for which room is assured.
    pub fn new(bytes: &[u8], encoding: Encoding) -> Self {
        expect_memory(move || Self::try_new(bytes, encoding))
    }

    #[inline]
    pub fn try_new(bytes: &[u8], encoding: Encoding) -> Result<Self> {
        let string = Self::with_capacity(bytes.len(), encoding)?;
        // SAFETY: a new string with that much room.
        unsafe { copy_bytes(bytes, string.as_ptr()) };
        StringMut(string).end_at(bytes.len());
        Ok(string)
    }

    pub fn utf8(text: impl AsRef<[u8]>) -> Self {
        Self::new(text.as_ref(), Encoding::UTF_8)
    }

    pub fn ascii(text: impl AsRef<[u8]>) -> Self {
        Self::new(text.as_ref(), Encoding::US_ASCII)
    }

    pub fn binary(bytes: impl AsRef<[u8]>) -> Self {
        Self::new(bytes.as_ref(), Encoding::BINARY)
    }

    /// A string over memory that is never freed or written, such as a C literal.
    ///
    /// # Safety
    /// `start` points to `len` such bytes and a terminator.
    pub unsafe fn from_static(start: *const u8, len: usize, encoding: Encoding) -> Self {
        Self::over(start.cast_mut(), len, 0, flags::SHARED | u64::from(encoding.index()) << ENCODING_SHIFT)
    }

    /// The bytes as they are now. The slice keeps its storage alive, so it stays readable whatever happens to the
    /// string; but after Ruby code has run, or the string has been written, ask again.
    #[inline(always)]
    pub fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: the module's invariant; the collector frees no cell or buffer that a stack points into.
        unsafe { slice::from_raw_parts(self.as_ptr(), self.len()) }
    }

    #[inline(always)]
    pub fn as_ptr(self) -> *mut u8 {
        self.cell().ptr.get()
    }

    /// The length in bytes.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.cell().len.get()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn capacity(self) -> usize {
        if self.bits_set(flags::SHARED) { self.len() } else { self.cell().capacity.get() }
    }

    #[inline(always)]
    fn is_inline(self) -> bool {
        self.as_ptr() == self.0.as_ptr().wrapping_add(1).cast()
    }

    #[inline(always)]
    fn own_flags(self) -> u64 {
        self.cell().header.flags.get()
    }

    #[inline(always)]
    fn bits_set(self, mask: u64) -> bool {
        self.own_flags() & mask != 0
    }

    #[inline(always)]
    fn replace_bits(self, mask: u64, bits: u64) {
        self.cell().header.flags.set(self.own_flags() & !mask | bits);
    }

    #[inline(always)]
    pub fn encoding(self) -> Encoding {
        Encoding::from_index(((self.own_flags() & ENCODING) >> ENCODING_SHIFT) as u8).unwrap_or(Encoding::BINARY)
    }

    /// The code range if it has been computed.
    #[inline(always)]
    pub fn known_code_range(self) -> CodeRange {
        match (self.own_flags() & CODE_RANGE) >> CODE_RANGE_SHIFT {
            0 => CodeRange::Unknown,
            1 => CodeRange::SevenBit,
            2 => CodeRange::Valid,
            _ => CodeRange::Broken,
        }
    }

    /// Never `Unknown`.
    #[inline(always)]
    pub fn code_range(self) -> CodeRange {
        if !self.bits_set(CODE_RANGE) {
            self.set_code_range(self.encoding().scan(self.bytes()));
        }
        self.known_code_range()
    }

    /// Records what the caller knows to be true.
    #[inline(always)]
    pub fn set_code_range(self, range: CodeRange) {
        self.replace_bits(CODE_RANGE | INDEXED, (range as u64) << CODE_RANGE_SHIFT);
    }

    #[inline(always)]
    pub fn is_ascii_only(self) -> bool {
        self.code_range() == CodeRange::SevenBit
    }

    /// A mutable String of class String with the same bytes and encoding, in O(1) if it is long.
    #[inline]
    pub fn dup(self) -> Self {
        let copy = expect_memory(move || self.byte_slice(0, self.len()));
        copy.set_code_range(self.known_code_range());
        copy
    }

    /// A new String of these bytes, which must be in range. A long tail is shared.
    pub fn byte_slice(self, start: usize, len: usize) -> Result<Self> {
        let bytes = &self.bytes()[start..start + len];
        if len > MAX_INLINE && start + len == self.len() && !self.bits_set(LOCKED) {
            self.set_flag(flags::SHARED, true);
            let tail = Self::over(bytes.as_ptr().cast_mut(), len, 0, flags::SHARED | self.own_flags() & ENCODING);
            tail.set_code_range(self.code_range_from(start));
            return Ok(tail);
        }
        let part = Self::try_new(bytes, self.encoding())?;
        if self.known_code_range() == CodeRange::SevenBit {
            part.set_code_range(CodeRange::SevenBit);
        }
        Ok(part)
    }

    /// What is known of the bytes from `start` on, in time that a walk along the string pays only once.
    fn code_range_from(self, start: usize) -> CodeRange {
        let (head, tail) = self.bytes().split_at(start);
        let (encoding, is_near) = (self.encoding(), start < tail.len());
        let is_head_valid = || is_near && encoding.valid_prefix_len(head) == start;
        let is_at_utf8_char = || encoding.is_utf8_like() && tail.first().copied().is_none_or(starts_utf8_char);
        match self.known_code_range() {
            known if start == 0 || known == CodeRange::SevenBit => known,
            CodeRange::Valid if is_at_utf8_char() || is_head_valid() => {
                let is_ascii = encoding.is_ascii_compatible() && !(is_near && head.is_ascii()) && tail.is_ascii();
                if is_ascii { CodeRange::SevenBit } else { CodeRange::Valid }
            }
            CodeRange::Broken if is_head_valid() => CodeRange::Broken,
            _ => CodeRange::Unknown,
        }
    }

    /// The string itself if it is frozen, or else a frozen copy.
    pub fn frozen_copy(self) -> Self {
        if self.is_frozen() {
            return self;
        }
        let copy = self.dup();
        copy.set_class((!self.is_hidden()).then(|| self.class()));
        copy.set_flag(flags::FROZEN, true);
        copy
    }

    pub fn with_class(self, class: RClass) -> Self {
        self.set_class(Some(class));
        self
    }

    /// `String#eql?`: the same bytes, in comparable encodings.
    #[inline]
    pub fn equals(self, other: Self) -> bool {
        same_bytes(self.bytes(), other.bytes()) && self.is_comparable_with(other)
    }

    #[inline]
    pub fn is_comparable_with(self, other: Self) -> bool {
        let fits = |ascii: Self, any: Self| ascii.is_ascii_only() && any.encoding().is_ascii_compatible();
        (self.own_flags() ^ other.own_flags()) & ENCODING == 0
            || self.is_empty()
            || other.is_empty()
            || fits(self, other)
            || fits(other, self)
    }

    /// The encoding that the two have when joined in this order, if there is one.
    #[inline]
    pub fn compatible_encoding(self, other: Self) -> Option<Encoding> {
        let (mine, theirs) = (self.encoding(), other.encoding());
        if mine == theirs || other.is_empty() {
            Some(mine)
        } else if self.is_empty() {
            Some(if mine.is_ascii_compatible() && other.is_ascii_only() { mine } else { theirs })
        } else if !mine.is_ascii_compatible() || !theirs.is_ascii_compatible() {
            None
        } else if other.is_ascii_only() {
            Some(mine)
        } else {
            self.is_ascii_only().then_some(theirs)
        }
    }

    /// As [`compatible_encoding`](Self::compatible_encoding), or Encoding::CompatibilityError.
    #[inline]
    pub fn check_encoding(self, other: Self) -> Result<Encoding> {
        self.compatible_encoding(other).ok_or_else(|| incompatible_encodings(self.encoding(), other.encoding()))
    }

    /// Checks that the string may change, and gives it bytes of its own.
    #[inline(always)]
    pub fn modify(self, vm: &mut Vm) -> Result<StringMut> {
        if self.bits_set(NOT_WRITABLE) {
            self.check_modifiable(vm)?;
            StringMut(self).reserve(0)?;
        }
        Ok(StringMut(self))
    }

    /// Raises if the string is frozen or locked, and warns once if it is chilled.
    #[inline(always)]
    pub fn check_modifiable(self, vm: &mut Vm) -> Result<()> {
        if self.bits_set(NOT_WRITABLE & !flags::SHARED) { self.warn_or_refuse(vm) } else { Ok(()) }
    }

    fn warn_or_refuse(self, vm: &mut Vm) -> Result<()> {
        if self.bits_set(CHILLED) {
            let is_literal = self.bits_set(CHILLED_LITERAL);
            self.replace_bits(CHILLED, 0);
            if crate::call::WARN_DEPRECATED.get() {
                vm.primitive(id!("warn_chilled_string"), &[self.value(), is_literal.into()])?;
            }
        }
        if self.bits_set(LOCKED) {
            raise!(RuntimeError, "can't modify string; temporarily locked");
        }
        self.check_frozen(vm)
    }

    /// Writes to a string that the caller has just made.
    #[inline(always)]
    pub fn builder(self) -> StringMut {
        StringMut(self)
    }

    /// `String#replace`.
    pub fn replace(self, vm: &mut Vm, source: Self) -> Result<()> {
        self.check_modifiable(vm)?;
        if self == source {
            return Ok(());
        }
        let cell = self.cell();
        self.replace_bits(ENCODING, source.own_flags() & ENCODING);
        if source.len() > MAX_INLINE {
            let holder = source.dup();
            cell.ptr.set(holder.as_ptr());
            cell.len.set(holder.len());
            cell.capacity.set(holder.cell().capacity.get());
            self.replace_bits(flags::SHARED, holder.own_flags() & flags::SHARED);
            self.remember();
        } else {
            // Appending may collect, so the string must be a sound empty one first.
            match self.bits_set(flags::SHARED) {
                true => cell.ptr.set(self.as_ptr().wrapping_add(self.len())),
                // SAFETY: storage that is not shared is writable, and holds at least a terminator.
                false => unsafe { self.as_ptr().write(0) },
            }
            cell.len.set(0);
            self.set_code_range(CodeRange::Unknown);
            StringMut(self).append(source.bytes())?;
        }
        self.set_code_range(source.known_code_range());
        Ok(())
    }

    /// Removes the first `count` bytes, in O(1) if what is left is long.
    pub fn remove_prefix(self, vm: &mut Vm, count: usize) -> Result<()> {
        self.check_modifiable(vm)?;
        let (cell, rest) = (self.cell(), self.len().saturating_sub(count));
        if rest <= MAX_INLINE {
            return self.replace(vm, self.byte_slice(self.len() - rest, rest)?);
        }
        self.set_code_range(self.code_range_from(count));
        cell.ptr.set(self.as_ptr().wrapping_add(count));
        cell.len.set(rest);
        cell.capacity.set(cell.capacity.get().saturating_sub(count));
        Ok(())
    }
}

#[inline(always)]
fn terminator_len(encoding: Encoding) -> usize {
    if encoding.index() <= Encoding::US_ASCII.index() { 1 } else { encoding.min_len() }
}

/// How messages name an encoding.
pub fn shown(encoding: Encoding) -> &'static str {
    if encoding == Encoding::BINARY { "BINARY (ASCII-8BIT)" } else { encoding.name() }
}

#[inline]
pub fn require_ascii_compatible(encoding: Encoding) -> Result<()> {
    if !encoding.is_ascii_compatible() {
        raise!(EncodingCompatibilityError, "ASCII incompatible encoding: {}", encoding.name());
    }
    Ok(())
}

#[cold]
pub fn incompatible_encodings(first: Encoding, second: Encoding) -> crate::Error {
    err!(EncodingCompatibilityError, "incompatible character encodings: {} and {}", shown(first), shown(second))
}
