//! Catching, ensuring and resuming the ways in which control leaves C.

use balas_core::fiber;
use balas_vm::error::Jump;
use balas_vm::execution::CURRENT;
use balas_vm::ivar;

use crate::block::{BlockFunction, thunk};
use crate::prelude::*;

pub type BodyFunction = extern "C" fn(Opaque) -> Value;
pub type RescueFunction = Option<extern "C" fn(Opaque, Value) -> Value>;
pub type RecursiveFunction = extern "C" fn(Value, Opaque, c_int) -> Value;

const TAG_RETURN: c_int = 1;
const TAG_BREAK: c_int = 2;
const TAG_RAISE: c_int = 6;
const TAG_THROW: c_int = 7;
const TAG_FATAL: c_int = 8;

/// C's `errinfo`: the error that C has stopped on this fiber and not yet dealt with, or nil. `$!` shows it only when
/// no `rescue` of Ruby's is in progress.
fn stopped() -> Value {
    fiber::current().value().ivar(id!("%stopped"))
}

pub(crate) fn set_stopped(vm: &mut Vm, error: Value) {
    let previous = stopped();
    if previous != error {
        ivar::store(fiber::current().value(), id!("%stopped"), error);
        if vm.errinfo().is_nil() || vm.errinfo() == previous {
            vm.set_errinfo(Error::from_value(error).exception().into());
        }
    }
}

/// Keeps an error for `rb_jump_tag`, and returns the state that stands for it.
pub(crate) fn suspend(vm: &mut Vm, error: Error) -> c_int {
    set_stopped(vm, error.value());
    match error.as_jump() {
        None => TAG_RAISE,
        Some(Jump::Return { .. }) => TAG_RETURN,
        Some(Jump::Break { .. } | Jump::Stop { .. }) => TAG_BREAK,
        Some(Jump::Throw { .. }) => TAG_THROW,
        Some(Jump::Kill | Jump::Fatal(_)) => TAG_FATAL,
    }
}

/// The error that [`suspend`] returned `state` for.
pub(crate) fn resume(state: c_int) -> Error {
    stopped().non_nil().map_or_else(|| err!(LocalJumpError, "unknown longjmp status {state}"), Error::from_value)
}

