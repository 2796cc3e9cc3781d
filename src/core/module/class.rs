//! What a Class adds to a Module: a superclass and instances.

use balas_vm::prelude::*;

/// False for what `Class.allocate` returns.
pub fn is_initialized(class: RClass) -> bool {
    class.superclass().is_some() || class == classes::BasicObject.get()
}

/// The class that `value` is, if a class may inherit from it.
pub fn expect_superclass(value: Value) -> Result<RClass> {
    expect_class(value).and_then(check_inheritable)
}

/// The class that was given as a superclass.
pub fn expect_class(value: Value) -> Result<RClass> {
    let class = value.cast::<RClass>().filter(|class| class.is_class());
    class.ok_or_else(|| {
        err!(TypeError, "superclass must be an instance of Class (given an instance of {})", value.class())
    })
}

pub fn check_inheritable(class: RClass) -> Result<RClass> {
    match class {
        _ if class.is_singleton() => raise!(TypeError, "can't make subclass of singleton class"),
        _ if class == classes::Class.get() => raise!(TypeError, "can't make subclass of Class"),
        _ if !is_initialized(class) => raise!(TypeError, "can't inherit uninitialized class"),
        _ => Ok(class),
    }
}

#[method(Class, private)]
fn initialize(vm: &mut Vm, class: RClass, superclass: Option<Value>, block: Block) -> Result<RClass> {
    if is_initialized(class) {
        raise!(TypeError, "already initialized class");
    }
    let superclass = superclass.map_or(Ok(classes::Object.get()), expect_superclass)?;
    class.set_superclass(superclass);
    vm.call(superclass, id!("inherited"), &[class.value()])?;
    super::initialize(vm, class, block).map(|()| class)
}

#[method(Class, private)]
fn inherited(_: Value, _: Value) {}

#[method(Class)]
fn allocate(vm: &mut Vm, class: RClass) -> Result<Value> {
    if class.dispatch_class().lookup(id!("allocate")).is_none() {
        raise!(TypeError, "calling allocation for {class} is prohibited");
    }
    class.allocate(vm)
}

#[method(Class, "allocate", singleton)]
fn allocate_class(_: Value) -> RClass {
    RClass::new_class(None)
}

#[method(Class)]
pub fn superclass(class: RClass) -> Result<Option<RClass>> {
    if !is_initialized(class) {
        raise!(TypeError, "uninitialized class");
    }
    Ok(class.superclass())
}

#[method(Class)]
pub fn subclasses(class: RClass) -> RArray {
    class.subclasses().iter().rev().copied().collect()
}

#[method(Class)]
pub fn attached_object(class: RClass) -> Result<Value> {
    class.attached().ok_or_else(|| err!(TypeError, "'{class}' is not a singleton class"))
}
