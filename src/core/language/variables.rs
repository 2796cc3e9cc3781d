//! Global variables as source code sees them.

use balas_vm::global;
use balas_vm::prelude::*;

#[primitive]
fn read_global(vm: &mut Vm, name: Id) -> Result<Value> {
    super::isolation::check_global(vm, name)?;
    if balas_vm::call::VERBOSE.get().is_truthy() && !global::is_defined(name) {
        vm.warn(&format!("global variable '{}' not initialized", name.symbol()))?;
    }
    global::get(vm, name)
}

#[primitive]
fn assign_global(vm: &mut Vm, name: Id, value: Value) -> Result<()> {
    super::isolation::check_global(vm, name)?;
    global::set(vm, name, value)
}

#[primitive]
fn alias_global(new_name: Id, old_name: Id) {
    global::bind(new_name, global::find_or_create(old_name));
}

#[primitive]
fn defined_global(name: Id) -> bool {
    global::is_defined(name)
}
