//! Allocation and sweeping.

mod control;

pub use control::*;

use std::alloc::System;
use std::ptr::NonNull;
use std::time::{Duration, Instant};

use balas_machine::reserve;

use crate::large::LargeSpace;
use crate::page::{self, Bitmap, Kind, MAX_CELL, PAGE_SIZE, Page, SizeClass};
use crate::policy::Policy;
use crate::watch::{self, Event, Watch};

/// In a smaller heap, huge pages would only cost memory.
const HUGE_PAGES_FROM: usize = 16 << 20;
const SPACES: usize = 3 * SizeClass::COUNT;

/// What the collector asks of the program. None of these may allocate.
#[derive(Clone, Copy)]
pub struct Client {
    /// Marks the roots, the running stack first.
    pub mark_roots: fn(),
    /// Marks what an object refers to.
    pub trace: fn(usize),
    /// Runs when marking is complete, to drop weak references.
    pub prune: fn(),
    /// Releases what a dead object owns, if [`request_finalizer`] was called on it.
    pub finalize: fn(usize),
    /// For the verifier: what is wrong with a live object, if anything.
    pub fault_in: fn(usize) -> Option<&'static str>,
    /// For the verifier's report.
    pub describe: fn(usize) -> String,
}

/// A run of free cells. Allocation adds the cell size to `cursor`, unless it has reached `limit`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Bump {
    pub cursor: usize,
    pub limit: usize,
}

