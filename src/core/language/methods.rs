//! `def`, `alias` and `undef`.

use std::cell::RefCell;

use balas_vm::call::VERBOSE;
use balas_vm::code::MethodCode;
use balas_vm::heap::{Map, new_map};
use balas_vm::prelude::*;

use super::{code_operand, context_here};
use crate::exception::warning::STRICT_UNUSED_BLOCK;

/// Whether the context's lexical scope is its method's own, where a bare `private` outside has no effect.
pub fn is_in_method_body(context: Context) -> bool {
    context.found.is_some_and(|found| matches!(found.method.body, Body::Bytecode(_, cref) if cref == context.cref))
}

/// A call may pass a block to any method of such a name without meaning it for this one.
static NAMES_THAT_USE_BLOCKS: Locked<RefCell<Map<Id, ()>>> = Locked::new(RefCell::new(new_map()));

pub(super) fn note_block_user(name: Id) {
    NAMES_THAT_USE_BLOCKS.borrow_mut().insert(name, ());
}

fn method_body(name: Id, code: Value) -> Result<MethodCode> {
    let code = code.cast::<MethodCode>().ok_or_else(|| err!(TypeError, "not the body of a method"))?;
    // The builtins were compiled in another process.
    if code.uses_block && code.source.is_builtin {
        note_block_user(name);
    }
    Ok(code)
}

/// Warns of a literal `block` that goes to a `method` which has no use for one, once for each method.
#[primitive]
fn warn_unused_block(vm: &mut Vm, block: Value, method: Value) -> Result<()> {
    let (block, Some(method)) = (code_operand(block)?, method.cast::<Method>()) else { return Ok(()) };
    let is_suspect =
        || VERBOSE.get().is_truthy() && !NAMES_THAT_USE_BLOCKS.borrow().contains_key(&method.original_name);
    if let Some(code) = method.def_code()
        && (STRICT_UNUSED_BLOCK.get() || is_suspect())
        && method.name != id!("initialize")
        && !block.source.is_builtin
        && code.attachment.get().is_undef()
    {
        code.attachment.set(Value::TRUE);
        let name = String::from_utf8_lossy(&balas_vm::backtrace::qualified_name(method)).into_owned();
        let (path, line) = (code.source.path, code.bytecode.span.first_line);
        vm.warn(&format!("the block passed to '{name}' defined at {path}:{line} may be ignored"))?;
    }
    Ok(())
}

#[primitive]
fn def_method(vm: &mut Vm, name: Id, code: Value) -> Result<Id> {
    let (code, context) = (method_body(name, code)?, context_here(vm));
    let (cref, owner) = (context.cref, context.cref.definee()?);
    let method =
        |owner, visibility| Method::create(owner, name, Body::Bytecode(code, cref), visibility, code.source.is_builtin);
    if is_in_method_body(context) {
        owner.add_method(vm, method(owner, Visibility::Public))?;
    } else if cref.is_module_function.get() {
        owner.add_method(vm, method(owner, Visibility::Private))?;
        let singleton = owner.singleton_class()?;
        singleton.add_method(vm, method(singleton, Visibility::Public))?;
    } else {
        owner.add_method(vm, method(owner, cref.visibility.get()))?;
    }
    Ok(name)
}

#[primitive]
fn def_singleton_method(vm: &mut Vm, object: Value, name: Id, code: Value) -> Result<Id> {
    let (code, owner) = (method_body(name, code)?, object.singleton_class()?);
    let body = Body::Bytecode(code, context_here(vm).cref);
    owner.add_method(vm, Method::create(owner, name, body, Visibility::Public, code.source.is_builtin))?;
    Ok(name)
}

/// The method that `alias` or `undef` refers to. A module also sees Object's, and a refinement those it refines.
fn existing_method(module: RClass, name: Id, sees_object: bool) -> Result<Method> {
    let fallback =
        super::refinements::target(module).or((sees_object && !module.is_class()).then(|| classes::Object.get()));
    match module.lookup(name).or_else(|| fallback?.lookup(name)) {
        Some(found) => Ok(found.method()),
        None => {
            let shown = module.attached().and_then(Value::cast::<RClass>).filter(|_| !sees_object).unwrap_or(module);
            let kind = if module.is_class() { "class" } else { "module" };
            Err(err!(NameError, "undefined method '{}' for {kind} '{shown}'", name.symbol()).about(module, name))
        }
    }
}

pub fn alias(vm: &mut Vm, module: RClass, new_name: Id, old_name: Id) -> Result<()> {
    module.check_modifiable(vm)?;
    crate::load::gems::prepare_to_copy(vm, old_name)?;
    let method = existing_method(module, old_name, true)?;
    method.is_shared.set(true);
    // As in C, each name of a builtin is a method in its own right, and backtraces show the one that was called.
    let original_name = if vm.is_booting() && method.owner == module { new_name } else { method.original_name };
    module.add_method(
        vm,
        method.edited(|copy| (copy.name, copy.owner, copy.original_name) = (new_name, module, original_name)),
    )
}

/// Warns of `action` on a method that the runtime relies on.
pub fn warn_if_essential(vm: &mut Vm, action: &str, name: Id) -> Result<()> {
    if [id!("object_id"), id!("__id__"), id!("__send__"), id!("initialize")].contains(&name) {
        vm.warn(&format!("{action} '{}' may cause serious problems", name.symbol()))?;
    }
    Ok(())
}

pub fn undefine(vm: &mut Vm, module: RClass, name: Id) -> Result<()> {
    module.check_modifiable(vm)?;
    warn_if_essential(vm, "undefining", name)?;
    existing_method(module, name, false)?;
    module.undefine(name);
    module.call_method_hook(vm, [id!("method_undefined"), id!("singleton_method_undefined")], name)
}

#[primitive]
fn alias_keyword(vm: &mut Vm, new_name: Id, old_name: Id) -> Result<()> {
    alias(vm, context_here(vm).cref.definee()?, new_name, old_name)
}

#[primitive]
fn undef_keyword(vm: &mut Vm, name: Id) -> Result<()> {
    undefine(vm, context_here(vm).cref.definee()?, name)
}
