//! Copying a module, and the singleton class of an object that is cloned.

use balas_vm::class::constant::{Cref, Scope};
use balas_vm::prelude::*;

use super::class::is_initialized;

/// The same nesting with `copy` in the place of `original`, so that a copied method finds the copy's constants.
fn rebased(cref: Cref, original: RClass, copy: RClass) -> Cref {
    if std::iter::successors(Some(cref), |scope| scope.parent).all(|scope| scope.subject != original.value()) {
        return cref;
    }
    Cref::new(Scope {
        parent: cref.parent.map(|parent| rebased(parent, original, copy)),
        subject: if cref.subject == original.value() { copy.value() } else { cref.subject },
        visibility: cref.visibility.clone(),
        is_module_function: cref.is_module_function.clone(),
        refinements: cref.refinements.clone(),
        ..*cref
    })
}

/// Gives `copy` the mixins, methods, constants and variables of `original`. It calls no hooks.
fn copy_contents(original: RClass, copy: RClass) {
    let segment = original.segment();
    let origin = segment.iter().position(|module| *module == original).unwrap_or(0);
    segment[origin + 1..].iter().rev().for_each(|module| copy.add_to_ancestry(*module, false));
    segment[..origin].iter().rev().for_each(|module| copy.add_to_ancestry(*module, true));
    for method in original.own_methods() {
        let body = match method.body {
            Body::Bytecode(code, cref) => Body::Bytecode(code, rebased(cref, original, copy)),
            other => other,
        };
        copy.insert_method(method.edited(|entry| {
            (entry.owner, entry.body) = (copy, body);
            if entry.original_owner == original {
                entry.original_owner = copy;
            }
        }));
    }
    for name in original.own_constant_names() {
        original.own_constant(name).into_iter().for_each(|constant| copy.store_constant(name, constant));
    }
    for name in original.own_class_variable_names() {
        original.own_class_variable(name).into_iter().for_each(|value| copy.insert_class_variable(name, value));
    }
    balas_vm::ivar::copy_all(original.value(), copy.value());
}

pub fn copy_singleton_class(original: Value, copy: Value) -> Result<()> {
    if let Some(singleton) = original.existing_singleton_class() {
        let own = copy.singleton_class()?;
        copy_contents(singleton, own);
        copy_singleton_class(singleton.value(), own.value())?;
    }
    Ok(())
}

/// A copy of a singleton class that belongs to no object yet.
pub fn detached_copy(singleton: RClass) -> RClass {
    let copy = RClass::new_singleton(singleton.superclass().unwrap_or(classes::BasicObject.get()));
    copy_contents(singleton, copy);
    copy
}

/// Makes a module that has just been allocated a copy of `original`.
pub fn initialize_copy(vm: &mut Vm, copy: RClass, original: RClass) -> Result<RClass> {
    if copy == original {
        return Ok(copy);
    }
    copy.check_frozen(vm)?;
    if copy.is_class() != original.is_class() {
        raise!(TypeError, "initialize_copy should take same class object");
    }
    if copy.is_class() {
        if original == classes::BasicObject.get() {
            raise!(TypeError, "can't copy the root class");
        } else if is_initialized(copy) {
            raise!(TypeError, "already initialized class");
        } else if original.is_singleton() {
            raise!(TypeError, "can't copy singleton class");
        }
        original.superclass().into_iter().for_each(|superclass| copy.set_superclass(superclass));
        copy.set_allocator(original.allocator());
    }
    copy_contents(original, copy);
    copy_singleton_class(original.value(), copy.value()).map(|()| copy)
}