/// Runs `body` as `rb_protect` does.
#[inline]
pub(crate) fn protect(state: Out<c_int>, body: impl FnOnce(&mut Vm) -> Result<Value>) -> Value {
    from_c(|vm| {
        let result = body(vm);
        state.set(result.err().map_or(0, |error| suspend(vm, error)));
        Ok(result.unwrap_or_default())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_protect(body: BodyFunction, data: Opaque, state: Out<c_int>) -> Value {
    protect(state, |vm| body.run(vm, (data,)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_jump_tag(state: c_int) -> ! {
    fail(|_| Ok(resume(state)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_errinfo() -> Value {
    Error::from_value(stopped()).surfaced().exception().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_errinfo(exception: Value) {
    from_c(|vm| {
        if !exception.is_nil() && !exception.is_a(classes::Exception.get()) {
            raise!(TypeError, "assigning non-exception to $!");
        }
        set_stopped(vm, exception);
        Ok(())
    })
}

/// Runs `handler` with `$!` set to the exception of `error`, if it is one.
fn handling(vm: &mut Vm, error: Option<Error>, handler: impl FnOnce(&mut Vm) -> Result<Value>) -> Result<Value> {
    let (outer, outer_stopped) = (vm.errinfo(), stopped());
    if let Some(exception) = error.and_then(Error::exception) {
        set_stopped(vm, exception);
        vm.set_errinfo(exception);
    }
    let result = handler(vm);
    set_stopped(vm, outer_stopped);
    vm.set_errinfo(outer);
    result
}

fn rescue(
    body: BodyFunction,
    data: Opaque,
    handler: RescueFunction,
    handler_data: Opaque,
    handled: impl Iterator<Item = Value>,
) -> Value {
    from_c(|vm| {
        let error = match body.run(vm, (data,)) {
            Ok(result) => return Ok(result),
            Err(error) => error,
        };
        let exception = error.exception().ok_or(error)?;
        for class in handled {
            if exception.is_a(crate::module::to_module(class)?) {
                let run =
                    |vm: &mut Vm| handler.map_or(Ok(Value::NIL), |handler| handler.run(vm, (handler_data, exception)));
                return handling(vm, Some(error), run);
            }
        }
        Err(error)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_rescue(body: BodyFunction, data: Opaque, handler: RescueFunction, handler_data: Opaque) -> Value {
    rescue(body, data, handler, handler_data, std::iter::once(classes::StandardError.get().value()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_vrescue2(
    body: BodyFunction,
    data: Opaque,
    handler: RescueFunction,
    handler_data: Opaque,
    handled: &mut VaList,
) -> Value {
    let handled = std::iter::repeat_with(|| handled.value()).take_while(|class| *class != Value::FALSE);
    rescue(body, data, handler, handler_data, handled)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_rescue2(
    body: BodyFunction,
    data: Opaque,
    handler: RescueFunction,
    handler_data: Opaque,
    rest: Ellipsis,
) -> Value {
    variadic!(4, rb_vrescue2)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ensure(body: BodyFunction, data: Opaque, cleanup: BodyFunction, cleanup_data: Opaque) -> Value {
    from_c(|vm| {
        let result = body.run(vm, (data,));
        handling(vm, result.err(), |vm| cleanup.run(vm, (cleanup_data,))).and(result)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_catch(tag: Text, function: BlockFunction, data: Opaque) -> Value {
    let tag =
        if tag.optional().is_some() { tag.id().value() } else { balas_vm::object::new_object(classes::Object.get()) };
    rb_catch_obj(tag, function, data)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_catch_obj(tag: Value, function: BlockFunction, data: Opaque) -> Value {
    let body = |vm: &mut Vm| function.run(vm, (tag, data, 1, std::ptr::from_ref(&tag), Value::NIL));
    from_c(|vm| balas_core::kernel::control::catching(vm, tag, body))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_throw(tag: Text, value: Value) -> ! {
    rb_throw_obj(tag.id().value(), value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_throw_obj(tag: Value, value: Value) -> ! {
    fail_in_kernel(id!("throw"), &[tag, value])
}

/// Calls a function of Kernel that does not return.
pub(crate) fn fail_in_kernel(name: Id, values: &[Value]) -> ! {
    fail(|vm| call_kernel(vm, name, values).map(|_| err!(RuntimeError, "Kernel.{} returned", name.symbol())))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_exit(status: c_int) -> ! {
    fail_in_kernel(id!("exit"), &[status.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_exit(argc: c_int, argv: Items<Value>) -> ! {
    fail_in_kernel(id!("exit"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_abort(argc: c_int, argv: Items<Value>) -> ! {
    fail_in_kernel(id!("abort"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_end_proc(function: extern "C" fn(Opaque), data: Opaque) {
    let handler = thunk(data, move |vm, _| function.run(vm, (data,)).map(Value::from));
    from_c(|_| handler.required().map(balas_core::kernel::exit::at_exit));
}

/// Calls `function`, telling it whether this method is already at work on the same objects. If `restart`, recursion
/// instead abandons the outermost call and makes it again as a recursive one.
fn exec_recursive(function: RecursiveFunction, object: Value, paired: Value, data: Opaque, restart: bool) -> Value {
    let kind = crate::call::rb_frame_this_func().get();
    let run = |vm: &mut Vm, is_recursive: bool| function.run(vm, (object, data, is_recursive.into()));
    let guarded = |vm: &mut Vm| match vm.guard_recursion(kind, object, paired, |vm| run(vm, false))? {
        Some(result) => Ok(result),
        None if restart => Err(Error::jump(Jump::Stop { token: kind.value(), value: Value::NIL })),
        None => run(vm, true),
    };
    from_c(|vm| {
        if !restart {
            return guarded(vm);
        }
        match vm.guard_recursion(kind, Value::UNDEF, Value::UNDEF, guarded) {
            Ok(outermost) => outermost.map_or_else(|| guarded(vm), Ok),
            Err(error) if matches!(error.as_jump(), Some(Jump::Stop { token, .. }) if token == kind.value()) => {
                run(vm, true)
            }
            Err(error) => Err(error),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_exec_recursive(function: RecursiveFunction, object: Value, data: Opaque) -> Value {
    exec_recursive(function, object, Value::NIL, data, false)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_exec_recursive_paired(
    function: RecursiveFunction,
    object: Value,
    paired: Value,
    data: Opaque,
) -> Value {
    exec_recursive(function, object, paired, data, false)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_exec_recursive_outer(function: RecursiveFunction, object: Value, data: Opaque) -> Value {
    exec_recursive(function, object, Value::NIL, data, true)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_exec_recursive_paired_outer(
    function: RecursiveFunction,
    object: Value,
    paired: Value,
    data: Opaque,
) -> Value {
    exec_recursive(function, object, paired, data, true)
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_stack_check() -> c_int {
    (balas_machine::stack_pointer() < CURRENT.stack_limit.get() + (16 << 10)).into()
}

/// The words of this fiber's stack that are in use, and the lowest of them.
#[unsafe(no_mangle)]
pub extern "C" fn ruby_stack_length(lowest: Out<*mut Value>) -> usize {
    let top = balas_machine::stack_pointer();
    lowest.set(top as *mut Value);
    CURRENT.stack_end.get().saturating_sub(top) / size_of::<Value>()
}
