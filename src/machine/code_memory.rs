//! Memory for generated code.
//!
//! Invariant: no page is ever writable and executable at once. The mapping is private, so a forked child patches
//! only its own copy, and it lies within a 32-bit displacement of this library's code and data.
//!
//! Pages stop being executable while they are written, so no other thread may be running in this memory then.

use std::ops::Range;
use std::ptr;

use range_alloc::RangeAllocator;

const PAGE_SIZE: usize = 4096;
const ALIGNMENT: usize = 64;
const REACH: usize = 3 << 29;

pub struct CodeMemory {
    range: Range<usize>,
    free: RangeAllocator<usize>,
}

impl CodeMemory {
    /// Reserves `size` bytes of address space, or returns `None` if there is none within reach.
    pub fn reserve(size: usize) -> Option<Self> {
        let anchor = Self::reserve as fn(usize) -> Option<Self> as usize & !(PAGE_SIZE - 1);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED_NOREPLACE;
        let distances = (size..REACH - size).step_by(size.max(1 << 24));
        let mut candidates = distances.flat_map(|distance| [anchor.checked_sub(distance), Some(anchor + distance)]);
        let start = candidates.by_ref().flatten().find(|&at| {
            // SAFETY: the flags forbid replacing an existing mapping.
            unsafe { libc::mmap(at as *mut _, size, libc::PROT_NONE, flags, -1, 0) as usize == at }
        })?;
        Some(Self { range: start..start + size, free: RangeAllocator::new(start..start + size) })
    }

    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Finds room for `size` bytes and fills it with what `code` makes for that address.
    /// Returns `None` if there is no room, `code` fails, or the system refuses executable memory.
    pub fn add(&mut self, size: usize, code: impl FnOnce(usize) -> Option<Vec<u8>>) -> Option<Range<usize>> {
        let room = self.free.allocate_range(size.next_multiple_of(ALIGNMENT)).ok()?;
        let bytes = code(room.start).filter(|bytes| bytes.len() <= size);
        // SAFETY: nothing runs or refers to free memory.
        if bytes.and_then(|bytes| unsafe { self.patch(&[(room.start, &bytes)]) }).is_none() {
            self.free.free_range(room);
            return None;
        }
        Some(room)
    }

    /// # Safety
    /// `room` came from [`add`](Self::add), and nothing will run in it or return to it.
    pub unsafe fn remove(&mut self, room: Range<usize>) {
        self.free.free_range(room);
    }

    /// Overwrites code in one batch.
    ///
    /// # Safety
    /// The ranges lie in this memory, and the result is valid code for every frame that will return into it.
    pub unsafe fn patch(&mut self, patches: &[(usize, &[u8])]) -> Option<()> {
        let Some(low) = patches.iter().map(|(at, _)| at & !(PAGE_SIZE - 1)).min() else { return Some(()) };
        let high = patches.iter().map(|(at, bytes)| at + bytes.len()).max()?;
        // SAFETY: the pages are ours.
        let protect = |access| (unsafe { libc::mprotect(low as *mut _, high - low, access) } == 0).then_some(());
        protect(libc::PROT_READ | libc::PROT_WRITE)?;
        for (at, bytes) in patches {
            // SAFETY: writable now, and in range by the caller's promise.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), *at as *mut u8, bytes.len()) };
        }
        protect(libc::PROT_READ | libc::PROT_EXEC)
    }
}
