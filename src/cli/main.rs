//! The `balas` executable: Ruby's command line, over the same entry points that any embedder calls.

use balas_capi as _;
use balas_core::{boot, cli};

fn main() {
    let vm = boot::start().unwrap_or_else(|error| panic!("{}", boot::describe(error)));
    let argv = std::env::args_os().map(|word| word.into_encoded_bytes()).collect();
    std::process::exit(cli::prepare(vm, argv).map_or_else(|status| status, |program| cli::run(vm, program)));
}
