//! Compiles Ruby source to register bytecode. This crate knows no VM.

mod code;
mod op;

pub use code::*;
pub use op::*;
