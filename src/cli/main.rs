//! The `balas` executable: Ruby's command line, over the same entry points that any embedder calls.

use balas_capi as _;

fn main() {}
