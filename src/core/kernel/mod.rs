//! BasicObject, Kernel, `main`, and nil, true and false.

pub mod calls;
pub mod control;
pub mod conversions;
pub mod copy;
pub mod exit;
pub mod globals;
mod logic;
mod main_object;
pub mod object;
pub mod variables;

use balas_vm::prelude::*;

/// For a class whose instances only the runtime makes.
pub fn forbid_new(class: RClass) -> Result<()> {
    class.set_allocator(Allocator::None);
    class.singleton_class().map(|singleton| singleton.undefine(id!("new")))
}
