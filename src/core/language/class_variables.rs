//! Class variables, which a class shares with its ancestors and descendants.

use balas_vm::prelude::*;

use super::context_here;

/// The modules that hold `name`, nearest first. The singleton class of a module goes on into that module.
pub fn holders(module: RClass, name: Id) -> impl Iterator<Item = RClass> {
    let start = module.attached().and_then(Value::cast::<RClass>).unwrap_or(module);
    let inherited = start.chain().flat_map(RClass::segment).filter(move |ancestor| *ancestor != module);
    std::iter::once(module).chain(inherited).filter(move |holder| holder.own_class_variable(name).is_some())
}

/// The module whose variable `name` is in `module`. An ancestor that gained one of its own later is an error.
pub fn find(module: RClass, name: Id) -> Result<Option<RClass>> {
    if let Some(holder) = module.cached_class_variable_holder(name) {
        return Ok(Some(holder));
    }
    let mut holders = holders(module, name);
    match (holders.next(), holders.last()) {
        (Some(front), Some(back)) if front != back => {
            raise!(RuntimeError, "class variable {} of {front} is overtaken by {back}", name.symbol())
        }
        (front, _) => Ok(front.inspect(|holder| module.cache_class_variable_holder(name, *holder))),
    }
}

pub fn get(module: RClass, name: Id) -> Result<Value> {
    find(module, name)?.and_then(|holder| holder.own_class_variable(name)).ok_or_else(|| {
        err!(NameError, "uninitialized class variable {} in {module}", name.symbol()).about(module, name)
    })
}

pub fn set(vm: &mut Vm, module: RClass, name: Id, value: Value) -> Result<()> {
    let holder = find(module, name)?.unwrap_or(module);
    holder.check_frozen(vm)?;
    holder.insert_class_variable(name, value);
    Ok(())
}

/// The nearest enclosing `class` or `module`, not counting singleton classes.
fn module_here(vm: &Vm) -> Option<RClass> {
    let scopes =
        context_here(vm).cref.lexical().filter(|scope| scope.parent.is_some() && !scope.is_singleton_of_subject);
    scopes.map(|scope| scope.module()).find(|module| !module.is_singleton())
}

fn required_module_here(vm: &Vm, name: Id) -> Result<RClass> {
    let Some(module) = module_here(vm) else { raise!(RuntimeError, "class variable access from toplevel") };
    super::isolation::check_class_variable(vm, module, name).map(|()| module)
}

#[primitive]
fn read_class_variable(vm: &mut Vm, name: Id) -> Result<Value> {
    get(required_module_here(vm, name)?, name)
}

#[primitive]
fn assign_class_variable(vm: &mut Vm, name: Id, value: Value) -> Result<()> {
    set(vm, required_module_here(vm, name)?, name, value)
}

#[primitive]
fn defined_class_variable(vm: &mut Vm, name: Id) -> bool {
    holders(module_here(vm).unwrap_or(classes::Object.get()), name).next().is_some()
}
