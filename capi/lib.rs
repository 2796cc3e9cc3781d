//! The C API of libruby: a file a topic, of thin wrappers over the VM and the core library.
//!
//! [`boundary`] says how an export is written. `cargo xtask headers` turns the signatures into C prototypes, under
//! the type names that `cbindgen.toml` gives. An export exists only when it works, because mkmf takes it as a promise.

/// cbindgen:ignore
mod accessors;
mod arguments;
mod array;
mod bignum;
mod block;
mod blocking_operation;
mod boundary;
mod bug;
mod call;
mod constant;
mod control;
mod data;
mod descriptor;
mod descriptor_set;
mod embedding;
mod encoding;
mod enumerator;
mod exception;
mod file;
mod format;
mod gc;
mod global;
mod hash;
mod hash_table;
mod hashing;
/// cbindgen:ignore
mod host;
mod inspector;
mod io;
mod io_buffer;
mod io_mode;
mod load;
mod marshal;
mod memory;
mod memory_view;
mod method;
mod module;
mod native_thread;
mod numeric;
mod object;
/// cbindgen:ignore
mod onig;
mod pointers;
mod postponed_job;
mod printf;
mod process;
mod profile;
mod ractor;
mod random;
mod range;
mod regexp;
mod scheduler;
mod set;
mod st;
mod string;
mod string_encoding;
mod structure;
mod symbol;
mod thread;
mod time;
mod trace;
mod transcode;
mod unlocked;
mod util;
mod variable;
mod version;
mod warning;
mod x86_64;

// `cargo xtask abi` passes in its assertions about the sizes in each export's signature.
#[cfg(abi_check)]
include!(env!("BALAS_ABI_ASSERTIONS"));

/// What nearly every file of exports needs.
mod prelude {
    pub(crate) use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};

    pub(crate) use balas_vm::prelude::*;

    pub(crate) use crate::boundary::*;
    pub(crate) use crate::encoding::{CEncoding, OptionalEncoding};
    pub(crate) use crate::pointers::{Chars, Items, Out, Text};
    pub(crate) use crate::x86_64::{Ellipsis, VaList, variadic};
}

pub use embedding::{Arguments, run_command_line};

#[global_allocator]
static ALLOCATOR: balas_machine::reserve::Allocator = balas_machine::reserve::Allocator;
