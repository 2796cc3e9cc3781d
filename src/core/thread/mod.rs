//! Threads.

use balas_vm::prelude::*;

/// Runs a system call without the global lock. `call` must not touch VM state; it is tried again after EINTR.
pub fn blocking<R>(vm: &mut Vm, mut call: impl FnMut() -> std::io::Result<R>) -> Result<std::io::Result<R>> {
    loop {
        vm.poll()?;
        match call() {
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
            result => return Ok(result),
        }
    }
}
