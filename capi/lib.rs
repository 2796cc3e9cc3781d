//! The C API of libruby.

/// Only Rust's allocations: memory that C may `free` comes from libc.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
