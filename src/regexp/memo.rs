//! What is already known about running a program from one of its choices at some position.

use std::collections::HashMap;

use crate::Stop;

pub(crate) struct Memo {
    slots: usize,
    failed: Vec<u64>,
    /// For states inside an atomic group or a look-around: the position at which they reach its end.
    reached: HashMap<usize, usize>,
}

impl Memo {
    pub fn new(slots: usize, text_len: usize) -> Result<Self, Stop> {
        let words = slots.checked_mul(text_len + 1).ok_or(Stop::OutOfMemory)?.div_ceil(64);
        let mut failed = Vec::new();
        failed.try_reserve_exact(words)?;
        failed.resize(words, 0);
        Ok(Self { slots, failed, reached: HashMap::new() })
    }

    pub fn key(&self, slot: u32, at: usize) -> usize {
        at * self.slots + slot as usize
    }

    pub fn has_failed(&self, key: usize) -> bool {
        self.failed[key / 64] >> (key % 64) & 1 != 0
    }

    pub fn note_failure(&mut self, key: usize) {
        self.failed[key / 64] |= 1 << (key % 64);
    }

    pub fn reached(&self, key: usize) -> Option<usize> {
        self.reached.get(&key).copied()
    }

    pub fn note_reached(&mut self, key: usize, at: usize) -> Result<(), Stop> {
        self.reached.try_reserve(1)?;
        self.reached.insert(key, at);
        Ok(())
    }
}
