//! `Balas::JIT`: the compiler's switch and counters at run time.

use balas_vm::compiled;
use balas_vm::prelude::*;

#[init]
fn define_jit(_: &mut Vm) -> Result<()> {
    classes::Balas.get().define_module("JIT");
    Ok(())
}

/// Returns false if it was on already.
#[method(Balas::JIT, singleton)]
fn enable(_: Value) -> bool {
    let was_enabled = compiled::is_enabled();
    compiled::set_enabled(true);
    !was_enabled
}

#[method(Balas::JIT, "enabled?", singleton)]
fn is_enabled(_: Value) -> bool {
    compiled::is_enabled()
}

#[method(Balas::JIT, singleton)]
fn stats(vm: &mut Vm, _: Value) -> Result<RHash> {
    let now = balas_jit::statistics();
    let counters = [
        (id!("compiled_units"), now.compiled_units),
        (id!("retired_units"), now.retired_units),
        (id!("exits"), now.exits),
        (id!("code_bytes"), now.code_bytes),
        (id!("compile_time_ns"), now.compile_time.as_nanos() as u64),
    ];
    RHash::from_flat_pairs(
        vm,
        &counters.iter().flat_map(|&(name, count)| [name.value(), count.into()]).collect::<Values>(),
    )
}
