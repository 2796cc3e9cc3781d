//! Starting the VM.

mod builtins;
pub mod crash;
pub mod identity;

use balas_bytecode::Bundle;
use balas_vm::prelude::*;
pub use builtins::run_builtin;

static IS_STARTED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);

pub fn has_started() -> bool {
    IS_STARTED.load(std::sync::atomic::Ordering::SeqCst)
}

/// Builds the VM and the core library. The calling thread becomes the main thread. Call it once in a process.
pub fn start<'a>() -> Result<&'a mut Vm> {
    assert!(!IS_STARTED.swap(true, std::sync::atomic::Ordering::SeqCst), "the VM starts once");
    crash::install();
    let compiled = builtins::compiled();
    let bundle = Bundle::read(&compiled);
    // SAFETY: the assertion above lets only one call in the process come this far.
    let vm = unsafe { balas_vm::start(&bundle.names) }?;
    builtins::define(vm, &bundle)?;
    vm.finish_boot();
    let period = |name| std::env::var(name).ok().and_then(|period| period.parse().ok()).unwrap_or(0);
    balas_gc::set_stress(period("BALAS_GC_STRESS"));
    balas_gc::set_verify_period(period("BALAS_GC_VERIFY"));
    Ok(vm)
}

/// An error's message and class, found without calling any method, since boot may not have defined them.
pub fn describe(error: Error) -> String {
    let Some(exception) = error.exception() else { return "unexpected jump".into() };
    let message = exception.ivar(id!("%message")).cast::<RString>();
    format!("{} ({})", message.map(|message| message.to_string()).unwrap_or_default(), exception.class())
}
