//! Starting the VM.

pub mod builtins;
mod crash;
pub mod identity;
mod sources;

use balas_bytecode::{Options, SourceKind};
use balas_vm::prelude::*;

static IS_STARTED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);

pub fn has_started() -> bool {
    IS_STARTED.load(std::sync::atomic::Ordering::SeqCst)
}

/// Builds the VM and the core library. The calling thread becomes the main thread. Call it once in a process.
pub fn start<'a>() -> Result<&'a mut Vm> {
    assert!(!IS_STARTED.swap(true, std::sync::atomic::Ordering::SeqCst), "the VM starts once");
    crash::install();
    // SAFETY: just checked.
    let vm = unsafe { balas_vm::start() }?;
    for (name, source) in builtins::all().map_err(|error| err!(LoadError, "cannot read the builtins: {error}"))? {
        match run_builtin(vm, &name, &source) {
            // One broken file should not stop work on the others.
            Err(error) if cfg!(debug_assertions) => eprintln!("builtins/{name}: {}", describe(error)),
            result => result?,
        }
    }
    hide_helpers(vm)?;
    vm.finish_boot();
    if let Some(period) = std::env::var("BALAS_GC_STRESS").ok().and_then(|period| period.parse().ok()) {
        balas_gc::set_stress(period);
    }
    Ok(vm)
}

/// Makes private all that `Balas` holds for the builtins' own use.
fn hide_helpers(vm: &mut Vm) -> Result<()> {
    let balas = classes::Balas.get();
    let names: RArray = vm.call(balas, id!("constants"), &[])?.to(vm)?;
    let is_helper = |name: &Value| ![sym!("JIT"), sym!("VERSION")].map(Value::from).contains(name);
    let helpers: Values = names.iter().filter(is_helper).collect();
    vm.call(balas, id!("private_constant"), &helpers).map(drop)
}

/// Runs Ruby source that is part of the core library.
pub fn run_builtin(vm: &mut Vm, name: &str, source: &[u8]) -> Result<()> {
    let path = format!("<internal:{}>", name.trim_end_matches(".rb"));
    let options = Options { builtin: true, ..Options::new(path, SourceKind::Script) };
    crate::language::run_file(vm, source, &options, None, None).map(drop)
}

/// An error's message and class, found without calling any method, since boot may not have defined them.
pub fn describe(error: Error) -> String {
    let Some(exception) = error.exception() else { return "unexpected jump".into() };
    let message = exception.ivar(id!("%message")).cast::<RString>();
    format!("{} ({})", message.map(|message| message.to_string()).unwrap_or_default(), exception.class())
}
