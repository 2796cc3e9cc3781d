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

/// Has the main thread call the primitive `run_signal_handlers` soon. Safe in a signal handler.
pub fn signal_arrived() {
    balas_vm::execution::request_interrupt();
}

#[primitive]
fn handle_interrupts(vm: &mut Vm) -> Result<()> {
    match balas_vm::native::find_primitive(id!("run_signal_handlers")) {
        Some(_) => vm.primitive(id!("run_signal_handlers"), &[]).map(drop),
        None => Ok(()),
    }
}

/// Makes the calling thread the only one, in the child of a `fork`.
pub fn after_fork(_: &mut Vm) {}

/// Ends every other thread.
pub fn shut_down(_: &mut Vm) {}
