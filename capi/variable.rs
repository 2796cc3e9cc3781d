//! Instance variables and class variables.

use balas_vm::class::builtin::{Kernel, Module};
use balas_vm::ivar;

use crate::prelude::*;
use crate::st::{CONTINUE, DELETE};

#[unsafe(no_mangle)]
pub extern "C" fn rb_ivar_get(object: Value, name: CId) -> Value {
    object.ivar(name.get())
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
    from_c(|vm| object.set_ivar(vm, name.get(), value));
    value
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_iv_set(object: Value, name: Text, value: Value) -> Value {
    rb_ivar_set(object, name.id().into(), value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ivar_defined(object: Value, name: CId) -> Value {
    ivar::find(object, name.get()).is_some().into()
}

/// Those that C may have set, which includes names with no `@`, but not the VM's own.
fn names(object: Value) -> impl Iterator<Item = Id> {
    ivar::names(object).into_iter().filter(|name| !name.bytes().starts_with(b"%"))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ivar_count(object: Value) -> crate::st::StData {
    names(object).count()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ivar_foreach(object: Value, visit: extern "C" fn(CId, Value, Opaque) -> c_int, data: Opaque) {
    from_c(|vm| {
        for name in names(object) {
            if !matches!(visit.run(vm, (name.into(), object.ivar(name), data))?, CONTINUE | DELETE) {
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

/// The module that holds the variable. C may use names that Ruby's own methods refuse.
fn holder(module: RClass, name: Id) -> Option<RClass> {
    let start = module.attached().and_then(Value::cast).unwrap_or(module);
    std::iter::once(module).chain(start.ancestors()).filter(|holder| holder.own_class_variable(name).is_some()).last()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cvar_defined(module: RClass, name: CId) -> Value {
    holder(module, name.get()).is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cvar_get(module: RClass, name: CId) -> Value {
    let (name, shown) = (name.get(), name.get().symbol());
    let found = holder(module, name).and_then(|holder| holder.own_class_variable(name));
    from_c(|_| {
        found.ok_or_else(|| err!(NameError, "uninitialized class variable {shown} in {module}").about(module, name))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cvar_set(module: RClass, name: CId, value: Value) {
    let holder = holder(module, name.get()).unwrap_or(module);
    crate::object::rb_check_frozen(holder.value());
    holder.insert_class_variable(name.get(), value);
}

fn class_variable_name(module: RClass, name: Text) -> CId {
    if crate::symbol::rb_is_class_id(name.id().into()) == 0 {
        fail(|_| Ok(err!(NameError, "'{}' is not a class variable name", name.lossy()).about(module, name.id())));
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
