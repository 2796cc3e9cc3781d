//! Memory for generated code.
//!
//! Invariant: no page is ever writable and executable at once. The mapping is private, so a forked child patches
//! only its own copy, and it lies within a 32-bit displacement of this library's code and data.
//!
//! Pages stop being executable while they are written, so no other thread may be running in this memory then.

use std::ptr;

const PAGE_SIZE: usize = 4096;
const ALIGNMENT: usize = 64;
const REACH: usize = 3 << 29;

pub struct CodeMemory {
    next: usize,
    start: usize,
    end: usize,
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
        Some(Self { next: start, start, end: start + size })
    }

    /// Where the next [`append`](Self::append) will put its code.
    pub fn next_address(&self) -> usize {
        self.next
    }

    pub fn used(&self) -> usize {
        self.next - self.start
    }

    /// Returns the code's address, or `None` if it does not fit or the system refuses executable memory.
    pub fn append(&mut self, code: &[u8]) -> Option<usize> {
        let at = self.next;
        if code.len() > self.end - at {
            return None;
        }
        // SAFETY: nothing runs or refers to the bytes past `next`.
        unsafe { self.patch(&[(at, code)]) }?;
        self.next = (at + code.len()).next_multiple_of(ALIGNMENT).min(self.end);
        Some(at)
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
