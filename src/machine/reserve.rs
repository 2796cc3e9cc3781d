//! Address space that is held back for when memory runs out.
//!
//! Most allocations cannot report failure. When one fails, a slice of the reserve goes back to the system and the
//! allocation is tried again; the owner of the reserve then reports the shortage at a point where it can. The reserve
//! is never touched, so it takes no real memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

const SLICE: usize = 8 << 20;
/// What the reserve can serve until it is all but gone, and the least that a program needs to handle a shortage.
pub const SMALL: usize = SLICE / 2;
const FULL: usize = 16 * SLICE;
/// Only small allocations get these last slices, since handling the error takes some.
const LAST_RESORT: usize = 4 * SLICE;
/// From here on `malloc` maps memory by itself.
const LARGE: usize = 128 << 10;

struct Reserve {
    start: usize,
    size: usize,
    /// The size before the taps that the owner has yet to answer.
    settled_size: usize,
    full_size: usize,
    on_tap: fn(),
}

static RESERVE: Mutex<Reserve> =
    Mutex::new(Reserve { start: 0, size: 0, settled_size: 0, full_size: 0, on_tap: || () });
static IS_TAPPED: AtomicBool = AtomicBool::new(false);

fn reserve() -> MutexGuard<'static, Reserve> {
    RESERVE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Reserve {
    /// Replaces an empty reserve.
    fn map(&mut self, size: usize) -> bool {
        map(size).map(|start| (self.start, self.size) = (start, size)).is_some()
    }

    fn shrink_to(&mut self, size: usize) {
        // SAFETY: the end of our own mapping, which nothing uses.
        unsafe { libc::munmap((self.start + size) as *mut _, self.size - size) };
        self.size = size;
    }

    fn settle(&mut self) {
        self.settled_size = self.size;
        IS_TAPPED.store(false, Relaxed);
    }
}

/// Writable, so that it counts towards every kind of limit.
fn map(size: usize) -> Option<usize> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: a fresh mapping.
    let start = unsafe { libc::mmap(ptr::null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start as usize)
}

/// Sets the reserve aside. `on_tap` is called from within the allocator, on any thread.
pub fn start(on_tap: fn()) {
    let mut reserve = reserve();
    reserve.on_tap = on_tap;
    _ = reserve.map(FULL) || reserve.map(LAST_RESORT);
    reserve.full_size = reserve.size;
    reserve.settle();
}

/// Gives up one slice for an allocation of `size` bytes that has failed. False if that could not help.
#[cold]
pub fn tap(size: usize) -> bool {
    let mut reserve = reserve();
    let available = reserve.size.saturating_sub(if size > SLICE { LAST_RESORT } else { 0 });
    let helps = available >= size.max(SLICE);
    if helps {
        let rest = reserve.size - size.next_multiple_of(SLICE).max(SLICE);
        reserve.shrink_to(rest);
        IS_TAPPED.store(true, Relaxed);
        (reserve.on_tap)();
    }
    helps
}

/// Whether the reserve has been used since the last [`refill`] or [`write_off`].
#[inline(always)]
pub fn is_tapped() -> bool {
    IS_TAPPED.load(Relaxed)
}

pub fn is_full() -> bool {
    let reserve = reserve();
    reserve.size == reserve.full_size
}

/// Takes back as much as leaves the program some memory too, and says whether that makes up for the taps.
pub fn refill() -> bool {
    let mut reserve = reserve();
    let (size, wanted) = (reserve.size, reserve.settled_size);
    let mut sizes = (size / SLICE..=reserve.full_size / SLICE).rev().map(|slices| slices * SLICE);
    if let Some(larger) = sizes.find(|larger| has_room(larger - size + 2 * SLICE)) {
        reserve.shrink_to(0);
        _ = reserve.map(larger) || reserve.map(size);
    }
    reserve.settle();
    reserve.size >= wanted
}

/// The owner is reporting a shortage: the taps so far need no report of their own, and the handler gets room to run.
#[cold]
pub fn write_off() {
    let mut reserve = reserve();
    if reserve.size > LAST_RESORT && !has_room(SMALL) {
        let rest = reserve.size - SLICE;
        reserve.shrink_to(rest);
    }
    reserve.settle();
}

/// Whether `size` bytes could be allocated now, without the reserve.
pub fn has_room(size: usize) -> bool {
    // SAFETY: each frees what it has just allocated.
    unsafe {
        if size >= LARGE {
            return map(size).map(|start| libc::munmap(start as *mut _, size)).is_some();
        }
        let block = std::hint::black_box(libc::malloc(size));
        libc::free(block);
        !block.is_null()
    }
}

/// The system's allocator, with the reserve behind it.
pub struct Allocator;

#[inline(always)]
fn with_reserve(size: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    loop {
        let block = allocate();
        if !block.is_null() || !tap(size) {
            return block;
        }
    }
}

// SAFETY: every call goes on to `System` unchanged, and one that has failed has no effect.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        with_reserve(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        with_reserve(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        with_reserve(size.saturating_sub(layout.size()), || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}
