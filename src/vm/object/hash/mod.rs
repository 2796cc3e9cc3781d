//! Hash's representation: entries in insertion order, searched linearly while few and through an index beyond that.
//!
//! Invariant: `entries[..used]` are initialized, and a deleted one has an undefined key. The index has twice as
//! many slots as there is room for entries; a slot is 0 or an entry's position plus one. Positions change only when
//! an insertion finds no room, which iteration forbids. Entries and index are written only when `SHARED` is clear.
//!
//! `hash` and `eql?` may change the table under a search, so a search holds no reference across them.

mod keys;
mod storage;

pub use keys::*;

use std::cell::Cell;
use std::ptr;

use crate::heap::expect_memory;
use crate::value::Header;
use crate::{RArray, RClass, RString, Result, Type, Value, Vm, classes, heap, id, raise};

pub const BY_IDENTITY: u64 = 1 << 12;
/// The Hash holds keywords that a `ruby2_keywords` method collected.
pub const RUBY2_KEYWORDS: u64 = 1 << 13;
/// `default` is a Proc to call, not a value to return.
pub const DEFAULT_IS_PROC: u64 = 1 << 14;

pub const MAX_LINEAR: usize = 8;
/// A Hash's first String keys are interned, since many small Hashes share theirs. A larger table's are mostly its own.
const MAX_RECORD: usize = 64;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Entry {
    pub hash: u64,
    pub key: Value,
    pub value: Value,
}

#[repr(C)]
pub struct HashCell {
    header: Header,
    pub entries: Cell<*mut Entry>,
    index: Cell<*mut u32>,
    default: Cell<Value>,
    pub len: Cell<u32>,
    /// Every entry before this one is deleted.
    pub first: Cell<u32>,
    pub used: Cell<u32>,
    capacity: Cell<u32>,
    pub iterations: Cell<u32>,
}

crate::object_handle!(RHash(HashCell) if |value| value.has_type(Type::Hash));

/// The words of a cell, apart from its class, that is followed by its own `count` entries, at most [`MAX_LINEAR`].
/// The word for `entries` is relative to the cell.
pub fn inline_layout(count: usize) -> [u64; size_of::<HashCell>() / 8] {
    let count = count as u64;
    [Type::Hash as u64, 0, size_of::<HashCell>() as u64, 0, Value::NIL.bits(), count, count | count << 32, 0]
}

impl Default for RHash {
    fn default() -> Self {
        Self::new()
    }
}

impl RHash {
    #[inline]
    pub fn new() -> Self {
        Self::of_class(classes::Hash.get())
    }

    pub fn of_class(class: RClass) -> Self {
        let zero = || Cell::new(0);
        Self(heap::allocate(HashCell {
            header: Header::new(Type::Hash, 0, class),
            entries: Cell::new(ptr::null_mut()),
            index: Cell::new(ptr::null_mut()),
            default: Cell::new(Value::NIL),
            len: zero(),
            first: zero(),
            used: zero(),
            capacity: zero(),
            iterations: zero(),
        }))
    }

    pub fn with_capacity(capacity: usize) -> Result<Self> {
        let hash = Self::new();
        if capacity > 0 {
            hash.refill_from(hash, capacity)?;
        }
        Ok(hash)
    }

