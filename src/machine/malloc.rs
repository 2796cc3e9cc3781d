//! Getting glibc's allocator ready for the VM, without changing any of its settings.

use std::hint::black_box;

/// About what boot allocates.
const BOOT_SIZE: usize = 768 << 10;
const SYSTEM_PAGE: usize = 4096;

pub fn warm_up() {
    // A collection frees a nursery's worth of large buffers at once, which glibc would hand back to the system only to
    // fault in again. It keeps up to twice the largest block that it has seen freed.
    drop(black_box(Vec::<u8>::with_capacity(4 << 20)));
    // So this block stays in the heap, which would otherwise grow by a system call and a fault for each page.
    let mut block = black_box(Vec::<u8>::with_capacity(BOOT_SIZE));
    let start = block.as_mut_ptr().map_addr(|address| address.next_multiple_of(SYSTEM_PAGE));
    // SAFETY: the range lies in the block, and this changes no contents.
    unsafe { libc::madvise(start.cast(), BOOT_SIZE - SYSTEM_PAGE, libc::MADV_POPULATE_WRITE) };
}
