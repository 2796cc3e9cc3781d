//! What depends on the x86-64 System V calling convention.

mod landing;
mod stack;

pub use landing::*;
pub use stack::*;
