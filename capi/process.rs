//! Child processes, signals and the environment.

use balas_vm::class::builtin::{Object, Process, Signal};
use libc::pid_t;

use crate::numeric::rb_num2int;
use crate::prelude::*;

#[unsafe(no_mangle)]
pub extern "C" fn rb_last_status_get() -> Value {
    send(Process.get(), id!("last_status"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_detach_process(pid: pid_t) -> Value {
    send(Process.get(), id!("detach"), &[pid.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_proc_times(_receiver: Value) -> Value {
    send(Process.get(), id!("times"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_kill(argc: c_int, argv: Items<Value>) -> Value {
    send(Process.get(), id!("kill"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_exec(argc: c_int, argv: Items<Value>) -> Value {
    send(Process.get(), id!("exec"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_process_status_wait(pid: pid_t, flags: c_int) -> Value {
    send(from_c(|vm| Process.get().constant(vm, id!("Status"))), id!("wait"), &[pid.into(), flags.into()])
}

/// Calls a function of Process, and reports a failed system call as C does.
fn call_with_errno(name: Id, values: &[Value]) -> pid_t {
    from_c(|vm| match vm.call(Process.get(), name, values) {
        Err(error) if error.is_a(classes::SystemCallError.get()) => {
            crate::util::rb_errno_set(vm.call(error.value(), id!("errno"), &[])?.to(vm)?);
            Ok(-1)
        }
        result => result?.non_nil().map_or(Ok(0), |pid| pid.to(vm)),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_waitpid(pid: pid_t, status: Out<c_int>, flags: c_int) -> pid_t {
    let pid = call_with_errno(id!("wait"), &[pid.into(), flags.into()]);
    if pid > 0 {
        status.set(rb_num2int(send(rb_last_status_get(), id!("to_i"), &[])) as c_int);
    }
    pid
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_syswait(pid: pid_t) {
    rb_waitpid(pid, Out::NONE, 0);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_spawn(argc: c_int, argv: Items<Value>) -> pid_t {
    call_with_errno(id!("spawn"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_signal_name(number: c_int) -> *const c_char {
    let name = send(Signal.get(), id!("signame"), &[number.into()]).cast::<RString>();
    name.map_or(std::ptr::null(), |name| crate::symbol::rb_id2name(crate::symbol::rb_intern_str(name)))
}

fn environment() -> Value {
    from_c(|vm| Object.get().constant(vm, id!("ENV")))
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_setenv(name: Text, value: Text) {
    send(environment(), id!("[]="), &[name.string().value(), value.optional().map(RString::binary).into()]);
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_unsetenv(name: Text) {
    ruby_setenv(name, Text::NONE)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_env_clear() -> Value {
    send(environment(), id!("clear"), &[])
}
