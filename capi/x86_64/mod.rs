//! What depends on the x86-64 System V ABI.

pub(crate) mod stack_overflow;
mod variadic;

pub(crate) use variadic::{Ellipsis, VaList, variadic};
