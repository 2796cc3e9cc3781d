//! Code memory, a reserve of memory, trampolines, stack switches and threads. This crate knows no Ruby.

pub mod code_memory;
pub mod malloc;
pub mod reserve;
pub mod thread;
mod x86_64;

pub use x86_64::*;
