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
    /// The survivors of the last sweep, by their starts.
    old: BTreeMap<usize, Large>,
    /// The rest, in the order of their starts. They are few, and most die, so a list is cheaper than the tree.
    young: Vec<(usize, Large)>,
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
        Self { old: BTreeMap::new(), young: Vec::new(), lowest: usize::MAX, highest: 0, old_bytes: 0, bytes: 0 }
    }

    /// `source` gets its memory from [`System`], to which it goes back.
    pub fn allocate(&mut self, source: impl GlobalAlloc, kind: Kind, size: usize) -> Option<usize> {
        // SAFETY: a large size is not zero.
        let start = unsafe { source.alloc(layout(size)?) } as usize;
        if start == 0 {
            return None;
        }
        self.young.insert(self.young_up_to(start), (start, Large { size, kind, marked: false }));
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
        self.search(address)
    }

    /// How many young buffers start at or before `address`.
    fn young_up_to(&self, address: usize) -> usize {
        self.young.partition_point(|(start, _)| *start <= address)
    }

    #[inline(never)]
    fn search(&mut self, address: usize) -> Option<(usize, &mut Large)> {
        let covers = |(start, buffer): &(usize, &mut Large)| address < start + buffer.size;
        let earlier = self.young_up_to(address);
        let young = self.young[..earlier].last_mut().map(|(start, buffer)| (*start, buffer));
        young.filter(covers).or_else(|| {
            let old = self.old.range_mut(..=address).next_back().map(|(start, buffer)| (*start, buffer));
            old.filter(covers)
        })
    }

    /// Makes every buffer young and unmarked, for a major collection.
    pub fn clear_marks(&mut self) {
        self.young.extend(std::mem::take(&mut self.old));
        self.young.iter_mut().for_each(|(_, buffer)| buffer.marked = false);
        self.young.sort_unstable_by_key(|(start, _)| *start);
    }

    pub fn sweep(&mut self) {
        for (start, buffer) in self.young.drain(..) {
            if buffer.marked {
                self.old.insert(start, buffer);
            } else if let Some(layout) = layout(buffer.size) {
                self.bytes -= buffer.size;
                // SAFETY: allocated above with this layout, and unreachable.
                unsafe { System.dealloc(start as *mut u8, layout) };
            }
        }
        self.old_bytes = self.bytes;
    }
}
