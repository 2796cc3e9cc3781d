//! `public`, `private`, `protected` and `module_function`.

use balas_vm::class::constant::Cref;
use balas_vm::prelude::*;

use super::reflection::undefined_method;
use crate::language::methods::is_in_method_body;
use crate::language::refinements;

/// The calling scope, if it is the body of `module`: only then does its default visibility apply to `attr` and its kin.
pub fn defining_scope(vm: &Vm, module: RClass) -> Option<Cref> {
    let frame = vm.frames().nth(1).filter(|frame| frame.receiver() == module.value() && frame.code().is_some())?;
    Some(frame.context().cref).filter(|cref| cref.module() == module && !is_in_method_body(frame.context()))
}

fn set_default(vm: &mut Vm, visibility: Visibility, is_module_function: bool) -> Result<()> {
    let Some(context) = vm.frames().find(|frame| frame.code().is_some()).map(|frame| frame.context()) else {
        return Ok(());
    };
    if let Some(method) = vm.frame().and_then(|frame| frame.method()).filter(|_| is_in_method_body(context)) {
        let name = method.name.symbol();
        return vm.warn(&format!("calling {name} without arguments inside a method may not have the intended effect"));
    }
    context.cref.visibility.set(visibility);
    context.cref.is_module_function.set(is_module_function);
    Ok(())
}

/// The method that `module` has or inherits, passing over what is prepended to it. A module also sees Object's.
pub fn method_below_prepends(module: RClass, name: Id) -> Option<Method> {
    let own = module.own_method(name).filter(|method| !matches!(method.body, Body::Inherited));
    let of_object = || classes::Object.get().lookup(name).filter(|_| !module.is_class());
    match own {
        Some(method) => Some(method).filter(|method| !method.is_undefined()),
        None => module.lookup(name).or_else(of_object).map(Context::method),
    }
}

fn set_visibility(vm: &mut Vm, module: RClass, name: Id, visibility: Visibility) -> Result<()> {
    let Some(method) = method_below_prepends(module, name) else {
        // A refinement inherits nothing, so it takes the refined method for its own.
        let refined = refinements::target(module).and_then(|target| target.lookup(name));
        let refined = refined.ok_or_else(|| undefined_method(module, name))?.method();
        module.insert_method(refined.edited(|copy| copy.visibility = visibility));
        return Ok(());
    };
    match module.own_method(name) {
        Some(own) if own.visibility != visibility => {
            module.insert_method(own.edited(|own| own.visibility = visibility))
        }
        None if method.visibility != visibility => {
            module.insert_method(Method::create(module, name, Body::Inherited, visibility, false));
            module.call_method_hook(vm, [id!("method_added"), id!("singleton_method_added")], name)?;
        }
        _ => {}
    }
    Ok(())
}

fn set_all(vm: &mut Vm, module: RClass, names: &[Value], visibility: Visibility) -> Result<()> {
    module.check_modifiable(vm)?;
    let listed = if let [only] = names { only.try_array(vm)?.map(RArray::to_values).transpose()? } else { None };
    for name in listed.as_deref().unwrap_or(names) {
        let name = name.to(vm)?;
        set_visibility(vm, module, name, visibility)?;
    }
    Ok(())
}

/// Nothing, the only name, or an Array of them.
fn echo(names: &[Value]) -> Value {
    match names {
        [] => Value::NIL,
        [only] => *only,
        _ => RArray::from_slice(names).value(),
    }
}

pub fn declare(vm: &mut Vm, module: RClass, names: &[Value], visibility: Visibility) -> Result<Value> {
    if names.is_empty() {
        set_default(vm, visibility, false)?
    } else {
        set_all(vm, module, names, visibility)?
    }
    Ok(echo(names))
}

#[method(Module, private)]
fn public(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<Value> {
    declare(vm, module, names, Visibility::Public)
}

#[method(Module, private)]
fn protected(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<Value> {
    declare(vm, module, names, Visibility::Protected)
}

#[method(Module, private)]
fn private(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<Value> {
    declare(vm, module, names, Visibility::Private)
}

#[method(Module)]
fn public_class_method(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<RClass> {
    set_all(vm, module.singleton_class()?, names, Visibility::Public).map(|()| module)
}

#[method(Module)]
fn private_class_method(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<RClass> {
    set_all(vm, module.singleton_class()?, names, Visibility::Private).map(|()| module)
}

/// Adds a public copy of `method` to the singleton class of `module`.
pub fn add_module_function(vm: &mut Vm, module: RClass, method: Method) -> Result<()> {
    let singleton = module.singleton_class()?;
    method.is_shared.set(true);
    // Nothing is discarded if `def` has already made this a module function.
    if let Some(twin) = singleton.own_method(method.name).filter(|old| old.code() == method.code()) {
        twin.is_shared.set(true);
    }
    let copy = method
        .edited(|copy| (copy.owner, copy.original_owner, copy.visibility) = (singleton, singleton, Visibility::Public));
    singleton.add_method(vm, copy)
}

#[method(Module, private)]
fn module_function(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<Value> {
    if module.is_class() {
        raise!(TypeError, "module_function must be called for modules");
    }
    if names.is_empty() {
        set_default(vm, Visibility::Private, true)?;
    } else {
        set_all(vm, module, names, Visibility::Private)?;
    }
    for name in names {
        let name = name.to(vm)?;
        let method = method_below_prepends(module, name).ok_or_else(|| undefined_method(module, name))?;
        add_module_function(vm, module, method)?;
    }
    Ok(echo(names))
}
