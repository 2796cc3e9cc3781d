//! `class` and `module`, and constants that are not read through a cache.

use balas_vm::class::constant::{Constant, Reach, ScopeKind};
use balas_vm::frame::Activation;
use balas_vm::interpreter::{self, variables::as_namespace};
use balas_vm::prelude::*;

use super::{code_operand, context_here};
use crate::module::class::{check_inheritable, expect_class};

/// What `class scope::Name` would reopen.
fn existing(vm: &mut Vm, scope: RClass, name: Id, scoped: bool) -> Result<Option<Constant>> {
    let Some((_, constant)) = scope.find_constant(vm, name, Reach::Own, true)? else { return Ok(None) };
    if scoped && constant.is_private {
        return Ok(Some(Constant { value: scope.resolve_constant(vm, name, Reach::Qualified)?.0, ..constant }));
    }
    Ok(Some(constant))
}

fn wrong_kind(name: Id, kind: &str, previous: Constant) -> Error {
    let name = name.symbol();
    match previous.location {
        Some((path, line)) => {
            err!(TypeError, "{name} is not a {kind}\n{path}:{line}: previous definition of {name} was here")
        }
        None => err!(TypeError, "{name} is not a {kind}"),
    }
}

#[primitive]
fn open_class(vm: &mut Vm, scope: Value, name: Id, scoped: bool, superclass: Option<Value>) -> Result<RClass> {
    let superclass = superclass.map(expect_class).transpose()?;
    let scope = as_namespace(vm, scope)?;
    if let Some(previous) = existing(vm, scope, name, scoped)? {
        let class = previous.value.cast::<RClass>().filter(|class| class.is_class());
        let class = class.ok_or_else(|| wrong_kind(name, "class", previous))?;
        if superclass.is_some_and(|wanted| class.superclass() != Some(wanted)) {
            raise!(TypeError, "superclass mismatch for class {}", name.symbol());
        }
        return Ok(class);
    }
    let superclass = superclass.map_or(Ok(classes::Object.get()), check_inheritable)?;
    let class = RClass::new_class(Some(superclass));
    scope.set_constant(vm, name, class.value())?;
    if !vm.is_booting() {
        vm.call(superclass, id!("inherited"), &[class.value()])?;
    }
    Ok(class)
}

#[primitive]
fn open_module(vm: &mut Vm, scope: Value, name: Id, scoped: bool) -> Result<RClass> {
    let scope = as_namespace(vm, scope)?;
    if let Some(previous) = existing(vm, scope, name, scoped)? {
        let module = previous.value.cast::<RClass>().filter(|module| !module.is_class());
        return module.ok_or_else(|| wrong_kind(name, "module", previous));
    }
    let module = RClass::new_module(classes::Module.get());
    scope.set_constant(vm, name, module.value())?;
    Ok(module)
}

#[primitive]
fn open_singleton_class(object: Value) -> Result<RClass> {
    object.singleton_class()
}

#[primitive]
fn run_module_body(vm: &mut Vm, module: RClass, code: Value) -> Result<Value> {
    let context = Context::create(context_here(vm).cref.nested(module, ScopeKind::Lexical), None);
    interpreter::run_body(vm, code_operand(code)?, &Activation::plain(context, module.value(), Block::NONE))
}

#[primitive]
fn lexical_module(vm: &mut Vm) -> Result<RClass> {
    context_here(vm).constant_scope.definee()
}

#[primitive]
fn root_module() -> RClass {
    classes::Object.get()
}

#[primitive]
fn scoped_constant(vm: &mut Vm, scope: Value, name: Id) -> Result<Value> {
    Ok(as_namespace(vm, scope)?.resolve_constant(vm, name, Reach::Qualified)?.0)
}

#[primitive]
fn assign_constant(vm: &mut Vm, scope: Value, name: Id, value: Value) -> Result<()> {
    super::isolation::check_new_constant(vm, value)?;
    as_namespace(vm, scope)?.set_constant(vm, name, value)
}

#[primitive]
fn share_constant(vm: &mut Vm, value: Value, mode: Id, name: Id) -> Result<Value> {
    let ractor = classes::Ractor.get();
    if mode != id!("check") {
        let options = RHash::from_flat_pairs(vm, &[sym!("copy"), (mode == id!("copy")).into()])?;
        return vm.call_with(
            ractor.value(),
            id!("make_shareable"),
            &Args::new(&[value, options.value()]).with_keywords(true),
        );
    }
    if vm.call(ractor, id!("shareable?"), &[value])?.is_truthy() {
        return Ok(value);
    }
    raise!(RactorIsolationError, "cannot assign unshareable object to {}", name.symbol())
}
