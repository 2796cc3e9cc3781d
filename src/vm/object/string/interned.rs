//! The pool of interned Strings, which holds them weakly.

use std::cell::RefCell;

use hashbrown::HashTable;

use super::{INTERNED, same_bytes};
use crate::object::hash::hash_bytes;
use crate::value::flags;
use crate::{Encoding, Locked, RString, heap};

static POOL: Locked<RefCell<HashTable<RString>>> = Locked::new(RefCell::new(HashTable::new()));
/// The keys added since the last collection, with their hashes: the only entries that a minor one can free.
static YOUNG_KEYS: Locked<RefCell<Vec<(u64, RString)>>> = Locked::new(RefCell::new(Vec::new()));

impl RString {
    /// The one frozen String with these bytes and this encoding. It lives at least until the next major collection.
    pub fn interned(bytes: &[u8], encoding: Encoding) -> Self {
        let string = find_or_add(hash_bytes(bytes), bytes, encoding, || Self::new(bytes, encoding));
        heap::retain(string);
        string
    }

    /// As [`interned`](Self::interned), for a plain String. If it is frozen, it may itself become the one.
    pub fn intern(self) -> Self {
        let (bytes, encoding) = (self.bytes(), self.encoding());
        let is_fit = self.is_frozen() && !self.has_flag(flags::SHARED);
        let string =
            find_or_add(hash_bytes(bytes), bytes, encoding, || if is_fit { self } else { Self::new(bytes, encoding) });
        heap::retain(string);
        string
    }

    /// The interned copy for a Hash's key, which may die as young as the Hash.
    pub(crate) fn interned_key(self) -> Self {
        let hash = hash_bytes(self.bytes());
        find_or_add(hash, self.bytes(), self.encoding(), || {
            let copy = Self::new(self.bytes(), self.encoding());
            copy.set_code_range(self.known_code_range());
            YOUNG_KEYS.borrow_mut().push((hash, copy));
            copy
        })
    }
}

#[inline(always)]
fn find_or_add(hash: u64, bytes: &[u8], encoding: Encoding, make: impl FnOnce() -> RString) -> RString {
    let found =
        POOL.borrow().find(hash, |other| same_bytes(other.bytes(), bytes) && other.encoding() == encoding).copied();
    found.unwrap_or_else(|| {
        let string = make();
        string.code_range();
        string.set_flag(flags::FROZEN | INTERNED, true);
        POOL.borrow_mut().insert_unique(hash, string, |other| hash_bytes(other.bytes()));
        string
    })
}

pub(crate) fn prune() {
    let (mut pool, mut young) = (POOL.borrow_mut(), YOUNG_KEYS.borrow_mut());
    if heap::is_major_collection() {
        young.clear();
        return pool.retain(|string| string.is_marked());
    }
    for (hash, dead) in young.drain(..).filter(|(_, key)| !key.is_marked()) {
        _ = pool.find_entry(hash, |other| *other == dead).map(|entry| entry.remove());
    }
}
