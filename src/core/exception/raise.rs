//! `raise`: from its arguments to an exception on its way.

use balas_vm::backtrace::Backtrace;
use balas_vm::error::arity_error;
use balas_vm::ivar;
use balas_vm::prelude::*;

use super::{backtrace, is_exception};
use crate::kernel::globals::DEBUG;

/// The exception that `raise(*args)` stands for, not counting `cause:`. With no arguments it is nil.
pub fn make_exception(vm: &mut Vm, args: Args) -> Result<Value> {
    let values = args.values();
    let source = match *values {
        [] => return Ok(Value::NIL),
        [only]
            if !only.is::<RClass>()
                && let Some(message) = only.try_string(vm)? =>
        {
            return classes::RuntimeError.get().new_instance(vm, &Args::new(&[message.value()]));
        }
        [source] | [source, _] | [source, _, _] => source,
        _ => return Err(arity_error(values.len(), 0, 3)),
    };
    let rest = &values[1..values.len().min(2)];
    let exception = match source.dispatch_class().lookup(id!("exception")) {
        Some(found) => {
            vm.invoke(found, source, &Args::new(rest).with_keywords(args.has_keywords && values.len() == 2))?
        }
        None => vm
            .try_call(source, id!("exception"), rest)?
            .ok_or_else(|| err!(TypeError, "exception class/object expected"))?,
    };
    if !is_exception(exception) {
        raise!(TypeError, "exception object expected");
    }
    if let Some(lines) = values.get(2) {
        vm.call(exception, id!("set_backtrace"), &[*lines])?;
    }
    Ok(exception)
}

/// The exception that `raise(*args)` stands for, with the `cause:` if one was given. With no arguments it is nil.
fn from_arguments(vm: &mut Vm, args: Args) -> Result<Value> {
    let (positional, keywords) = args.split_keywords();
    let Some((others, cause)) = keywords.0.zip(keywords.get(id!("cause"))) else { return make_exception(vm, args) };
    let others = others.dup();
    others.remove_immediate(sym!("cause"));
    let values = Values::joined(&[positional, &[others.value()]])?;
    let exception = make_exception(vm, Args::new(&values).with_keywords(true))?;
    if exception.is_nil() {
        raise!(ArgumentError, "only cause is given with no arguments");
    } else if !cause.is_nil() && !is_exception(cause) {
        raise!(TypeError, "exception object expected");
    } else if cause != exception {
        if causes(cause).any(|earlier| earlier == exception) {
            raise!(ArgumentError, "circular causes");
        }
        if !exception.is_frozen() && (!cause.is_nil() || ivar::find(exception, id!("%cause")).is_none()) {
            ivar::store(exception, id!("%cause"), cause);
        }
    }
    Ok(exception)
}

/// `exception` and what caused it, latest first. An extension can close the chain into a cycle: then it ends once it
/// has been all the way round, which shows when it meets a second walker that goes half as fast.
fn causes(exception: Value) -> impl Iterator<Item = Value> {
    let walk = || std::iter::successors(exception.non_nil(), |exception| exception.ivar(id!("%cause")).non_nil());
    let behind = walk().flat_map(|cause| [cause; 2]);
    walk().take(1).chain(walk().skip(1).zip(behind).take_while(|(ahead, behind)| ahead != behind).map(|pair| pair.0))
}

/// How far a plain `raise` looks for itself among the causes of `$!`, so that its cost is bounded.
const ADOPTION_REACH: usize = 1000;

/// Makes `$!` the cause of an exception that has none yet.
fn adopt_cause(vm: &Vm, exception: Value) {
    let cause = vm.errinfo();
    if !exception.is_frozen()
        && ivar::find(exception, id!("%cause")).is_none()
        && causes(cause).take(ADOPTION_REACH).all(|it| it != exception)
    {
        ivar::store(exception, id!("%cause"), cause);
    }
}

/// Raises `exception` from the frame that is `skip` away from the innermost.
pub fn start(vm: &mut Vm, exception: Value, skip: usize) -> Error {
    adopt_cause(vm, exception);
    let class = exception.dispatch_class();
    let mut record = || {
        let is_plain = class.has_builtin(id!("backtrace"));
        let present =
            if is_plain { exception.ivar(id!("%backtrace")) } else { vm.call(exception, id!("backtrace"), &[])? };
        if present.is_nil() && !exception.is_frozen() {
            ivar::store(exception, id!("%backtrace"), Backtrace::capture(skip, usize::MAX).value());
            if !class.has_builtin(id!("set_backtrace")) {
                vm.call(exception, id!("set_backtrace"), &[backtrace::backtrace(exception)])?;
            }
        }
        if DEBUG.get().is_truthy() && !exception.is_a(classes::SystemExit.get()) {
            let place = vm.source_position().map(|(path, line)| format!(" at {path}:{line}")).unwrap_or_default();
            let text = format!("Exception '{}'{place} - {}\n", exception.class(), vm.to_s(exception)?);
            super::write_error(vm, RString::utf8(text))?;
        }
        Ok(())
    };
    record().err().unwrap_or(Error::from_value(exception))
}

fn unhandled(vm: &mut Vm) -> Result<Value> {
    classes::RuntimeError.get().new_instance(vm, &Args::new(&[RString::ascii("").value()]))
}

/// The exception of `Thread#raise` or `Fiber#raise`, whose cause comes from the caller.
pub fn for_another_stack(vm: &mut Vm, args: Args) -> Result<Value> {
    let exception = from_arguments(vm, args)?.non_nil().map_or_else(|| unhandled(vm), Ok)?;
    adopt_cause(vm, exception);
    Ok(exception)
}

#[method(Kernel, "raise", "fail", module_function)]
fn kernel_raise(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let exception = from_arguments(vm, args)?.non_nil().or(vm.errinfo().non_nil()).map_or_else(|| unhandled(vm), Ok)?;
    Err(start(vm, exception, 1))
}
