//! Waiting for children: Process::Status and `$?`.

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;
use balas_vm::{global, ivar};

use crate::io::sys::{self, OrRaise};

/// A Process::Status, which keeps its numbers in the hidden instance variables that Marshal writes.
#[derive(Clone, Copy)]
pub struct Status {
    pub pid: i32,
    pub code: i32,
}

impl FromValue for Status {
    fn from_value(_: &mut Vm, value: Value) -> Result<Self> {
        let number = |name| value.ivar(name).as_fixnum().unwrap_or(0) as i32;
        Ok(Self { pid: number(id!("pid")), code: number(id!("status")) })
    }
}

static CLASS: Root<Option<RClass>> = Root::new(None);

fn class() -> RClass {
    CLASS.get_or_init(|| classes::Process.get().define_class("Status", classes::Object.get()))
}

impl From<Status> for Value {
    fn from(status: Status) -> Self {
        let object = balas_vm::object::new_object(class());
        ivar::store(object, id!("status"), status.code.into());
        ivar::store(object, id!("pid"), status.pid.into());
        object.freeze()
    }
}

#[init]
fn define(_: &mut Vm) -> Result<()> {
    class().singleton_class()?.undefine(id!("new"));
    global::define("$?", |_, _| Ok(last()), None);
    Ok(())
}

/// `$?`, which each thread has for itself.
pub fn last() -> Value {
    crate::thread::current().value().ivar(id!("%last_status"))
}

pub fn set_last(status: Value) {
    ivar::store(crate::thread::current().value(), id!("%last_status"), status);
}

#[method(Process, singleton)]
fn last_status(_: Value) -> Value {
    last()
}

/// `None` if `WNOHANG` found no child ready.
pub fn wait_for(vm: &mut Vm, pid: i32, flags: i32) -> Result<std::io::Result<Option<Status>>> {
    if let Some(scheduler) = crate::fiber::scheduler::current(vm).filter(|_| flags & libc::WNOHANG == 0)
        && let Some(status) = vm.try_call(scheduler, id!("process_wait"), &[pid.into(), flags.into()])?
    {
        let status = status.to::<Status>(vm)?;
        return Ok(if status.pid < 0 {
            Err(std::io::Error::from_raw_os_error(libc::ECHILD))
        } else {
            Ok(Some(status))
        });
    }
    let mut code = 0;
    let waited = crate::thread::blocking(vm, || sys::waitpid(pid, &mut code, flags))?;
    Ok(waited.map(|pid| (pid > 0).then_some(Status { pid, code })))
}

/// Waits for a child and sets `$?`. Returns its status word, unless someone else has reaped it.
pub fn reap(vm: &mut Vm, pid: i32) -> Result<Option<i32>> {
    let status = wait_for(vm, pid, 0)?.ok().flatten();
    set_last(status.into());
    Ok(status.map(|status| status.code))
}

#[method(Process, "wait", "waitpid", module_function)]
pub fn wait(vm: &mut Vm, _: Value, pid: Option<i32>, flags: Option<Nilable<i32>>) -> Result<Option<i32>> {
    let status = wait_for(vm, pid.unwrap_or(-1), flags.and_then(|flags| flags.0).unwrap_or(0))?.or_raise(vm)?;
    set_last(status.into());
    Ok(status.map(|status| status.pid))
}

#[method(Process, "wait2", "waitpid2", module_function)]
fn wait_with_status(
    vm: &mut Vm,
    receiver: Value,
    pid: Option<i32>,
    flags: Option<Nilable<i32>>,
) -> Result<Option<(i32, Value)>> {
    Ok(wait(vm, receiver, pid, flags)?.map(|pid| (pid, last())))
}

#[method(Process, module_function)]
fn waitall(vm: &mut Vm, _: Value) -> Result<RArray> {
    let all = RArray::new();
    set_last(Value::NIL);
    while let Ok(Some(status)) = wait_for(vm, -1, 0)? {
        set_last(status.into());
        all.builder().push((status.pid, last()))?;
    }
    Ok(all)
}

#[method(Process::Status, "wait", singleton)]
fn wait_for_status(vm: &mut Vm, _: Value, pid: Option<i32>, flags: Option<Nilable<i32>>) -> Result<Option<Status>> {
    Ok(wait_for(vm, pid.unwrap_or(-1), flags.and_then(|flags| flags.0).unwrap_or(0))?
        .unwrap_or(Some(Status { pid: -1, code: 0 })))
}

#[primitive]
fn reap_child(vm: &mut Vm, pid: i32) -> Result<Value> {
    reap(vm, pid).map(|_| last())
}

/// " exit 1", " SIGKILL (signal 9)" and the like.
pub fn describe(code: i32) -> String {
    let signal = |number| match crate::signal::name_of(number) {
        Some(name) => format!("SIG{name} (signal {number})"),
        None => format!("signal {number}"),
    };
    match code {
        _ if libc::WIFSTOPPED(code) => format!(" stopped {}", signal(libc::WSTOPSIG(code))),
        _ if libc::WIFSIGNALED(code) => {
            format!(" {}{}", signal(libc::WTERMSIG(code)), if libc::WCOREDUMP(code) { " (core dumped)" } else { "" })
        }
        _ => format!(" exit {}", libc::WEXITSTATUS(code)),
    }
}

macro_rules! readers {
    ($status:ident, $code:ident; $($function:ident $name:literal -> $kind:ty = $value:expr;)*) => {$(
        #[method(Process::Status, $name)]
        fn $function($status: Status) -> $kind {
            let $code = $status.code;
            $value
        }
    )*};
}

readers! { status, code;
    to_i "to_i" -> i32 = code;
    to_s "to_s" -> RString = RString::ascii(format!("pid {}{}", status.pid, describe(code)));
    inspect "inspect" -> RString = RString::ascii(format!("#<Process::Status: pid {}{}>", status.pid, describe(code)));
    has_exited "exited?" -> bool = libc::WIFEXITED(code);
    exit_status "exitstatus" -> Option<i32> = libc::WIFEXITED(code).then(|| libc::WEXITSTATUS(code));
    is_success "success?" -> Option<bool> = libc::WIFEXITED(code).then(|| libc::WEXITSTATUS(code) == 0);
    is_signaled "signaled?" -> bool = libc::WIFSIGNALED(code);
    ending_signal "termsig" -> Option<i32> = libc::WIFSIGNALED(code).then(|| libc::WTERMSIG(code));
    is_stopped "stopped?" -> bool = libc::WIFSTOPPED(code);
    stopping_signal "stopsig" -> Option<i32> = libc::WIFSTOPPED(code).then(|| libc::WSTOPSIG(code));
    has_dumped_core "coredump?" -> bool = libc::WCOREDUMP(code);
}

#[method(Process::Status)]
fn pid(status: Status) -> i32 {
    status.pid
}

#[method(Process::Status, "==")]
fn equals(vm: &mut Vm, status: Status, other: Value) -> Result<bool> {
    vm.equal(status.code.into(), other)
}
