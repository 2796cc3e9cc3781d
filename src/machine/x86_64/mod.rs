//! What depends on the x86-64 System V calling convention.

mod landing;
mod stack;
mod switch;

pub use landing::*;
pub use stack::*;
pub use switch::*;

/// Asks for the memory at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults.
    unsafe { std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address as *const i8) }
}
