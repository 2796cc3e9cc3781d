//! A table of facts about objects, which does not keep them alive.

use std::cell::RefCell;

use balas_vm::heap::{Map, is_major_collection, new_map};
use balas_vm::prelude::*;

/// Its owner calls [`prune`](Self::prune) in every collection.
pub(crate) struct WeakTable<T> {
    pub entries: RefCell<Map<Value, T>>,
    /// The keys added since the last collection: the only ones that a minor one can free.
    recent: RefCell<Vec<Value>>,
}

impl<T> WeakTable<T> {
    pub const fn new() -> Locked<Self> {
        Locked::new(Self { entries: RefCell::new(new_map()), recent: RefCell::new(Vec::new()) })
    }

    pub fn insert(&self, object: Value, fact: T) {
        self.entries.borrow_mut().insert(object, fact);
        self.recent.borrow_mut().push(object);
    }

    /// Removes the entries of dead objects, and passes them to `dispose`.
    pub fn prune(&self, dispose: impl FnMut(T)) {
        let (mut entries, recent) = (self.entries.borrow_mut(), self.recent.take());
        if is_major_collection() {
            entries.extract_if(|object, _| !object.is_marked()).map(|(_, fact)| fact).for_each(dispose);
        } else {
            recent
                .iter()
                .filter(|object| !object.is_marked())
                .filter_map(|object| entries.remove(object))
                .for_each(dispose);
        }
    }
}
