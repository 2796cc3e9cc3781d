//! Constants and autoloads.

use balas_core::module::constants;
use balas_vm::class::builtin::{Module, Object};
use balas_vm::class::constant::{Constant, Reach};

use crate::gc::rb_gc_register_mark_object;
use crate::module::to_owner;
use crate::prelude::*;
use crate::st::{self, Table};

fn get_constant(module: RClass, name: CId, reach: Reach) -> Value {
    from_c(|vm| {
        let found = module.find_constant(vm, name.get(), reach, true)?;
        Ok(module.use_constant(vm, name.get(), found)?.0)
    })
}

fn has_constant(module: RClass, name: CId, reach: Reach) -> c_int {
    Value::from(from_c(|vm| module.find_constant(vm, name.get(), reach, false)).is_some()).bits() as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_get(module: RClass, name: CId) -> Value {
    get_constant(module, name, Reach::Everywhere)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_get_from(module: RClass, name: CId) -> Value {
    get_constant(module, name, Reach::Qualified)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_get_at(module: RClass, name: CId) -> Value {
    get_constant(module, name, Reach::Own)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_defined(module: RClass, name: CId) -> c_int {
    has_constant(module, name, Reach::Everywhere)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_defined_from(module: RClass, name: CId) -> c_int {
    has_constant(module, name, Reach::Qualified)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_defined_at(module: RClass, name: CId) -> c_int {
    has_constant(module, name, Reach::Own)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_set(module: Value, name: CId, value: Value) {
    from_c(|vm| match module.cast::<RClass>() {
        Some(module) => module.set_constant(vm, name.get(), value),
        None => raise!(TypeError, "no class/module to define constant {}", name.get().symbol()),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_const(module: RClass, name: Text, value: Value) {
    if crate::symbol::rb_is_const_id(name.id().into()) == 0 {
        from_c(|vm| vm.warn(&format!("rb_define_const: invalid name '{}' for constant", name.lossy())));
    }
    if !value.is_immediate() {
        rb_gc_register_mark_object(value);
    }
    rb_const_set(module.value(), name.id().into(), value);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_global_const(name: Text, value: Value) {
    rb_define_const(Object.get(), name, value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_deprecate_constant(module: Value, name: Text) {
    from_c(|vm| {
        let module = to_owner(module)?;
        module.check_modifiable(vm)?;
        let Some(constant) = module.own_constant(name.id()) else {
            raise!(NameError, "constant {module}::{} not defined", name.lossy())
        };
        module.store_constant(name.id(), Constant { is_deprecated: true, ..constant });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_remove(module: RClass, name: CId) -> Value {
    from_c(|vm| constants::remove(vm, module, name.get().symbol()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_remove_const(module: RClass, name: Value) -> Value {
    forward(&Module, id!("remove_const"), module, &[name])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_constants(argc: c_int, argv: Items<Value>, module: RClass) -> Value {
    forward(&Module, id!("constants"), module, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_autoload_p(module: RClass, name: CId) -> Value {
    forward(&Module, id!("autoload?"), module, &[name.value()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_autoload_load(module: RClass, name: CId) -> Value {
    let is_pending = rb_autoload_p(module, name).is_truthy();
    (is_pending && from_c(|vm| module.find_constant(vm, name.get(), Reach::Own, true)).is_some()).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_clear_constant_cache_for_id(name: CId) {
    balas_vm::class::constant::changed(name.get())
}

/// `void *`: null, or the names gathered so far.
type NameList = Option<Box<Table>>;

fn gather(module: RClass, names: NameList, inherits: bool) -> NameList {
    let mut names = names.unwrap_or_else(|| st::rb_st_init_numtable());
    for name in constants::constants(module, Some(inherits)).iter().filter_map(Value::cast::<Symbol>) {
        st::rb_st_insert(&mut names, name.id().0 as usize, 0);
    }
    Some(names)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_const_at(module: RClass, names: NameList) -> NameList {
    gather(module, names, false)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_const_of(module: RClass, names: NameList) -> NameList {
    gather(module, names, true)
}

/// Frees the list.
#[unsafe(no_mangle)]
pub extern "C" fn rb_const_list(names: NameList) -> RArray {
    names.iter().flat_map(|names| names.pairs()).map(|(name, _)| Id(name as u32)).collect()
}
