//! Which methods a module or an object has.

use balas_vm::heap::OrderedMap;
use balas_vm::prelude::*;

pub fn undefined_method(module: RClass, name: impl Named) -> Error {
    let kind = if module.is_class() { "class" } else { "module" };
    err!(NameError, "undefined method '{}' for {kind} '{module}'", name.symbol()).about(module, name.value())
}

const VISIBLE: &[Visibility] = &[Visibility::Public, Visibility::Protected];

/// The names of the methods of `modules` that have one of these visibilities, where the first of a name decides.
fn names_in(modules: impl IntoIterator<Item = RClass>, wanted: &[Visibility]) -> RArray {
    let mut names = OrderedMap::default();
    for method in modules.into_iter().flat_map(RClass::own_methods) {
        let is_listed = !method.is_undefined() && wanted.contains(&method.visibility);
        names.entry(method.name).or_insert(is_listed);
    }
    names.into_iter().filter_map(|(name, is_listed)| is_listed.then_some(name)).collect()
}

fn instance_method_names(module: RClass, inherit: Option<bool>, wanted: &[Visibility]) -> RArray {
    if inherit == Some(false) {
        return names_in([module], wanted);
    }
    let refined = crate::language::refinements::target(module).into_iter().flat_map(RClass::ancestors);
    names_in(module.ancestors().into_iter().chain(refined), wanted)
}

#[method(Module)]
pub fn instance_methods(module: RClass, inherit: Option<bool>) -> RArray {
    instance_method_names(module, inherit, VISIBLE)
}

#[method(Module)]
pub fn public_instance_methods(module: RClass, inherit: Option<bool>) -> RArray {
    instance_method_names(module, inherit, &[Visibility::Public])
}

#[method(Module)]
pub fn protected_instance_methods(module: RClass, inherit: Option<bool>) -> RArray {
    instance_method_names(module, inherit, &[Visibility::Protected])
}

#[method(Module)]
pub fn private_instance_methods(module: RClass, inherit: Option<bool>) -> RArray {
    instance_method_names(module, inherit, &[Visibility::Private])
}

#[method(Module)]
fn undefined_instance_methods(module: RClass) -> RArray {
    let undefined = module.own_methods().into_iter().filter(|method| method.is_undefined());
    undefined.map(|method| method.name).collect()
}

/// Without `inherit`, the search ends with the object's class.
fn object_method_names(object: Value, inherit: Option<bool>, wanted: &[Visibility]) -> RArray {
    let mut ancestors = object.dispatch_class().ancestors();
    if inherit == Some(false) {
        let class = object.class();
        ancestors.truncate(ancestors.iter().position(|module| *module == class).map_or(0, |at| at + 1));
    }
    names_in(ancestors, wanted)
}

#[method(Kernel)]
fn methods(object: Value, regular: Option<bool>) -> RArray {
    if regular == Some(false) { singleton_methods(object, regular) } else { object_method_names(object, None, VISIBLE) }
}

#[method(Kernel)]
fn public_methods(object: Value, inherit: Option<bool>) -> RArray {
    object_method_names(object, inherit, &[Visibility::Public])
}

#[method(Kernel)]
fn protected_methods(object: Value, inherit: Option<bool>) -> RArray {
    object_method_names(object, inherit, &[Visibility::Protected])
}

#[method(Kernel)]
fn private_methods(object: Value, inherit: Option<bool>) -> RArray {
    object_method_names(object, inherit, &[Visibility::Private])
}

#[method(Kernel)]
pub fn singleton_methods(object: Value, inherit: Option<bool>) -> RArray {
    let own = object.existing_singleton_class();
    let singletons = object.dispatch_class().chain().take_while(|class| class.is_singleton() && inherit != Some(false));
    names_in(own.into_iter().chain(singletons.flat_map(RClass::segment)), VISIBLE)
}

fn has_method(module: RClass, name: Symbol, inherit: Option<bool>, wanted: &[Visibility]) -> bool {
    let Some(name) = name.existing_id() else { return false };
    let method =
        if inherit == Some(false) { module.own_method(name) } else { module.lookup(name).map(Context::method) };
    let exists = |method: &Method| !method.is_undefined() && method.answers(true);
    method.filter(exists).is_some_and(|method| wanted.contains(&method.visibility))
}

#[method(Module, "method_defined?")]
fn is_method_defined(module: RClass, name: Symbol, inherit: Option<bool>) -> bool {
    has_method(module, name, inherit, VISIBLE)
}

#[method(Module, "public_method_defined?")]
fn is_public_method_defined(module: RClass, name: Symbol, inherit: Option<bool>) -> bool {
    has_method(module, name, inherit, &[Visibility::Public])
}

#[method(Module, "protected_method_defined?")]
fn is_protected_method_defined(module: RClass, name: Symbol, inherit: Option<bool>) -> bool {
    has_method(module, name, inherit, &[Visibility::Protected])
}

#[method(Module, "private_method_defined?")]
fn is_private_method_defined(module: RClass, name: Symbol, inherit: Option<bool>) -> bool {
    has_method(module, name, inherit, &[Visibility::Private])
}
