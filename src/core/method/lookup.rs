//! Finding a method by name, to make a Method or an UnboundMethod of it.

use balas_vm::class::method::Found;
use balas_vm::prelude::*;

use super::{MethodObject, Reference};
use crate::language::refinements;
use crate::module::reflection::undefined_method;

/// `receiver` is undefined for an UnboundMethod.
pub fn find(vm: &mut Vm, class: RClass, receiver: Value, name: impl Named, only_public: bool) -> Result<MethodObject> {
    let known = name.symbol().existing_id();
    known.map_or(Ok(()), |name| crate::load::gems::prepare_to_copy(vm, name))?;
    if let Some(context) = known.and_then(|name| refinements::find_for_caller(vm, class, name)) {
        return Ok(Reference { receiver, context, class, owner: context.method().owner }.wrap());
    }
    let Some(context) = known.and_then(|name| class.lookup(name)) else {
        if receiver.is_undef()
            || !crate::kernel::calls::ask_respond_to_missing(vm, receiver, name.symbol(), !only_public)?
        {
            return Err(undefined_method(class, name));
        }
        let method = Method::create(class, name.symbol().id(), Body::Undefined, Visibility::Public, false);
        let context = Context::of(Found { method, host: class, occurrence: 0 });
        return Ok(Reference { receiver, context, class, owner: class }.wrap());
    };
    let (method, name) = (context.method(), name.symbol().id());
    if only_public && method.visibility != Visibility::Public {
        let kind = if class.is_class() { "class" } else { "module" };
        let visibility = if method.visibility == Visibility::Private { "private" } else { "protected" };
        return Err(
            err!(NameError, "method '{}' for {kind} '{class}' is {visibility}", name.symbol()).about(class, name)
        );
    }
    let owner = class.chain().flat_map(RClass::segment).find(|module| module.own_method(name).is_some());
    Ok(Reference { receiver, context, class, owner: owner.unwrap_or(method.owner) }.wrap())
}

#[method(Kernel)]
pub fn method(vm: &mut Vm, object: Value, name: Symbol) -> Result<MethodObject> {
    find(vm, object.dispatch_class(), object, name, false)
}

#[method(Kernel)]
fn public_method(vm: &mut Vm, object: Value, name: Symbol) -> Result<MethodObject> {
    find(vm, object.dispatch_class(), object, name, true)
}

#[method(Kernel)]
fn singleton_method(vm: &mut Vm, object: Value, name: Id) -> Result<MethodObject> {
    let has_it = |class: &RClass| class.segment().iter().any(|module| module.own_method(name).is_some());
    if let Some(class) = object.existing_singleton_class().filter(has_it).filter(|class| class.lookup(name).is_some()) {
        return find(vm, class, object, name, false);
    }
    Err(err!(NameError, "undefined singleton method '{}' for '{}'", name.symbol(), vm.inspect(object)?)
        .about(object, name))
}

#[method(Module)]
fn instance_method(vm: &mut Vm, module: RClass, name: Symbol) -> Result<MethodObject> {
    find(vm, module, Value::UNDEF, name, false)
}

#[method(Module)]
fn public_instance_method(vm: &mut Vm, module: RClass, name: Symbol) -> Result<MethodObject> {
    find(vm, module, Value::UNDEF, name, true)
}
