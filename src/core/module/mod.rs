//! Module and Class: what a program can ask of them and do to them.

pub mod ancestry;
pub mod boxes;
pub mod class;
pub mod constants;
pub mod copy;
pub mod definitions;
pub mod evaluation;
pub mod names;
pub mod reflection;
pub mod spelling;
pub mod variables;
pub mod visibility;

use balas_vm::prelude::*;

#[init]
fn define_allocators(_: &mut Vm) -> Result<()> {
    let (module, class) = (classes::Module.get(), classes::Class.get());
    module.set_allocator(Allocator::Native(|_, class| Ok(RClass::new_module(class).value())));
    class.set_allocator(Allocator::Native(|_, _| Ok(RClass::new_class(None).value())));
    module.singleton_class()?.undefine(id!("allocate"));
    for name in ["module_function", "refine", "prepend_features", "append_features", "extend_object"] {
        class.undefine(balas_vm::symbol::intern(name));
    }
    Ok(())
}

#[method(Module, private)]
pub fn initialize(vm: &mut Vm, module: RClass, block: Block) -> Result<()> {
    if block.is_given() {
        evaluation::module_exec(vm, module, Args::new(&[module.value()]).with_block(block))?;
    }
    Ok(())
}

#[method(Module, "included", "extended", "prepended", "const_added", private)]
fn ignore_hook(_: Value, _: Value) {}

#[method(Module, "method_added", "method_removed", "method_undefined", private)]
fn ignore_method_hook(_: Value, _: Value) {}

#[method(Module, "==")]
fn equal(module: Value, other: Value) -> bool {
    module == other
}

#[method(Module, "===")]
fn case_equal(module: RClass, object: Value) -> bool {
    object.is_a(module)
}

#[method(Module)]
fn freeze(vm: &mut Vm, module: RClass) -> Result<Value> {
    crate::load::gems::prepare_to_freeze(vm, module).map(|()| module.value().freeze())
}

#[method(Module, "singleton_class?")]
fn is_singleton_class(module: RClass) -> bool {
    module.is_singleton()
}

#[method(Module, singleton)]
fn nesting(vm: &mut Vm, _: Value) -> RArray {
    let scopes = vm.caller_frame().into_iter().flat_map(|frame| frame.context().cref.lexical());
    scopes.filter(|scope| scope.parent.is_some()).map(|scope| scope.definee().unwrap_or(scope.module())).collect()
}