/// The pages of one kind and size class.
struct Space {
    /// The page being filled, and its first cell that has not been claimed.
    current: Option<(Page, usize)>,
    /// Free cells that are claimed, as bits that count cells from the address beside them. Runs come from here.
    claimed: (u64, usize),
    with_room: Vec<Page>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Collection {
    Minor,
    Major,
}

pub(crate) struct Heap {
    spaces: [Space; SPACES],
    /// Pages that may hold unmarked cells: the only ones that a minor collection sweeps.
    young_pages: Vec<Page>,
    pub all_pages: Vec<Page>,
    free_pages: Vec<Page>,
    pub large: LargeSpace,
    pub gray: Vec<usize>,
    pub gray_has_overflowed: bool,
    pub unprotected: Vec<usize>,
    /// How many times a buffer has gone from unmarked to marked, which only the verifier reads.
    pub buffers_marked: usize,
    pub client: Option<Client>,
    pub running: Option<Collection>,
    is_sweeping: bool,
    pub watch: Watch,
    disabled: bool,
    is_insisting: bool,
    policy: Policy,
    stress_period: usize,
    stress_countdown: usize,
    statistics: Statistics,
}

static mut BUMPS: [Bump; SPACES] = [Bump { cursor: 0, limit: 0 }; SPACES];

static mut HEAP: Heap = Heap {
    spaces: [const { Space { current: None, claimed: (0, 0), with_room: Vec::new() } }; SPACES],
    young_pages: Vec::new(),
    all_pages: Vec::new(),
    free_pages: Vec::new(),
    large: LargeSpace::new(),
    gray: Vec::new(),
    gray_has_overflowed: false,
    unprotected: Vec::new(),
    buffers_marked: 0,
    client: None,
    running: None,
    is_sweeping: false,
    watch: Watch::NONE,
    disabled: false,
    is_insisting: false,
    policy: Policy::new(),
    stress_period: 0,
    stress_countdown: 0,
    statistics: Statistics {
        minor_count: 0,
        major_count: 0,
        time: Duration::ZERO,
        claimed_objects: 0,
        old_objects: 0,
        old_bytes: 0,
        pages: 0,
        empty_pages: 0,
        unprotected_objects: 0,
        external_bytes: 0,
        needs_major: false,
    },
};

/// The borrow must end before the client is called.
#[inline(always)]
pub(crate) fn heap<'a>() -> &'a mut Heap {
    let heap = &raw mut HEAP;
    // SAFETY: the heap's lock excludes other threads.
    unsafe { &mut *heap }
}

#[inline(always)]
const fn space_index(kind: Kind, class: SizeClass) -> usize {
    kind as usize * SizeClass::COUNT + class.index()
}

/// Where compiled code finds the run that it allocates from.
#[inline(always)]
pub fn bump(kind: Kind, class: SizeClass) -> *mut Bump {
    (&raw mut BUMPS).cast::<Bump>().wrapping_add(space_index(kind, class))
}

/// Collections start only once there is a client.
pub fn set_client(client: Client) {
    heap().client = Some(client);
    heap().policy = Policy::new();
}

/// Allocates an uninitialized cell. An object must be fit to trace before the next allocation.
#[inline(always)]
pub fn allocate(kind: Kind, class: SizeClass) -> Option<NonNull<u8>> {
    // SAFETY: the heap's lock guards the runs, and a run never starts at address zero.
    unsafe {
        let bump = bump(kind, class);
        if (*bump).cursor == (*bump).limit && !refill(kind, class) {
            return None;
        }
        let cell = (*bump).cursor;
        (*bump).cursor = cell + class.size();
        Some(NonNull::new_unchecked(cell as *mut u8))
    }
}

/// Allocates an uninitialized buffer of at least `size` bytes, and returns it with its real size.
#[inline]
pub fn allocate_buffer(kind: Kind, size: usize) -> Option<(NonNull<u8>, usize)> {
    if size > MAX_CELL {
        return allocate_large(kind, size).map(|buffer| (buffer, size));
    }
    let class = SizeClass::holding(size);
    allocate(kind, class).map(|buffer| (buffer, class.size()))
}

#[inline(never)]
fn allocate_large(kind: Kind, size: usize) -> Option<NonNull<u8>> {
    collect_if_due();
    let start = heap().large.allocate(System, kind, size).or_else(|| {
        make_room();
        if size < reserve::SMALL || heap().is_insisting {
            heap().large.allocate(reserve::Allocator, kind, size)
        } else {
            heap().large.allocate(System, kind, size)
        }
    })?;
    heap().policy.allocated(size);
    NonNull::new(start as *mut u8)
}

/// Among survivors a run is often a cell or two, so this is not rare.
#[inline(never)]
fn refill(kind: Kind, class: SizeClass) -> bool {
    let (free, base) = &mut heap().spaces[space_index(kind, class)].claimed;
    if *free == 0 {
        return claim(kind, class);
    }
    // Adding the lowest bit carries through its run.
    let (start, after) = (free.trailing_zeros(), free.wrapping_add(*free & free.wrapping_neg()));
    let address = |index: u32| *base + index as usize * class.size();
    // SAFETY: the heap's lock guards the runs.
    unsafe { *bump(kind, class) = Bump { cursor: address(start), limit: address(after.trailing_zeros()) } };
    *free &= after;
    true
}

#[cold]
#[inline(never)]
fn claim(kind: Kind, class: SizeClass) -> bool {
    if kind == Kind::Object {
        watch::report_allocation();
    }
    collect_if_due();
    let has_claimed = heap().claim_cells(kind, class) || {
        make_room();
        heap().claim_cells(kind, class) || (reserve::tap(0) && heap().claim_cells(kind, class))
    };
    // SAFETY: the heap's lock guards the runs.
    has_claimed && (unsafe { (*bump(kind, class)).cursor != (*bump(kind, class)).limit } || refill(kind, class))
}

/// Runs `body`, which cannot report failure, so that buffers of any size may draw on the reserve.
pub fn insisting<R>(body: impl FnOnce() -> R) -> R {
    let was_insisting = std::mem::replace(&mut heap().is_insisting, true);
    let result = body();
    heap().is_insisting = was_insisting;
    result
}

/// Frees all that it can, because an allocation has failed.
#[cold]
pub fn make_room() {
    if !heap().disabled {
        collect(Collection::Major);
    }
    unmap_free_memory();
}

/// Gives address space back to the system, so that what held cells can serve `malloc`, and the other way round.
pub fn unmap_free_memory() {
    // SAFETY: it has no preconditions.
    unsafe { libc::malloc_trim(0) };
    let heap = heap();
    if heap.running.is_none() {
        page::unmap_whole_chunks(&mut heap.free_pages);
        heap.all_pages.retain(|page| page.is_mapped());
    }
}

/// Counts memory that objects own outside the heap, so that it brings the next collection nearer.
pub fn note_external(bytes: usize) {
    heap().policy.allocated_outside(bytes);
}

/// Collects if enough was allocated since the last time.
pub fn collect_if_due() {
    let heap = heap();
    if heap.disabled {
        return;
    }
    if heap.stress_period != 0 {
        heap.stress_countdown -= 1;
        if heap.stress_countdown == 0 {
            heap.stress_countdown = heap.stress_period;
            return collect(if collection_count() % 64 == 63 { Collection::Major } else { Collection::Minor });
        }
    }
    heap.policy.due(heap.statistics.old_bytes).into_iter().for_each(collect);
}

pub fn collect(collection: Collection) {
    let (Some(client), None, false) = (heap().client, heap().running, heap().watch.is_notifying()) else { return };
    watch::report_allocation();
    let started = Instant::now();
    let old_before = heap().statistics.old_bytes;
    heap().begin(collection);
    watch::notify(Event::Started);
    (client.mark_roots)();
    crate::mark::drain();
    (client.prune)();
    crate::verify::check_if_due(client);
    watch::notify(Event::Marked);
    heap().is_sweeping = true;
    if heap().watch.wants_frees() {
        report_dead();
    }
    for page in std::mem::take(&mut heap().young_pages) {
        let dead = page.header().needs_finalizer.without(&page.header().marked);
        dead.for_each(|index| (client.finalize)(page.cell(index)));
        heap().sweep(page, &dead);
    }
    heap().finish(collection, old_before);
    heap().statistics.time += started.elapsed();
    watch::notify(Event::Swept);
    (heap().running, heap().is_sweeping) = (None, false);
}

#[cold]
fn report_dead() {
    for page in heap().young_pages.clone().into_iter().filter(|page| page.header().kind == Kind::Object) {
        let dead = page.header().allocated.without(&page.header().marked);
        dead.for_each(|index| watch::notify(Event::Freed(page.cell(index))));
    }
}

impl Heap {
    /// Marks more cells as allocated: all of an empty page as one run, or else the free ones among the next 64.
    fn claim_cells(&mut self, kind: Kind, class: SizeClass) -> bool {
        let space = space_index(kind, class);
        loop {
            if let Some((page, from)) = self.spaces[space].current {
                let header = page.header();
                let count = header.cell_count as usize;
                let start = header.allocated.find(from, count, false);
                if start < count {
                    let is_one_by_one = self.stress_period != 0 || self.watch.wants_allocations();
                    if kind == Kind::Object {
                        self.watch.note_allocation(page.cell(start));
                    }
                    let most = if is_one_by_one { 1 } else { (64 - start % 64).min(count - start) };
                    let (end, claimed) = if from == 0 && header.survivors == 0 && !is_one_by_one {
                        // SAFETY: the heap's lock guards the runs.
                        unsafe { *bump(kind, class) = Bump { cursor: page.cell(0), limit: page.cell(count) } };
                        (count, count)
                    } else {
                        let free = !header.allocated.0[start / 64] >> (start % 64) & u64::MAX >> (64 - most);
                        self.spaces[space].claimed = (free, page.cell(start));
                        (start + most, free.count_ones() as usize)
                    };
                    header.allocated.fill(start, end, true);
                    self.spaces[space].current = Some((page, end));
                    self.policy.allocated(claimed * class.size());
                    self.statistics.claimed_objects += if kind == Kind::Object { claimed as u64 } else { 0 };
                    return true;
                }
            }
            let Some(page) = self.spaces[space].with_room.pop().or_else(|| self.fresh_page(kind, class)) else {
                return false;
            };
            self.young_pages.push(page);
            self.spaces[space].current = Some((page, 0));
        }
    }

