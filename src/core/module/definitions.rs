//! Defining and removing methods by name.

use balas_vm::prelude::*;

use super::spelling::is_identifier;
use super::visibility::{add_module_function, defining_scope};
use crate::language::methods;
use crate::method::MethodObject;

#[derive(Clone, Copy)]
struct Accessors {
    reader: bool,
    writer: bool,
}

/// Defines a reader, a writer or both for `@name`, and returns their names.
fn define_attribute(
    vm: &mut Vm,
    module: RClass,
    name: Symbol,
    Accessors { reader, writer }: Accessors,
    visibility: Visibility,
) -> Result<Vec<Id>> {
    if !is_identifier(name.name()) {
        return Err(err!(NameError, "invalid attribute name '{name}'").about(module, name));
    }
    let spelled = |parts: [&[u8]; 2]| Symbol::new(&parts.concat(), name.name().encoding()).id();
    let is_builtin = vm.is_booting();
    let variable = spelled([if is_builtin { b"%" } else { b"@" }, name.bytes()]);
    let location = Value::from(vm.source_position());
    let reader = reader.then(|| (name.id(), Body::IvarReader(variable)));
    let writer = writer.then(|| (spelled([name.bytes(), b"="]), Body::IvarWriter(variable)));
    let define = |(name, body)| {
        let method = Method::create(module, name, body, visibility, is_builtin);
        module.add_method(vm, method.edited(|method| method.location = location)).map(|()| name)
    };
    reader.into_iter().chain(writer).map(define).collect()
}

fn define_attributes(vm: &mut Vm, module: RClass, names: &[Value], kinds: Accessors) -> Result<RArray> {
    let scope = defining_scope(vm, module);
    if scope.is_some_and(|scope| scope.is_module_function.get()) {
        vm.warn_verbose("attribute accessor as module_function")?;
    }
    let visibility = scope.map_or(Visibility::Public, |scope| scope.visibility.get());
    let mut defined = Vec::new();
    for name in names {
        let name = name.to(vm)?;
        defined.extend(define_attribute(vm, module, name, kinds, visibility)?);
    }
    Ok(defined.into_iter().collect())
}

#[method(Module)]
fn attr_reader(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<RArray> {
    define_attributes(vm, module, names, Accessors { reader: true, writer: false })
}

#[method(Module)]
fn attr_writer(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<RArray> {
    define_attributes(vm, module, names, Accessors { reader: false, writer: true })
}

#[method(Module)]
fn attr_accessor(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<RArray> {
    define_attributes(vm, module, names, Accessors { reader: true, writer: true })
}

#[method(Module)]
fn attr(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<RArray> {
    let &[name, writable @ (Value::TRUE | Value::FALSE)] = names else { return attr_reader(vm, module, names) };
    vm.warn_deprecated("optional boolean argument is obsoleted")?;
    define_attributes(vm, module, &[name], Accessors { reader: true, writer: writable.is_truthy() })
}

/// The entry that `define_method(name, body)` or `define_method(name, &block)` would put in `module`.
fn entry_for(module: RClass, name: Id, body: Option<Value>, block: Block, visibility: Visibility) -> Result<Method> {
    let body = body.map_or_else(|| crate::proc::required(block).map(RProc::value), Ok)?;
    if let Some(proc) = body.cast::<RProc>() {
        let lambda = proc.copy(classes::Proc.get()).marked_lambda(true);
        let is_builtin = proc.code.is_some_and(|code| code.source.is_builtin);
        return Ok(Method::create(module, name, Body::Proc(lambda), visibility, is_builtin));
    }
    let source = body
        .cast::<MethodObject>()
        .ok_or_else(|| err!(TypeError, "wrong argument type {} (expected Proc/Method/UnboundMethod)", body.class()))?;
    match source.owner {
        owner if !owner.is_class() || module.inherits_from(owner) => {}
        owner if owner.is_singleton() => raise!(TypeError, "can't bind singleton method to a different class"),
        owner => raise!(TypeError, "bind argument must be a subclass of {owner}"),
    }
    source.context.method().is_shared.set(true);
    Ok(source.context.method().edited(|copy| {
        (copy.name, copy.owner, copy.original_owner, copy.visibility) = (name, module, module, visibility);
    }))
}

#[method(Module)]
pub fn define_method(vm: &mut Vm, module: RClass, name: Id, body: Option<Value>, block: Block) -> Result<Id> {
    let scope = defining_scope(vm, module);
    let method =
        entry_for(module, name, body, block, scope.map_or(Visibility::Public, |scope| scope.visibility.get()))?;
    module.add_method(vm, method)?;
    if scope.is_some_and(|scope| scope.is_module_function.get()) {
        add_module_function(vm, module, method)?;
    }
    Ok(name)
}

#[method(Kernel)]
fn define_singleton_method(vm: &mut Vm, object: Value, name: Id, body: Option<Value>, block: Block) -> Result<Id> {
    let singleton = object.singleton_class()?;
    singleton.add_method(vm, entry_for(singleton, name, body, block, Visibility::Public)?).map(|()| name)
}

#[method(Module)]
fn alias_method(vm: &mut Vm, module: RClass, new_name: Id, old_name: Id) -> Result<Id> {
    methods::alias(vm, module, new_name, old_name).map(|()| new_name)
}

#[method(Module)]
fn undef_method(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<RClass> {
    for name in names {
        let name = name.to(vm)?;
        methods::undefine(vm, module, name)?;
    }
    Ok(module)
}

#[method(Module)]
pub fn remove_method(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<RClass> {
    for name in names {
        let name: Id = name.to(vm)?;
        module.check_modifiable(vm)?;
        methods::warn_if_essential(vm, "removing", name)?;
        if module.own_method(name).is_none_or(|method| method.is_undefined()) {
            return Err(err!(NameError, "method '{}' not defined in {module}", name.symbol()).about(module, name));
        }
        module.delete_method(name);
        module.call_method_hook(vm, [id!("method_removed"), id!("singleton_method_removed")], name)?;
    }
    Ok(module)
}

#[method(Module, private)]
pub fn ruby2_keywords(vm: &mut Vm, module: RClass, names: &[Value]) -> Result<()> {
    module.check_frozen(vm)?;
    for name in names {
        let name: Id = name.to(vm)?;
        let problem = match module.own_method(name).map(|method| method.body) {
            Some(Body::Bytecode(code, _)) => crate::proc::mark_ruby2_keywords(code.get(), "method"),
            Some(Body::Proc(proc)) if let Some(code) = proc.code => crate::proc::mark_ruby2_keywords(code, "method"),
            None | Some(Body::Undefined) if super::visibility::method_below_prepends(module, name).is_none() => {
                return Err(super::reflection::undefined_method(module, name));
            }
            None | Some(Body::Inherited) => Some("can only set in method defining module".into()),
            Some(_) => Some("method not defined in Ruby".into()),
        };
        if let Some(problem) = problem {
            vm.warn(&format!("Skipping set of ruby2_keywords flag for {} ({problem})", name.symbol()))?;
        }
    }
    Ok(())
}
