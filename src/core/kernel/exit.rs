//! Ending the program.

use balas_vm::prelude::*;

use crate::exception::{self, report_uncaught, subclasses};

static HANDLERS: Root<Vec<RProc>> = Root::new(Vec::new());

#[primitive]
pub fn at_exit(handler: RProc) -> RProc {
    HANDLERS.with(|handlers| handlers.push(handler));
    handler
}

#[method(Kernel, "at_exit", module_function)]
fn kernel_at_exit(_: Value, block: Block) -> Result<RProc> {
    block.proc().map(at_exit).ok_or_else(|| err!(ArgumentError, "called without a block"))
}

/// The number that true, false or an Integer stands for as an exit status.
pub fn status_code(vm: &mut Vm, status: Value) -> Result<i32> {
    if matches!(status, Value::TRUE | Value::FALSE) { Ok((status == Value::FALSE).into()) } else { status.to(vm) }
}

pub fn system_exit(status: i32, message: impl Into<Value>) -> Error {
    Error::new(classes::SystemExit.get(), message).with(id!("%status"), status)
}

#[method(Kernel, module_function)]
#[method(Process, singleton)]
fn exit(vm: &mut Vm, _: Value, status: Option<Value>) -> Result<Value> {
    Err(system_exit(status_code(vm, status.unwrap_or(Value::TRUE))?, "exit"))
}

#[method(Kernel, "exit!", module_function)]
#[method(Process, "exit!", singleton)]
fn exit_at_once(vm: &mut Vm, _: Value, status: Option<Value>) -> Result<Value> {
    let status = status_code(vm, status.unwrap_or(Value::FALSE))?;
    // SAFETY: it takes any status, and does not return.
    unsafe { libc::_exit(status) }
}

#[method(Kernel, module_function)]
#[method(Process, singleton)]
fn abort(vm: &mut Vm, _: Value, message: Option<RString>) -> Result<Value> {
    let Some(message) = message else {
        vm.errinfo().non_nil().into_iter().for_each(|error| report_uncaught(vm, Error::from_value(error)));
        return Err(system_exit(1, "exit"));
    };
    let stderr = exception::stderr(vm)?;
    vm.call(stderr, id!("puts"), &[message.value()])?;
    Err(system_exit(1, message))
}

/// The exit status that an uncaught error asks for; for a signal, its number negated.
fn status_of(error: Error) -> i32 {
    match error.exception() {
        Some(exit) if exit.is_a(classes::SystemExit.get()) => subclasses::status(exit),
        Some(signal) if signal.is_a(classes::SignalException.get()) => {
            signal.ivar(id!("%signo")).as_fixnum().map_or(1, |number| -number as i32)
        }
        Some(_) => 1,
        None => 0,
    }
}

/// Runs the `at_exit` handlers, last first, and reports those that fail. Returns the last such error.
fn run_handlers(vm: &mut Vm) -> Option<Error> {
    let mut failure = None;
    while let Some(handler) = HANDLERS.with(Vec::pop) {
        if let Err(error) = handler.call(vm, &[]).map_err(Error::surfaced) {
            report_uncaught(vm, error);
            error.exception().into_iter().for_each(|exception| vm.set_errinfo(exception));
            failure = Some(error);
        }
    }
    failure
}

/// Does everything that follows the main script, and returns what [`status_of`] does.
pub fn finish(vm: &mut Vm, outcome: Result<()>) -> i32 {
    let error = outcome.err().map(Error::surfaced);
    vm.set_errinfo(error.and_then(Error::exception).unwrap_or_default());
    let trap = balas_vm::native::find_primitive(id!("run_exit_trap"));
    let trap_error = trap.and_then(|_| vm.primitive(id!("run_exit_trap"), &[]).err());
    trap_error.into_iter().for_each(|error| report_uncaught(vm, error));
    let late_error = run_handlers(vm).or(trap_error);
    crate::thread::shut_down(vm);
    error.into_iter().for_each(|error| report_uncaught(vm, error));
    crate::gc::finalizers::run_all(vm);
    let is_explicit =
        |error: &Error| error.is_a(classes::SystemExit.get()) || error.is_a(classes::SignalException.get());
    late_error.filter(is_explicit).or(error.filter(is_explicit)).or(late_error).or(error).map_or(0, status_of)
}
