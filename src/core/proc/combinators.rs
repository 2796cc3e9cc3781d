//! Procs made of other callables: `curry`, `>>` and `<<`.

use balas_vm::convert::Nilable;
use balas_vm::error::arity_error;
use balas_vm::object::proc::NativeBlock;
use balas_vm::prelude::*;

use super::signature::Signature;
use crate::method::{self, MethodObject};

#[derive(Trace)]
struct Curried {
    proc: RProc,
    passed: Values,
    needed: i64,
}

impl Curried {
    /// Calls the Proc if it has its arguments, and otherwise waits for more.
    fn advance(self, vm: &mut Vm, block: Block) -> Result<Value> {
        if self.passed.len() as i64 >= self.needed {
            return self.proc.call_with(vm, &Args::new(&self.passed).with_block(block));
        }
        Ok(self.into_proc())
    }

    fn into_proc(self) -> Value {
        let is_lambda = self.proc.is_lambda();
        RProc::from_native(self).marked_lambda(is_lambda).value()
    }
}

impl NativeBlock for Curried {
    fn call(&self, vm: &mut Vm, _: Option<Value>, args: &Args) -> Result<Value> {
        Self { passed: Values::joined(&[&self.passed, args.values()])?, ..*self }.advance(vm, args.block)
    }
}

#[method(Proc)]
fn curry(proc: RProc, arity: Option<Nilable<i32>>) -> Result<Value> {
    let (min, max) = Signature::of_proc(proc).range();
    let needed = arity.and_then(|arity| arity.0).map_or(min, i64::from);
    if proc.is_lambda() && (needed < min || max.is_some_and(|max| needed > max)) {
        return Err(arity_error(needed.max(0) as usize, min as usize, max.map_or(usize::MAX, |max| max as usize)));
    }
    Ok(Curried { proc, passed: Values::new(), needed }.into_proc())
}

#[method(Method, "curry")]
fn curry_method(bound: MethodObject, arity: Option<Nilable<i32>>) -> Result<Value> {
    curry(method::to_proc(bound), arity)
}

#[derive(Trace)]
struct Composed {
    first: Value,
    second: Value,
}

impl NativeBlock for Composed {
    fn call(&self, vm: &mut Vm, _: Option<Value>, args: &Args) -> Result<Value> {
        let between = run(vm, self.first, args)?;
        run(vm, self.second, &Args::new(&[between]))
    }
}

/// A Proc runs its own body, even if its `call` has been overridden.
#[inline]
fn run(vm: &mut Vm, callable: Value, args: &Args) -> Result<Value> {
    match callable.cast::<RProc>() {
        Some(proc) => proc.call_with(vm, args),
        None => vm.call_with(callable, id!("call"), args),
    }
}

fn compose(vm: &mut Vm, first: Value, second: Value) -> Result<RProc> {
    for callable in [first, second] {
        if !callable.is::<RProc>() && !vm.responds_to(callable, id!("call"), true)? {
            raise!(TypeError, "callable object is expected");
        }
    }
    Ok(RProc::from_native(Composed { first, second }).marked_lambda(first.cast().is_none_or(RProc::is_lambda)))
}

#[method(Proc, ">>")]
fn and_then(vm: &mut Vm, proc: Value, other: Value) -> Result<RProc> {
    compose(vm, proc, other)
}

#[method(Proc, "<<")]
fn after(vm: &mut Vm, proc: Value, other: Value) -> Result<RProc> {
    compose(vm, other, proc)
}

#[method(Method, ">>")]
fn method_and_then(vm: &mut Vm, bound: MethodObject, other: Value) -> Result<RProc> {
    compose(vm, method::to_proc(bound).value(), other)
}

#[method(Method, "<<")]
fn method_after(vm: &mut Vm, bound: MethodObject, other: Value) -> Result<RProc> {
    compose(vm, other, method::to_proc(bound).value())
}
