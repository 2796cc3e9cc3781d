//! Values, the layouts of the built-in types, classes, frames and the interpreter.
//!
//! This crate reaches the core library only through named primitives, and the JIT only through [`compiled::Hooks`].

extern crate self as balas_vm;

pub mod args;
pub mod backtrace;
mod bind;
pub mod c;
pub mod caches;
pub mod call;
pub mod class;
pub mod code;
pub mod compiled;
pub mod convert;
pub mod env;
pub mod error;
pub mod execution;
pub mod frame;
pub mod global;
pub mod heap;
pub mod interpreter;
pub mod ivar;
mod message;
pub mod native;
pub mod object;
mod primitives;
mod recursion;
pub mod sampling;
pub mod shape;
pub mod shortage;
pub mod stack_size;
pub mod symbol;
pub mod trace;
pub mod value;
mod warning;

#[doc(hidden)]
pub use linkme;
pub use prelude::*;

/// What nearly every file of methods needs.
pub mod prelude {
    pub use balas_encoding::{CodeRange, Encoding};
    pub use balas_macros::{Trace, init, method, primitive};

    pub use crate::args::{Args, Block, Keywords};
    pub use crate::class::builtin as classes;
    pub use crate::class::method::{Body, Context, Method, Visibility};
    pub use crate::class::{Allocator, RClass};
    pub use crate::convert::{FromValue, IntoResult};
    pub use crate::error::{Error, Outcome, Result};
    pub use crate::execution::{Locked, Vm};
    pub use crate::heap::{Field, Gc, Root, Trace};
    pub use crate::object::array::{RArray, Values};
    pub use crate::object::data::{Data, DataType};
    pub use crate::object::hash::RHash;
    pub use crate::object::number::{RBignum, RComplex, RRational};
    pub use crate::object::proc::RProc;
    pub use crate::object::string::RString;
    pub use crate::object::structure::{RRange, RStruct};
    pub use crate::symbol::{Id, Named, Symbol};
    pub use crate::value::{Cast, Type, Value};
    pub use crate::{data_type, err, id, raise, sym};
}

/// Builds the built-in classes, runs every `#[init]` and defines every `#[method]`.
/// Each of `first_names` gets its index as its ID. The calling thread holds the lock from here on.
///
/// # Safety
/// Called once in a process.
pub unsafe fn start<'a>(first_names: &[&[u8]]) -> Result<&'a mut Vm> {
    // SAFETY: no other thread knows of the VM yet.
    let vm = unsafe { Vm::assume_locked() };
    balas_machine::malloc::warm_up();
    // CRuby keeps Ruby's frames apart from the machine stack, and its native frames are smaller.
    let stack = balas_machine::enlarged_thread_stack(4, stack_size::requested_for("THREAD"));
    execution::Execution::for_stack(stack).install();
    class::builtin::create_all(first_names);
    native::install(vm)?;
    Ok(vm)
}
