//! Compiles Ruby source to register bytecode. This crate knows no VM.

mod bundle;
mod code;
mod compiler;
mod disassemble;
mod op;
mod operands;
mod packed;
mod parse;
mod primitive;
mod source;
#[cfg(test)]
mod tests;
mod verify;

pub use bundle::Bundle;
pub use code::*;
pub use disassemble::disassemble;
pub use op::*;
pub use packed::PackedCode;
pub use parse::is_local_name;
pub use primitive::Primitive;
pub use source::*;
