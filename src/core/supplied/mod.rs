//! The standard library's extensions that are about the parser and the compiler, which Balas has its own of.

pub mod coverage;
pub mod debugger;
mod prism;

use balas_vm::prelude::*;

use crate::boot::run_builtin;

pub fn load_prism(vm: &mut Vm) -> Result<()> {
    run_builtin(vm, "prism", include_bytes!("prism/prism.rb"))?;
    run_builtin(vm, "prism", include_bytes!("prism/pack.rb"))
}

#[primitive]
fn load_prism_dump(vm: &mut Vm) -> Result<()> {
    run_builtin(vm, "prism", include_bytes!("prism/dump.rb"))
}

pub fn load_debugger(vm: &mut Vm) -> Result<()> {
    run_builtin(vm, "debug", include_bytes!("debugger.rb"))
}

pub fn load_ripper(vm: &mut Vm) -> Result<()> {
    run_builtin(vm, "ripper", include_bytes!("ripper.rb"))
}

pub fn load_coverage(vm: &mut Vm) -> Result<()> {
    run_builtin(vm, "coverage", include_bytes!("coverage.rb"))
}