    fn fresh_page(&mut self, kind: Kind, class: SizeClass) -> Option<Page> {
        if self.free_pages.is_empty() {
            self.free_pages.extend(page::map_chunk(self.all_pages.len() * PAGE_SIZE >= HUGE_PAGES_FROM)?);
            self.all_pages.extend(&self.free_pages);
        }
        let page = self.free_pages.pop()?;
        page.format(kind, class);
        Some(page)
    }

    /// Gives back every cell that is claimed but unused, so that each allocated cell is initialized.
    pub(crate) fn retire_runs(&mut self) {
        for (index, space) in self.spaces.iter_mut().enumerate() {
            let Some((page, from)) = &mut space.current else { continue };
            // SAFETY: the heap's lock guards the runs.
            let run = unsafe { (&raw mut BUMPS).cast::<Bump>().add(index).replace(Bump { cursor: 0, limit: 0 }) };
            let ((free, base), size) = (std::mem::take(&mut space.claimed), page.header().cell_size as usize);
            let waiting = (0..64).take_while(|bit| free >> bit != 0).filter(|bit| free >> bit & 1 != 0);
            let unused =
                waiting.map(|bit| (base + bit * size, 1)).chain([(run.cursor, (run.limit - run.cursor) / size)]);
            for (address, count) in unused.filter(|(_, count)| *count != 0) {
                let start = page.index_of(address);
                page.header().allocated.fill(start, start + count, false);
                self.statistics.claimed_objects -= if page.header().kind == Kind::Object { count as u64 } else { 0 };
                *from = start.min(*from);
            }
        }
    }

