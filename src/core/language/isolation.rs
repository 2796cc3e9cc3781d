//! What code in a Ractor other than the main one may not touch.

use balas_bytecode::Op;
use balas_vm::class::constant::{self, HAS_RACTORS};
use balas_vm::code::RCode;
use balas_vm::prelude::*;

use crate::thread::sharing::is_shareable;

/// The core library's own code is trusted.
#[inline]
fn is_isolated(vm: &Vm) -> bool {
    HAS_RACTORS.get()
        && !crate::thread::current().ractor.get().is_nil()
        && vm.frame().is_some_and(|frame| !frame.is_builtin())
}

#[inline]
pub(super) fn check_global(vm: &Vm, name: Id) -> Result<()> {
    const UNSHARED: &str =
        "$stdin $stdout $stderr $> $VERBOSE $-v $-w $-W $DEBUG $-d $-p $-l $-a $! $@ $~ $_ $? $$ $/ $-0";
    if is_isolated(vm) && !UNSHARED.split(' ').any(|allowed| allowed.as_bytes() == name.bytes()) {
        raise!(RactorIsolationError, "can not access global variable {} from non-main Ractor", name.symbol());
    }
    Ok(())
}

#[inline]
pub(super) fn check_class_variable(vm: &Vm, module: RClass, name: Id) -> Result<()> {
    if is_isolated(vm) {
        raise!(
            RactorIsolationError,
            "can not access class variables from non-main Ractors ({} from {module})",
            name.symbol()
        );
    }
    Ok(())
}

pub(super) fn check_new_constant(vm: &Vm, value: Value) -> Result<()> {
    if is_isolated(vm) && !is_shareable(value)? {
        raise!(RactorIsolationError, "can not set constants with non-shareable objects by non-main Ractors");
    }
    Ok(())
}

/// Returns whether every Ractor may read the constant, so that it can be cached.
#[primitive]
fn check_constant_access(vm: &mut Vm, owner: RClass, name: Id, value: Value) -> Result<bool> {
    if is_shareable(value)? || (owner == classes::Object.get() && name == id!("ENV")) {
        return Ok(true);
    } else if is_isolated(vm) {
        raise!(
            RactorIsolationError,
            "can not access non-shareable objects in constant {owner}::{} by non-main ractor.",
            name.symbol()
        );
    }
    Ok(vm.frame().is_some_and(|frame| frame.is_builtin()))
}

/// The locals that `code`, which is `level` blocks inside the body of a Ractor, reaches outside that body.
fn outer_names(code: RCode, level: u16, names: &mut indexmap::IndexSet<Id>) {
    for op in &code.bytecode.ops {
        if let Op::GetOuter { depth, slot, .. } | Op::SetOuter { depth, slot, .. } = *op
            && depth > level
            && let Some(owner) = std::iter::successors(Some(code), |code| code.parent.get()).nth(depth.into())
        {
            names.extend(owner.bytecode.locals.get(usize::from(slot) - 1).copied().flatten());
        }
    }
    code.children.iter().filter(|child| child.is_nested()).for_each(|child| outer_names(*child, level + 1, names));
}

/// Refuses a body that closes over locals, and starts checking what Ractors touch.
#[primitive]
fn isolate_body(body: RProc) -> Result<()> {
    let mut names = indexmap::IndexSet::new();
    body.code.into_iter().for_each(|code| outer_names(code, 0, &mut names));
    if !names.is_empty() {
        let names: Vec<_> = names.iter().map(|name| name.symbol().to_string()).collect();
        raise!(ArgumentError, "can not isolate a Proc because it accesses outer variables ({}).", names.join(", "));
    }
    if !HAS_RACTORS.replace(true) {
        // Compiled code reads globals directly, and all of it depends on this name.
        balas_vm::compiled::discard_all(balas_vm::compiled::Cause::Isolation);
        let modules = balas_vm::class::select(|_| true);
        modules
            .iter()
            .filter_map(|module| module.cast())
            .flat_map(RClass::own_constant_names)
            .for_each(constant::changed);
    }
    Ok(())
}
