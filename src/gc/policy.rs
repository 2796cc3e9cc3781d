//! When to collect.
//!
//! Invariant: the heap stays near what the last major collection found alive, plus a headroom. The nursery is part of
//! that headroom, and what minor collections promote uses up the rest.

use crate::Collection;

const MIN_NURSERY: usize = 2 << 20;
const MAX_NURSERY: usize = 32 << 20;
const MIN_HEADROOM: usize = 5 << 20;

pub(crate) struct Policy {
    /// Allocated since the last collection.
    young: usize,
    /// Allocated outside the heap since the last major collection.
    pub external: usize,
    pub allows_major: bool,
    nursery: usize,
    /// What survived the last major collection.
    live: usize,
}

impl Policy {
    pub const fn new() -> Self {
        Self { young: 0, external: 0, allows_major: true, nursery: MIN_NURSERY, live: 0 }
    }

    pub fn allocated(&mut self, bytes: usize) {
        self.young = self.young.saturating_add(bytes);
    }

    pub fn allocated_outside(&mut self, bytes: usize) {
        self.allocated(bytes);
        self.external = self.external.saturating_add(bytes);
    }

    fn headroom(&self) -> usize {
        self.live.max(MIN_HEADROOM)
    }

    pub fn is_full(&self, old: usize) -> bool {
        // What old objects own outside the heap is unknown, so a part of all such allocation counts as old.
        old + self.external / 8 + self.nursery >= self.live + self.headroom()
    }

    pub fn due(&self, old: usize) -> Option<Collection> {
        let is_major = self.allows_major && self.is_full(old);
        (self.young >= self.nursery).then_some(if is_major { Collection::Major } else { Collection::Minor })
    }

    /// A small nursery stays in cache, and a large one gives objects time to die.
    pub fn after_minor(&mut self, promoted: usize) {
        self.start_nursery(match promoted {
            many if many > self.nursery / 16 => self.nursery * 2,
            few if few < self.nursery / 64 => self.nursery - self.nursery / 8,
            _ => self.nursery,
        });
    }

    /// Returns how much free memory is worth keeping.
    pub fn after_major(&mut self, live: usize) -> usize {
        (self.live, self.external) = (live, 0);
        self.start_nursery(self.nursery);
        self.headroom()
    }

    fn start_nursery(&mut self, wanted: usize) {
        (self.young, self.nursery) = (0, wanted.min(self.headroom() / 2).clamp(MIN_NURSERY, MAX_NURSERY));
    }
}
