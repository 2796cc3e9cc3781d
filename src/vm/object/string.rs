//! String's representation.
//!
//! Invariant: `ptr` always points to `len` bytes followed by a terminator, so C and compiled code read a string
//! without a branch. It points into the cell itself for a short string, and otherwise to a collected buffer or to
//! static memory. Bytes are written only when `SHARED` is clear, and there is then room for `capacity` of them and a
//! NUL. Only a tail is shared, since it has the same terminator. A known code range is always true.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::{fmt, ptr, slice};

use balas_gc::{Kind, SizeClass};
use hashbrown::HashTable;

use super::hash::hash_bytes;
use super::{allocate_buffer, expect_memory};
use crate::value::{Header, flags};
use crate::{CodeRange, Encoding, Locked, RClass, Result, Type, Value, Vm, classes, err, heap, id, raise};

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

    pub fn new(bytes: &[u8], encoding: Encoding) -> Self {
        let string = expect_memory(Self::with_capacity(bytes.len(), encoding));
        // SAFETY: a new string with that much room.
        unsafe { copy_bytes(bytes, string.as_ptr()) };
        StringMut(string).end_at(bytes.len());
        string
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
        let copy = self.byte_slice(0, self.len());
        copy.set_code_range(self.known_code_range());
        copy
    }

    /// A new String of these bytes, which must be in range. A long tail is shared.
    pub fn byte_slice(self, start: usize, len: usize) -> Self {
        let bytes = &self.bytes()[start..start + len];
        if len > MAX_INLINE && start + len == self.len() && !self.bits_set(LOCKED) {
            self.set_flag(flags::SHARED, true);
            let tail = Self::over(bytes.as_ptr().cast_mut(), len, 0, flags::SHARED | self.own_flags() & ENCODING);
            tail.set_code_range(self.code_range_from(start));
            return tail;
        }
        let part = Self::new(bytes, self.encoding());
        if self.known_code_range() == CodeRange::SevenBit {
            part.set_code_range(CodeRange::SevenBit);
        }
        part
    }

    /// What is known of the bytes from `start` on, in time that a walk along the string pays only once.
    fn code_range_from(self, start: usize) -> CodeRange {
        let (head, tail) = self.bytes().split_at(start);
        let (encoding, is_near) = (self.encoding(), start < tail.len());
        let is_head_valid = || is_near && encoding.valid_prefix_len(head) == start;
        let starts_utf8_char = || encoding.is_utf8_like() && tail.first().is_none_or(|byte| *byte as i8 >= -0x40);
        match self.known_code_range() {
            known if start == 0 || known == CodeRange::SevenBit => known,
            CodeRange::Valid if starts_utf8_char() || is_head_valid() => {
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

    /// The one frozen String with these bytes and this encoding.
    pub fn interned(bytes: &[u8], encoding: Encoding) -> Self {
        Self::find_or_intern(bytes, encoding, || Self::new(bytes, encoding))
    }

    /// As [`interned`](Self::interned), for a plain String. If it is frozen, it may itself become the one.
    pub fn intern(self) -> Self {
        let is_fit = self.is_frozen() && !self.bits_set(flags::SHARED);
        Self::find_or_intern(self.bytes(), self.encoding(), || {
            if is_fit { self } else { Self::new(self.bytes(), self.encoding()) }
        })
    }

    fn find_or_intern(bytes: &[u8], encoding: Encoding, make: impl FnOnce() -> Self) -> Self {
        let hash = hash_bytes(bytes);
        let found =
            POOL.borrow().find(hash, |other| same_bytes(other.bytes(), bytes) && other.encoding() == encoding).copied();
        found.unwrap_or_else(|| {
            let string = make();
            string.code_range();
            string.set_flag(flags::FROZEN | INTERNED, true);
            heap::retain(string);
            POOL.borrow_mut().insert_unique(hash, string, |other| hash_bytes(other.bytes()));
            string
        })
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
            cell.len.set(0);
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
            return self.replace(vm, self.byte_slice(self.len() - rest, rest));
        }
        self.set_code_range(self.code_range_from(count));
        cell.ptr.set(self.as_ptr().wrapping_add(count));
        cell.len.set(rest);
        cell.capacity.set(cell.capacity.get().saturating_sub(count));
        Ok(())
    }
}

static POOL: Locked<RefCell<HashTable<RString>>> = Locked::new(RefCell::new(HashTable::new()));

pub(crate) fn prune_interned() {
    POOL.borrow_mut().retain(|string| string.is_marked());
}

/// Most strings are short enough that calling `memmove` would cost more than the copy.
///
/// # Safety
/// `target` has room for the bytes.
#[inline(always)]
pub(crate) unsafe fn copy_bytes(bytes: &[u8], target: *mut u8) {
    #[inline(always)]
    unsafe fn both_ends<T>(bytes: &[u8], target: *mut u8) {
        let last = bytes.len() - size_of::<T>();
        // SAFETY: there is at least one `T` of bytes, and room for all.
        unsafe {
            let (head, tail) =
                (bytes.as_ptr().cast::<T>().read_unaligned(), bytes.as_ptr().add(last).cast::<T>().read_unaligned());
            target.cast::<T>().write_unaligned(head);
            target.add(last).cast::<T>().write_unaligned(tail);
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        match bytes.len() {
            0 => {}
            1 => both_ends::<u8>(bytes, target),
            2..4 => both_ends::<u16>(bytes, target),
            4..8 => both_ends::<u32>(bytes, target),
            8..16 => both_ends::<u64>(bytes, target),
            16..=32 => both_ends::<u128>(bytes, target),
            len => ptr::copy(bytes.as_ptr(), target, len),
        }
    }
}

/// `a == b`, without a call of `memcmp` for short strings.
#[inline(always)]
pub fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn both_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            0..2 => a.first() == b.first(),
            2..4 => both_ends::<2>(a, b),
            4..8 => both_ends::<4>(a, b),
            8..16 => both_ends::<8>(a, b),
            16..=32 => both_ends::<16>(a, b),
            _ => a == b,
        }
}

/// `a.cmp(b)`, without a call of `memcmp` when the first bytes settle it.
#[inline(always)]
pub fn order_of_bytes(a: &[u8], b: &[u8]) -> Ordering {
    match a.iter().zip(b).take(4).find(|(x, y)| x != y) {
        Some((x, y)) => x.cmp(y),
        None if a.len().min(b.len()) <= 4 => a.len().cmp(&b.len()),
        None => a.cmp(b),
    }
}

#[inline(always)]
fn terminator_len(encoding: Encoding) -> usize {
    if encoding.index() <= Encoding::US_ASCII.index() { 1 } else { encoding.min_len() }
}

#[cold]
pub fn incompatible_encodings(first: Encoding, second: Encoding) -> crate::Error {
    let shown = |encoding: Encoding| if encoding == Encoding::BINARY { "BINARY (ASCII-8BIT)" } else { encoding.name() };
    err!(EncodingCompatibilityError, "incompatible character encodings: {} and {}", shown(first), shown(second))
}

/// Permission to write a string. Each operation unshares and grows as it needs.
#[derive(Clone, Copy)]
pub struct StringMut(RString);

impl StringMut {
    #[inline(always)]
    pub fn string(self) -> RString {
        self.0
    }

    #[inline(always)]
    fn end_at(self, len: usize) {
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
        expect_memory(self.reserve(0));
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
        let bytes = if overlaps { RString::binary(bytes).bytes() } else { bytes };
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

/// For messages only: invalid bytes are replaced.
impl fmt::Display for RString {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&String::from_utf8_lossy(self.bytes()))
    }
}
