//! The methods of `self` at the top level, which stand in for those of Object.

use balas_vm::call::main_object;
use balas_vm::object::proc::NativeBlock;
use balas_vm::prelude::*;

use crate::module::{ancestry, definitions, visibility};

/// Object, or the module of a `load` that wraps the calling file.
fn top_module(vm: &Vm) -> RClass {
    let scopes = vm.caller_frame().into_iter().flat_map(|frame| frame.context().cref.lexical());
    let is_wrapped = vm.caller_frame().is_some_and(|frame| frame.receiver() != main_object());
    scopes
        .filter(|scope| is_wrapped && scope.parent.is_some())
        .last()
        .map_or(classes::Object.get(), |scope| scope.module())
}

type Function = fn(&mut Vm, RClass, &Args) -> Result<Value>;

#[derive(Trace)]
struct TopLevelMethod(#[untraced] Function, Visibility);

impl NativeBlock for TopLevelMethod {
    fn call(&self, vm: &mut Vm, _: Option<Value>, args: &Args) -> Result<Value> {
        self.0(vm, top_module(vm), args)
    }

    /// The public ones take no arguments.
    fn arity(&self) -> i64 {
        if self.1 == Visibility::Public { 0 } else { -1 }
    }
}

#[init]
fn define_methods(_: &mut Vm) -> Result<()> {
    let singleton = main_object().singleton_class()?;
    let define = |name, visibility, function: Function| {
        let body = Body::Proc(RProc::from_native(TopLevelMethod(function, visibility)));
        singleton.insert_method(Method::create(singleton, balas_vm::symbol::intern(name), body, visibility, true));
    };
    for name in ["to_s", "inspect"] {
        define(name, Visibility::Public, |_, _, args| match args.values().len() {
            0 => Ok(RString::ascii("main").value()),
            count => Err(balas_vm::error::arity_error(count, 0, 0)),
        });
    }
    define("public", Visibility::Private, |vm, top, args| {
        visibility::declare(vm, top, args.values(), Visibility::Public)
    });
    define("private", Visibility::Private, |vm, top, args| {
        visibility::declare(vm, top, args.values(), Visibility::Private)
    });
    define("include", Visibility::Private, |vm, top, args| ancestry::include(vm, top.value(), args.values()));
    define("define_method", Visibility::Private, |vm, top, args| vm.call_with(top.value(), id!("define_method"), args));
    define("ruby2_keywords", Visibility::Private, |vm, top, args| {
        definitions::ruby2_keywords(vm, top, args.values()).map(Value::from)
    });
    Ok(())
}
