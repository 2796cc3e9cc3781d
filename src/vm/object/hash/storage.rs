//! A Hash's buffers: growing, compacting and sharing them.

use std::ptr;

use balas_gc::Kind;

use super::{BY_IDENTITY, Entry, MAX_LINEAR, RHash};
use crate::Result;
use crate::heap::expect_memory;
use crate::object::allocate_buffer;

/// Another Hash may be reading the same entries and index.
pub(super) const SHARED: u64 = 1 << 15;
/// Copying cannot report that memory has run out.
const ALWAYS_SHARED: usize = 1 << 18;

impl RHash {
    /// Makes room for `capacity` pairs in all.
    pub fn reserve(self, capacity: usize) -> Result<()> {
        let is_needed = capacity > self.cell().capacity.get() as usize && !self.is_being_iterated();
        if is_needed { self.refill_from(self, capacity) } else { Ok(()) }
    }

    /// Gives back the room of deleted pairs if they are most of the table, which also makes walking it quick again.
    pub fn shrink(self) {
        if self.cell().used.get() as usize > MAX_LINEAR.max(self.len() * 4) && !self.is_being_iterated() {
            // Without the memory for it, the table stays as it is.
            _ = self.refill_from(self, self.len() + 1);
        }
    }

    /// There must be room.
    #[inline(always)]
    pub(super) fn append(self, entry: Entry) {
        let cell = self.cell();
        let (position, index) = (cell.used.get(), cell.index.get());
        assert!(position < cell.capacity.get());
        // SAFETY: there is room, so at least half of the index is empty.
        unsafe {
            cell.entries.get().add(position as usize).write(entry);
            if !index.is_null() {
                let (mask, mut slot) = (cell.capacity.get() as usize * 2 - 1, entry.hash as usize);
                // Taking over a deleted entry's slot keeps the chain short for a key that leaves and returns.
                let is_taken = |held: u32| held != 0 && !(*cell.entries.get().add(held as usize - 1)).key.is_undef();
                while is_taken(index.add(slot & mask).read()) {
                    slot = slot.wrapping_add(1);
                }
                index.add(slot & mask).write(position + 1);
            }
        }
        cell.used.set(position + 1);
        cell.len.set(cell.len.get() + 1);
    }

    /// Replaces the storage with new buffers that hold the live entries of `source`, which may be this Hash.
    #[inline(never)]
    pub(super) fn refill_from(self, source: Self, capacity: usize) -> Result<()> {
        let capacity = if capacity > MAX_LINEAR { capacity.checked_next_power_of_two() } else { Some(capacity) };
        let capacity = capacity.filter(|capacity| *capacity <= 1 << 31).ok_or_else(crate::error::no_memory)?;
        let (entries, _) = allocate_buffer::<Entry>(Kind::Words, capacity)?;
        let mut index = ptr::null_mut();
        if capacity > MAX_LINEAR {
            index = allocate_buffer::<u32>(Kind::Bytes, capacity * 2)?.0.as_ptr();
            // SAFETY: just allocated.
            unsafe { index.write_bytes(0, capacity * 2) };
        }
        let (cell, old) = (self.cell(), source.cell());
        let (old_entries, live) = (old.entries.get(), old.first.get()..old.used.get());
        self.clear();
        cell.entries.set(entries.as_ptr());
        cell.index.set(index);
        cell.capacity.set(capacity as u32);
        // SAFETY: those entries were initialized, and nothing has been allocated since they were detached.
        let old_entries = live.map(|position| unsafe { old_entries.add(position as usize).read() });
        old_entries.filter(|entry| !entry.key.is_undef()).for_each(|entry| self.append(entry));
        self.remember();
        Ok(())
    }

    /// Does not check for frozen.
    #[inline]
    pub fn clear(self) {
        let cell = self.cell();
        cell.entries.set(ptr::null_mut());
        cell.index.set(ptr::null_mut());
        self.set_flag(SHARED, false);
        [&cell.len, &cell.first, &cell.used, &cell.capacity].iter().for_each(|count| count.set(0));
    }

    /// Takes the pairs and the way of comparing of `source`, without hashing again. It does not check for frozen.
    pub fn copy_pairs_from(self, source: Self) {
        if self != source {
            self.set_flag(BY_IDENTITY, source.is_by_identity());
            let is_dense = source.len() > ALWAYS_SHARED.min(source.cell().capacity.get() as usize / 4);
            match source.len() {
                0 => self.clear(),
                len if len > MAX_LINEAR && is_dense => self.share_storage_of(source),
                len => expect_memory(move || self.refill_from(source, len)),
            }
        }
    }

    /// `source` has an index, so its storage is not in its cell.
    fn share_storage_of(self, source: Self) {
        let (cell, from) = (self.cell(), source.cell());
        cell.entries.set(from.entries.get());
        cell.index.set(from.index.get());
        cell.len.set(from.len.get());
        cell.first.set(from.first.get());
        cell.used.set(from.used.get());
        cell.capacity.set(from.capacity.get());
        [self, source].iter().for_each(|hash| hash.set_flag(SHARED, true));
        self.remember();
    }

    /// Gives the Hash storage of its own, in which every pair keeps its position.
    #[inline(always)]
    pub(super) fn unshare(self) -> Result<()> {
        #[inline(never)]
        fn copy(hash: RHash) -> Result<()> {
            let (cell, capacity) = (hash.cell(), hash.cell().capacity.get() as usize);
            let entries = allocate_buffer::<Entry>(Kind::Words, capacity)?.0.as_ptr();
            let index = allocate_buffer::<u32>(Kind::Bytes, capacity * 2)?.0.as_ptr();
            // SAFETY: new buffers of the same sizes as the shared ones.
            unsafe {
                entries.copy_from_nonoverlapping(cell.entries.get(), cell.used.get() as usize);
                index.copy_from_nonoverlapping(cell.index.get(), capacity * 2);
            }
            cell.entries.set(entries);
            cell.index.set(index);
            hash.set_flag(SHARED, false);
            hash.remember();
            Ok(())
        }
        if self.has_flag(SHARED) { copy(self) } else { Ok(()) }
    }

    /// A new Hash of class Hash with the same pairs and way of comparing, and no default.
    pub fn dup(self) -> Self {
        let copy = Self::new();
        copy.copy_pairs_from(self);
        copy
    }
}
