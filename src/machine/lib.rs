//! Code memory, a reserve of memory, trampolines and stack switches. This crate knows no Ruby.

pub mod code_memory;
pub mod malloc;
pub mod reserve;
mod x86_64;

pub use x86_64::*;
