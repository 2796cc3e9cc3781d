//! Switching between machine stacks.
//!
//! Any stack may switch to any other. A suspended one is known by its stack pointer alone, and everything that it
//! still needs, registers included, lies above that address.

use std::arch::naked_asm;
use std::ops::Range;

use corosensei::stack::{DefaultStack, Stack};

/// Memory for a stack, above a guard page.
pub struct StackMemory {
    mapping: DefaultStack,
    size: usize,
}

impl StackMemory {
    pub fn new(size: usize) -> std::io::Result<Self> {
        let stack = Self { mapping: DefaultStack::new(size)?, size };
        // SAFETY: advice about our own mapping. A huge page would make a shallow stack cost megabytes.
        unsafe { libc::madvise(stack.bounds().start as *mut _, size, libc::MADV_NOHUGEPAGE) };
        Ok(stack)
    }

    pub fn bounds(&self) -> Range<usize> {
        self.mapping.base().get() - self.size..self.mapping.base().get()
    }

    /// Calls `body` on this stack, as [`on_stack`](super::stack::on_stack) does.
    pub fn run<R>(&mut self, body: impl FnOnce(usize) -> R) -> R {
        // SAFETY: the borrow keeps others off the memory, which ends in a guard page.
        unsafe { super::stack::on_stack(self.bounds().end, body) }
    }

    /// Forgets what was on the stack. A switch to the returned address calls `entry`.
    pub fn prepare(&mut self, entry: extern "C" fn() -> !) -> usize {
        // Six registers, where the switch returns to, and a null return address that ends any walk of the stack.
        let words = [0, 0, 0, 0, 0, 0, entry as usize, 0];
        let top = self.bounds().end - size_of_val(&words);
        // SAFETY: within the mapping, whose end is aligned.
        unsafe { (top as *mut [usize; 8]).write(words) };
        top
    }
}

/// Suspends the running stack, whose pointer goes to `saved`, and continues the one that was suspended at `target`.
///
/// # Safety
/// `target` came from this function or from [`StackMemory::prepare`], and has not been switched to since.
#[unsafe(naked)]
pub unsafe extern "C" fn switch_stack(saved: *mut usize, target: usize) {
    naked_asm!(
        "push rbp; push rbx; push r12; push r13; push r14; push r15",
        "mov [rdi], rsp; mov rsp, rsi",
        "pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp",
        "ret",
    )
}
