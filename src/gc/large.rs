//! Buffers too large for a page.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::BTreeMap;

use crate::Kind;

pub struct Large {
    pub size: usize,
    pub kind: Kind,
    pub marked: bool,
}

pub struct LargeSpace {
    buffers: BTreeMap<usize, Large>,
    young: Vec<usize>,
    /// Bounds on every address ever handed out, which rule out most words without a search.
    lowest: usize,
    highest: usize,
    /// The size of the buffers that survived the last sweep.
    pub old_bytes: usize,
    bytes: usize,
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size, 16).ok()
}

impl LargeSpace {
    pub const fn new() -> Self {
        Self { buffers: BTreeMap::new(), young: Vec::new(), lowest: usize::MAX, highest: 0, old_bytes: 0, bytes: 0 }
    }

    /// `source` gets its memory from [`System`], to which it goes back.
    pub fn allocate(&mut self, source: impl GlobalAlloc, kind: Kind, size: usize) -> Option<usize> {
        // SAFETY: a large size is not zero.
        let start = unsafe { source.alloc(layout(size)?) } as usize;
        if start == 0 {
            return None;
        }
        self.buffers.insert(start, Large { size, kind, marked: false });
        self.young.push(start);
        (self.lowest, self.highest) = (self.lowest.min(start), self.highest.max(start + size));
        self.bytes += size;
        Some(start)
    }

    /// The buffer around `address`, with its start.
    #[inline]
    pub fn find(&mut self, address: usize) -> Option<(usize, &mut Large)> {
        if address < self.lowest || address >= self.highest {
            return None;
        }
        let (&start, buffer) = self.buffers.range_mut(..=address).next_back()?;
        (address < start + buffer.size).then_some((start, buffer))
    }

    /// Makes every buffer young and unmarked, for a major collection.
    pub fn clear_marks(&mut self) {
        self.buffers.values_mut().for_each(|buffer| buffer.marked = false);
        self.young = self.buffers.keys().copied().collect();
    }

    pub fn sweep(&mut self) {
        for start in self.young.drain(..) {
            if !self.buffers[&start].marked
                && let Some(Large { size, .. }) = self.buffers.remove(&start)
                && let Some(layout) = layout(size)
            {
                self.bytes -= size;
                // SAFETY: allocated above with this layout, and unreachable.
                unsafe { System.dealloc(start as *mut u8, layout) };
            }
        }
        self.old_bytes = self.bytes;
    }
}
