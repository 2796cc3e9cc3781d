//! The `balas` executable: Ruby's command line, over the same entry points that any embedder calls.

// Rust's own start-up would ignore SIGPIPE and take over SIGSEGV.
#![no_main]

use std::ffi::c_int;

#[unsafe(no_mangle)]
extern "C" fn main(argc: c_int, argv: balas_capi::Arguments) -> c_int {
    balas_capi::run_command_line(argc, argv)
}
