//! Sets of small numbers, for liveness.

use smallvec::SmallVec;

#[derive(Clone, PartialEq, Eq)]
pub struct BitSet(SmallVec<[u64; 2]>);

impl BitSet {
    pub fn new(size: usize) -> Self {
        Self(SmallVec::from_elem(0, size.div_ceil(64)))
    }

    pub fn contains(&self, item: usize) -> bool {
        self.0[item / 64] >> (item % 64) & 1 != 0
    }

    /// Says whether the item is new.
    pub fn insert(&mut self, item: usize) -> bool {
        let is_new = !self.contains(item);
        self.0[item / 64] |= 1 << (item % 64);
        is_new
    }

    pub fn remove(&mut self, item: usize) {
        self.0[item / 64] &= !(1 << (item % 64));
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(at, word)| crate::ir::Regions(*word).bits().map(move |bit| at * 64 + bit))
    }
}
