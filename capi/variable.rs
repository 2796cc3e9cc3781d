//! Instance variables and class variables.

use balas_core::language::class_variables;
use balas_core::marshal::fields::{name_in_cruby, variable_for};
use balas_vm::class::builtin::{Kernel, Module};
use balas_vm::ivar;

use crate::prelude::*;
use crate::st::{CONTINUE, DELETE};

#[unsafe(no_mangle)]
pub extern "C" fn rb_ivar_get(object: Value, name: CId) -> Value {
    ivar::find(object, name.get()).unwrap_or_else(|| under_our_name(object, name.get()))
}

#[inline(never)]
fn under_our_name(object: Value, name: Id) -> Value {
    let name = variable_for(object, name);
    if name == id!("%backtrace") { balas_core::exception::backtrace::backtrace(object) } else { object.ivar(name) }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_attr_get(object: Value, name: CId) -> Value {
    rb_ivar_get(object, name)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_iv_get(object: Value, name: Text) -> Value {
    rb_ivar_get(object, name.id().into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ivar_set(object: Value, name: CId, value: Value) -> Value {
    if object.is_frozen() || !ivar::overwrite(object, name.get(), value) {
        set_under_our_name(object, name.get(), value);
    }
    value
}

#[inline(never)]
fn set_under_our_name(object: Value, name: Id, value: Value) {
    from_c(|vm| object.set_ivar(vm, variable_for(object, name), value));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_iv_set(object: Value, name: Text, value: Value) -> Value {
    rb_ivar_set(object, name.id().into(), value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ivar_defined(object: Value, name: CId) -> Value {
    ivar::find(object, variable_for(object, name.get())).is_some().into()
}

/// Those that C may have set, which includes names with no `@`, and of the VM's own those that CRuby has too.
fn names(object: Value) -> impl Iterator<Item = Id> {
    ivar::names(object).into_iter().filter_map(move |name| name_in_cruby(object, name))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ivar_count(object: Value) -> crate::st::StData {
    names(object).count()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ivar_foreach(object: Value, visit: extern "C" fn(CId, Value, Opaque) -> c_int, data: Opaque) {
    from_c(|vm| {
        let module = object.cast::<RClass>();
        for name in module.iter().flat_map(|module| module.own_class_variable_names()).chain(names(object)) {
            let value = module
                .and_then(|module| module.own_class_variable(name))
                .unwrap_or_else(|| rb_ivar_get(object, name.into()));
            if !matches!(visit.run(vm, (name.into(), value, data))?, CONTINUE | DELETE) {
                break;
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_copy_generic_ivar(copy: Value, original: Value) {
    crate::object::rb_check_frozen(copy);
    ivar::copy_all(original, copy);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_free_generic_ivar(object: Value) {
    for name in names(object) {
        ivar::remove(object, name);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_instance_variables(object: Value) -> Value {
    forward(&Kernel, id!("instance_variables"), object, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_remove_instance_variable(object: Value, name: Value) -> Value {
    forward(&Kernel, id!("remove_instance_variable"), object, &[name])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cvar_defined(module: RClass, name: CId) -> Value {
    // CRuby keeps both kinds of a module's variables in one table, and C may rely on that.
    (class_variables::holders(module, name.get()).next().is_some() || ivar::find(module.value(), name.get()).is_some())
        .into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cvar_get(module: RClass, name: CId) -> Value {
    from_c(|_| class_variables::get(module, name.get()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cvar_set(module: RClass, name: CId, value: Value) {
    from_c(|vm| class_variables::set(vm, module, name.get(), value))
}

fn class_variable_name(module: RClass, name: Text) -> CId {
    if crate::symbol::rb_is_class_id(name.id().into()) == 0 {
        fail(|_| Ok(err!(NameError, "wrong class variable name {}", name.lossy()).about(module, name.id())));
    }
    name.id().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cv_get(module: RClass, name: Text) -> Value {
    rb_cvar_get(module, class_variable_name(module, name))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cv_set(module: RClass, name: Text, value: Value) {
    rb_cvar_set(module, class_variable_name(module, name), value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_class_variable(module: RClass, name: Text, value: Value) {
    rb_cv_set(module, name, value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_class_variables(argc: c_int, argv: Items<Value>, module: RClass) -> Value {
    forward(&Module, id!("class_variables"), module, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_remove_cvar(module: RClass, name: Value) -> Value {
    forward(&Module, id!("remove_class_variable"), module, &[name])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cvar_find(module: RClass, name: CId, nearest: Out<Value>) -> Value {
    let value = rb_cvar_get(module, name);
    nearest.set(class_variables::holders(module, name.get()).next().into());
    value
}