    fn begin(&mut self, collection: Collection) {
        self.running = Some(collection);
        self.retire_runs();
        self.spaces.iter_mut().for_each(|space| space.current = None);
        if collection == Collection::Minor {
            return self.gray.append(&mut self.unprotected);
        }
        self.gray.clear();
        self.unprotected.clear();
        self.large.clear_marks();
        self.spaces.iter_mut().for_each(|space| space.with_room.clear());
        self.young_pages = self.all_pages.iter().copied().filter(|page| page.header().cell_count != 0).collect();
        self.young_pages.iter().for_each(|page| page.header().marked = Bitmap::EMPTY);
    }

    fn sweep(&mut self, page: Page, finalized: &Bitmap) {
        let header = page.header();
        let size = header.cell_size as usize;
        if self.stress_period != 0 {
            // SAFETY: the cell is dead.
            let poison = |index| unsafe { (page.cell(index) as *mut u8).write_bytes(0xd8, size) };
            header.allocated.without(&header.marked).for_each(poison);
        }
        header.needs_finalizer = header.needs_finalizer.without(finalized);
        header.allocated = header.marked;
        let (before, survivors) = (header.survivors as usize, header.marked.count());
        header.survivors = survivors as u32;
        self.statistics.old_bytes = self.statistics.old_bytes + survivors * size - before * size;
        if header.kind == Kind::Object {
            self.statistics.old_objects = self.statistics.old_objects + survivors - before;
        }
        let count = header.cell_count as usize;
        if survivors == 0 {
            header.cell_count = 0;
            self.free_pages.push(page);
        } else if (count - survivors) * 8 >= count {
            self.spaces[space_index(header.kind, header.class)].with_room.push(page);
        }
    }

    fn finish(&mut self, collection: Collection, old_before: usize) {
        self.statistics.old_bytes -= self.large.old_bytes;
        self.large.sweep();
        let statistics = &mut self.statistics;
        statistics.old_bytes += self.large.old_bytes;
        if collection == Collection::Major {
            statistics.major_count += 1;
            let wanted = self.policy.after_major(statistics.old_bytes) / PAGE_SIZE;
            let surplus = self.free_pages.iter().rev().skip(wanted);
            surplus.filter(|page| page.header().cell_size != 0).for_each(|page| page.release());
        } else {
            statistics.minor_count += 1;
            self.policy.after_minor(statistics.old_bytes.saturating_sub(old_before));
        }
    }
}

/// Has the client's `finalize` called when the object dies.
///
/// # Safety
/// `object` is a live object.
#[inline]
pub unsafe fn request_finalizer(object: usize) {
    // SAFETY: objects lie in chunks.
    let page = unsafe { Page::containing(object) };
    page.header().needs_finalizer.insert(page.index_of(object));
}
