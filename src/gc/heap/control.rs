//! The collector's settings, and what a program may ask about the heap.

use std::ops::Range;
use std::time::Duration;

use super::{Bump, Collection, bump, heap, space_index};
use crate::page::{Kind, Page, SizeClass};

#[derive(Clone, Copy, Default, Debug)]
pub struct Statistics {
    pub minor_count: u64,
    pub major_count: u64,
    pub time: Duration,
    /// Cells for objects that have been handed to the allocator, used or not.
    pub(super) claimed_objects: u64,
    /// Objects that survived the last collection.
    pub old_objects: usize,
    pub old_bytes: usize,
    pub pages: usize,
    pub empty_pages: usize,
    pub unprotected_objects: usize,
    /// Allocated outside the heap since the last major collection.
    pub external_bytes: usize,
    pub needs_major: bool,
}

/// The collection in progress, if any.
#[inline]
pub fn running() -> Option<Collection> {
    heap().running
}

/// Whether the collection in progress has finished marking.
pub fn is_sweeping() -> bool {
    heap().is_sweeping
}

/// Turns automatic collection off or on, and says whether it was off.
pub fn set_disabled(disabled: bool) -> bool {
    std::mem::replace(&mut heap().disabled, disabled)
}

/// Says whether a major collection may start unasked, and with `allowed` changes that first.
pub fn allows_major(allowed: Option<bool>) -> bool {
    let policy = &mut heap().policy;
    policy.allows_major = allowed.unwrap_or(policy.allows_major);
    policy.allows_major
}

/// Collects at every `period`th allocation; 0 turns that off. Returns the previous period.
pub fn set_stress(period: usize) -> usize {
    let heap = heap();
    heap.retire_runs();
    heap.stress_countdown = period;
    std::mem::replace(&mut heap.stress_period, period)
}

pub fn collection_count() -> u64 {
    heap().statistics.minor_count + heap().statistics.major_count
}

/// How many objects have ever been made.
pub fn allocated_objects() -> u64 {
    let heap = heap();
    // Instrumentation asks all the time, so the cells that are claimed but unused stay so.
    let unused = SizeClass::all().map(|class| {
        // SAFETY: the heap's lock guards the runs.
        let Bump { cursor, limit } = unsafe { *bump(Kind::Object, class) };
        let waiting = heap.spaces[space_index(Kind::Object, class)].claimed.0.count_ones();
        u64::from(waiting + (limit - cursor) as u32 / class.size() as u32)
    });
    heap.statistics.claimed_objects - unused.sum::<u64>()
}

#[inline]
pub fn statistics() -> Statistics {
    let heap = heap();
    Statistics {
        pages: heap.all_pages.len() - heap.free_pages.len(),
        empty_pages: heap.free_pages.len(),
        unprotected_objects: heap.unprotected.len(),
        external_bytes: heap.policy.external,
        needs_major: heap.policy.is_full(heap.statistics.old_bytes),
        ..heap.statistics
    }
}

/// The extent of the object or buffer around `address`.
pub fn extent(address: usize) -> Option<Range<usize>> {
    match Page::find(address) {
        Some((page, index)) => Some(page.cell(index)..page.cell(index + 1)),
        None => heap().large.find(address).map(|(start, buffer)| start..start + buffer.size),
    }
}

/// How many cells for objects are allocated, and how many are free.
pub fn count_cells() -> (u64, u64) {
    heap().retire_runs();
    let pages = heap().all_pages.iter().map(|page| page.header()).filter(|header| header.kind == Kind::Object);
    pages.fold((0, 0), |(allocated, free), header| {
        let used: u64 = header.allocated.0.iter().map(|word| u64::from(word.count_ones())).sum();
        (allocated + used, free + header.cell_count as u64 - used)
    })
}

/// Visits every allocated object, dead or not. `visit` must not allocate.
pub fn each_object(mut visit: impl FnMut(usize)) {
    heap().retire_runs();
    for page in heap().all_pages.clone() {
        if page.header().kind == Kind::Object {
            let allocated = page.header().allocated;
            allocated.for_each(|index| visit(page.cell(index)));
        }
    }
}

pub fn is_disabled() -> bool {
    heap().disabled
}