    /// A table for the VM's own use, which compares by identity and which programs cannot find.
    pub fn hidden_identity() -> Self {
        let hash = Self::new();
        hash.set_flag(BY_IDENTITY, true);
        hash.set_class(None);
        hash
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.cell().len.get() as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn is_by_identity(self) -> bool {
        self.has_flag(BY_IDENTITY)
    }

    /// The default value, or the default Proc if [`DEFAULT_IS_PROC`] is set.
    #[inline]
    pub fn default_slot(self) -> Value {
        self.cell().default.get()
    }

    pub fn set_default(self, default: Value, is_proc: bool) {
        self.cell().default.set(default);
        self.set_flag(DEFAULT_IS_PROC, is_proc);
        self.wrote(default);
    }

    /// The entry at a position, which may be a deleted one.
    #[inline(always)]
    pub fn entry(self, position: usize) -> Option<Entry> {
        let cell = self.cell();
        // SAFETY: entries below `used` are initialized.
        (position < cell.used.get() as usize).then(|| unsafe { cell.entries.get().add(position).read() })
    }

    /// The first pair at or after `position`, with its own position.
    #[inline]
    pub fn pair_from(self, position: usize) -> Option<(usize, Value, Value)> {
        let mut at = position.max(self.cell().first.get() as usize);
        loop {
            let entry = self.entry(at)?;
            if !entry.key.is_undef() {
                return Some((at, entry.key, entry.value));
            }
            at += 1;
        }
    }

    /// The entries from the first live one on, some of which may be deleted. No Ruby code may run during the borrow.
    #[inline]
    fn entries<'a>(self) -> &'a [Entry] {
        let cell = self.cell();
        if self.is_empty() {
            return &[];
        }
        // SAFETY: entries below `used` are initialized.
        let used = unsafe { std::slice::from_raw_parts(cell.entries.get(), cell.used.get() as usize) };
        &used[cell.first.get() as usize..]
    }

    /// A new Array of one part of each pair.
    #[inline]
    pub fn column(self, part: impl Fn(&Entry) -> Value) -> Result<RArray> {
        let entries = self.entries();
        if entries.len() == self.len() {
            return RArray::gather_all(entries.iter().map(part));
        }
        RArray::gather(self.len(), entries.iter().filter(|entry| !entry.key.is_undef()).map(part))
    }

    /// The pairs in order. It stays safe whatever happens to the Hash meanwhile; when Ruby code may run, use
    /// [`each`](Self::each), which also forbids new keys.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (Value, Value)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let (position, key, value) = self.pair_from(next)?;
            next = position + 1;
            Some((key, value))
        })
    }

    /// Runs `body` with insertion of new keys forbidden.
    #[inline]
    pub fn iterating<R>(self, body: impl FnOnce() -> R) -> R {
        self.count_iteration(1);
        let result = body();
        self.count_iteration(-1);
        result
    }

    pub fn count_iteration(self, change: i32) {
        self.cell().iterations.set(self.cell().iterations.get().saturating_add_signed(change));
    }

    #[inline]
    pub fn is_being_iterated(self) -> bool {
        self.cell().iterations.get() != 0
    }

    pub fn each(self, vm: &mut Vm, mut visit: impl FnMut(&mut Vm, Value, Value) -> Result<()>) -> Result<()> {
        self.iterating(|| self.iter().try_for_each(|(key, value)| visit(vm, key, value)))
    }

    /// The position of the live entry that has this hash and whose key passes `is_key`.
    #[inline(always)]
    fn search(self, hash: u64, mut is_key: impl FnMut(Value) -> Result<bool>) -> Result<Option<usize>> {
        let cell = self.cell();
        let mut step = 0;
        loop {
            let (entries, index) = (cell.entries.get(), cell.index.get());
            let position = if index.is_null() {
                step
            } else {
                let slot = (hash as usize).wrapping_add(step) & (cell.capacity.get() as usize * 2 - 1);
                // SAFETY: the index has twice `capacity` slots.
                (unsafe { index.add(slot).read() } as usize).wrapping_sub(1)
            };
            let Some(entry) = self.entry(position) else { return Ok(None) };
            step += 1;
            if entry.hash == hash && !entry.key.is_undef() {
                let found = is_key(entry.key)?;
                if cell.entries.get() != entries || self.entry(position).is_none_or(|now| now.key != entry.key) {
                    step = 0;
                } else if found {
                    return Ok(Some(position));
                }
            }
        }
    }

    #[inline(always)]
    fn locate(self, vm: &mut Vm, key: Value) -> Result<(u64, Option<usize>)> {
        if key.is_immediate() || self.is_by_identity() {
            return Ok(self.locate_identical(key));
        }
        if let Some(text) = key.cast::<RString>().filter(|text| text.dispatch_class() == classes::String.get()) {
            let hash = hash_bytes(text.bytes());
            return Ok((hash, self.position_of_string(text, hash)));
        }
        let hash = vm.hash_of(key)?;
        Ok((hash, self.search(hash, |other| Ok(vm.eql(key, other)? || are_zeros(key, other)))?))
    }

    #[inline(always)]
    fn locate_identical(self, key: Value) -> (u64, Option<usize>) {
        let hash = hash_word(key.bits());
        (hash, self.position_of_identical(key, || hash))
    }

    #[inline(always)]
    fn position_of_string(self, key: RString, hash: u64) -> Option<usize> {
        self.position_where(
            || hash,
            |entry| {
                entry.hash == hash
                    && (entry.key == key.value() || entry.key.cast().is_some_and(|other| key.equals(other)))
            },
        )
    }

    /// [`get`](Self::get) for a plain String with this hash, unless the Hash compares by identity.
    #[inline]
    pub fn get_string(self, key: RString, hash: u64) -> Option<Value> {
        self.entry(self.position_of_string(key, hash)?).map(|entry| entry.value)
    }

    #[inline(always)]
    fn position_of_identical(self, key: Value, hash: impl FnOnce() -> u64) -> Option<usize> {
        if key.bits() == Value::FLONUM_ZERO {
            return self.position_of_zero(key);
        }
        self.position_where(hash, |entry| entry.key == key)
    }

    /// Nothing can change the table during this search, and a linear one needs no hash.
    #[inline(always)]
    fn position_where(self, hash: impl FnOnce() -> u64, is_wanted: impl Fn(&Entry) -> bool) -> Option<usize> {
        let cell = self.cell();
        let (entries, index) = (cell.entries.get(), cell.index.get());
        // SAFETY: entries below `used` are initialized, and the index refers only to those.
        let is_at = |position: &usize| is_wanted(unsafe { &*entries.add(*position) });
        if index.is_null() {
            return (0..cell.used.get() as usize).find(is_at);
        }
        let (mask, mut slot) = (cell.capacity.get() as usize * 2 - 1, hash() as usize);
        loop {
            // SAFETY: the index has `mask + 1` slots.
            let position = (unsafe { index.add(slot & mask).read() } as usize).checked_sub(1)?;
            if is_at(&position) {
                return Some(position);
            }
            slot = slot.wrapping_add(1);
        }
    }

    /// Also finds -0.0, except in an identity Hash, which files that by its address.
    #[cold]
    fn position_of_zero(self, zero: Value) -> Option<usize> {
        self.search(hash_word(zero.bits()), |other| Ok(are_zeros(zero, other))).unwrap_or_default()
    }

    /// The value under `key`, ignoring the default.
    pub fn get(self, vm: &mut Vm, key: Value) -> Result<Option<Value>> {
        if self.is_empty() {
            return Ok(None);
        }
        Ok(self.locate(vm, key)?.1.and_then(|position| self.entry(position)).map(|entry| entry.value))
    }

    /// The stored key and value.
    pub fn get_pair(self, vm: &mut Vm, key: Value) -> Result<Option<(Value, Value)>> {
        Ok(self.locate(vm, key)?.1.and_then(|position| self.entry(position)).map(|entry| (entry.key, entry.value)))
    }

    /// [`get`](Self::get) for an immediate key, or for any key of an identity Hash.
    #[inline]
    pub fn get_immediate(self, key: Value) -> Option<Value> {
        self.entry(self.position_of_identical(key, || hash_word(key.bits()))?).map(|entry| entry.value)
    }

    /// `Hash#[]`: a miss asks `default`.
    #[inline]
    pub fn fetch_or_default(self, vm: &mut Vm, key: Value) -> Result<Value> {
        match self.get(vm, key)? {
            Some(found) => Ok(found),
            None if !self.dispatch_class().has_builtin(id!("default")) && !self.is_hidden() => {
                vm.call(self, id!("default"), &[key])
            }
            None => self.default_for(vm, key),
        }
    }

    /// `Hash#default(key)`.
    pub fn default_for(self, vm: &mut Vm, key: Value) -> Result<Value> {
        match self.default_slot().cast::<crate::RProc>() {
            Some(proc) if self.has_flag(DEFAULT_IS_PROC) => proc.call(vm, &[self.value(), key]),
            _ => Ok(self.default_slot()),
        }
    }

    /// `Hash#[]=`. A new String key is copied and frozen.
    pub fn insert(self, vm: &mut Vm, key: Value, value: Value) -> Result<()> {
        self.check_frozen(vm)?;
        let (hash, position) = self.locate(vm, key)?;
        let key = match key.cast::<RString>() {
            Some(text) if position.is_none() && !self.is_by_identity() && text.class() == classes::String.get() => {
                let is_record = self.len() < MAX_RECORD && !text.is_frozen() && !text.dispatch_class().is_singleton();
                if is_record && text.len() <= super::string::MAX_INLINE {
                    text.interned_key()
                } else {
                    text.frozen_copy()
                }
                .value()
            }
            _ => key,
        };
        self.put(position, Entry { hash, key, value })
    }

    /// Stores what `change` makes of the present value, if there is one, in a single search. A String key is not copied.
    #[inline(always)]
    pub fn update(self, vm: &mut Vm, key: Value, change: impl FnOnce(Option<Value>) -> Result<Value>) -> Result<()> {
        self.check_frozen(vm)?;
        let (hash, position) = self.locate(vm, key)?;
        let value = change(position.and_then(|position| self.entry(position)).map(|entry| entry.value))?;
        self.put(position, Entry { hash, key, value })
    }

    /// [`insert`](Self::insert) for an immediate key, or for any key of an identity Hash. It does not check for frozen.
    pub fn insert_immediate(self, key: Value, value: Value) -> Result<()> {
        let (hash, position) = self.locate_identical(key);
        self.put(position, Entry { hash, key, value })
    }

    /// Adds `key` itself unless it is present, and says whether it did. It does not check for frozen.
    pub fn add_key(self, vm: &mut Vm, key: Value, value: Value) -> Result<bool> {
        match self.locate(vm, key)? {
            (hash, None) => self.put(None, Entry { hash, key, value }).map(|()| true),
            _ => Ok(false),
        }
    }

    /// Files every key again by its present hash. Of keys that are now equal, the last value wins.
    pub fn rehash(self, vm: &mut Vm, by_identity: bool) -> Result<()> {
        let fresh = Self::with_capacity(self.len())?;
        fresh.set_flag(BY_IDENTITY, by_identity);
        self.each(vm, |vm, key, value| {
            let (hash, position) = fresh.locate(vm, key)?;
            fresh.put(position, Entry { hash, key, value })
        })?;
        self.copy_pairs_from(fresh);
        // `fresh` is not used again.
        self.set_flag(storage::SHARED, false);
        Ok(())
    }

    /// Overwrites the value at a position that [`pair_from`](Self::pair_from) gave, if it is still in use.
    #[inline]
    pub fn set_value_at(self, position: usize, value: Value) -> Result<()> {
        // Storing what is there already must not cost a copy of shared storage.
        if self.entry(position).is_some_and(|entry| entry.value != value) {
            self.unshare()?;
            // SAFETY: in range.
            unsafe { (*self.cell().entries.get().add(position)).value = value };
            self.wrote_element(value, self.len());
        }
        Ok(())
    }

    #[inline(always)]
    fn put(self, position: Option<usize>, entry: Entry) -> Result<()> {
        if let Some(position) = position {
            return self.set_value_at(position, entry.value);
        }
        let cell = self.cell();
        if self.is_being_iterated() {
            raise!(RuntimeError, "can't add a new key into hash during iteration");
        }
        if cell.used.get() == cell.capacity.get() {
            self.refill_from(self, (self.len() + self.len() / 2 + 1).next_multiple_of(4))?;
        }
        self.unshare()?;
        self.append(entry);
        self.wrote_element(entry.key, self.len());
        self.wrote_element(entry.value, self.len());
        Ok(())
    }

    /// Removes `key` and returns its value.
    pub fn remove(self, vm: &mut Vm, key: Value) -> Result<Option<Value>> {
        self.check_frozen(vm)?;
        self.remove_even_if_frozen(vm, key)
    }

    #[inline]
    pub fn remove_even_if_frozen(self, vm: &mut Vm, key: Value) -> Result<Option<Value>> {
        if self.is_empty() {
            return Ok(None);
        }
        self.locate(vm, key)?.1.map_or(Ok(None), |position| self.remove_at(position))
    }

    /// [`remove`](Self::remove) for an immediate key, or for any key of an identity Hash. It does not check for frozen.
    pub fn remove_immediate(self, key: Value) -> Option<Value> {
        let position = self.locate_identical(key).1?;
        expect_memory(move || self.remove_at(position))
    }

    /// Removes the pair at a position that [`pair_from`](Self::pair_from) gave, if it is still there.
    pub fn remove_at(self, position: usize) -> Result<Option<Value>> {
        let Some(entry) = self.entry(position).filter(|entry| !entry.key.is_undef()) else { return Ok(None) };
        self.unshare()?;
        let cell = self.cell();
        // SAFETY: in range.
        unsafe { (*cell.entries.get().add(position)).key = Value::UNDEF };
        cell.len.set(cell.len.get() - 1);
        if position == cell.first.get() as usize {
            cell.first.set(self.pair_from(position).map_or(cell.used.get(), |(next, ..)| next as u32));
        }
        Ok(Some(entry.value))
    }

    /// A Hash of keys and values in turn.
    pub fn from_flat_pairs(vm: &mut Vm, values: &[Value]) -> Result<Self> {
        let hash = Self::with_capacity(values.len() / 2)?;
        values.chunks_exact(2).try_for_each(|pair| hash.insert(vm, pair[0], pair[1]))?;
        Ok(hash)
    }
}
