//! What depends on the x86-64 System V calling convention.

mod landing;
mod stack;
mod switch;

pub use landing::*;
pub use stack::*;
pub use switch::*;
