//! Child processes, signals and the environment.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::ptr;

use balas_core::io::sys;
use balas_core::process::command::Command;
use balas_core::process::launch::{self, Plan};
use balas_core::process::status::{self, Status};
use balas_vm::class::builtin::{Object, Process, Signal};
use libc::pid_t;

use crate::descriptor::or_minus_one;
use crate::prelude::*;
use crate::util::rb_errno;

#[unsafe(no_mangle)]
pub extern "C" fn rb_last_status_get() -> Value {
    status::last()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_detach_process(pid: pid_t) -> Value {
    forward_to_class(&Process, id!("detach"), &[pid.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_proc_times(_receiver: Value) -> Value {
    forward_to_class(&Process, id!("times"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_kill(argc: c_int, argv: Items<Value>) -> Value {
    forward_to_class(&Process, id!("kill"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_exec(argc: c_int, argv: Items<Value>) -> Value {
    forward_to_class(&Process, id!("exec"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_process_status_wait(pid: pid_t, flags: c_int) -> Value {
    send(from_c(|vm| Process.get().constant(vm, id!("Status"))), id!("wait"), &[pid.into(), flags.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_waitpid(pid: pid_t, code: Out<c_int>, flags: c_int) -> pid_t {
    or_minus_one(from_c(|vm| status::wait_for(vm, pid, flags)).map(|ended| {
        ended.map_or(0, |ended| {
            code.set(ended.code);
            rb_last_status_set(ended.code, ended.pid);
            ended.pid
        })
    }))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_syswait(pid: pid_t) {
    rb_waitpid(pid, Out::NONE, 0);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_spawn(argc: c_int, argv: Items<Value>) -> pid_t {
    rb_spawn_err(argc, argv, Out::NONE, 0)
}

/// On failure, `step` names what failed if that was not executing.
#[unsafe(no_mangle)]
pub extern "C" fn rb_spawn_err(argc: c_int, argv: Items<Value>, step: Out<c_char>, size: usize) -> pid_t {
    let started =
        from_c(|vm| Command::parse(vm, argv.first(argc), true).and_then(|command| launch::start(vm, &command)));
    or_minus_one(started.map_err(|(error, is_directory)| {
        if is_directory {
            step.copy_terminated(b"chdir", size);
        }
        error
    }))
}

/// Becomes a shell that runs `command`, or returns -1.
#[unsafe(no_mangle)]
pub extern "C" fn rb_proc_exec(command: Text) -> c_int {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::process::CommandExt;
    or_minus_one(Err(match command.bytes().trim_ascii_start() {
        [] => io::Error::from_raw_os_error(libc::ENOENT),
        text => {
            std::process::Command::new("/bin/sh").arg0("sh").arg("-c").arg(std::ffi::OsStr::from_bytes(text)).exec()
        }
    }))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_atfork_before_exec() {
    crate::thread::rb_thread_atfork()
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_default_signal(signal: c_int) {
    balas_core::signal::die_by(signal)
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_sig_finalize() {
    balas_core::signal::give_up(libc::SIGINT)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn setproctitle(format: Text, rest: Ellipsis) {
    variadic!(1, set_title)
}

extern "C" fn set_title(format: Text, rest: &mut VaList) {
    from_c(|vm| {
        let title = crate::format::format_in(vm, Encoding::BINARY, format, rest)?;
        balas_core::process::title::setproctitle(vm, Value::NIL, title.value())
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_signal_name(number: c_int) -> *const c_char {
    let name = forward_to_class(&Signal, id!("signame"), &[number.into()]).cast::<RString>();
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

#[unsafe(no_mangle)]
pub extern "C" fn rb_last_status_set(code: c_int, pid: pid_t) {
    status::set_last(Status { pid, code }.into())
}

/// `struct rb_execarg`: a command that the `pty` extension runs in a child of its own making.
#[derive(Trace)]
pub struct Launch {
    /// It borrows from the command, so it is declared, and dropped, first.
    #[untraced]
    plan: RefCell<Option<Plan<'static>>>,
    #[untraced]
    command: Command,
}

data_type!(Launch, "exec_arg");

#[unsafe(no_mangle)]
pub extern "C" fn rb_execarg_new(
    argc: c_int,
    argv: Items<Value>,
    may_use_shell: c_int,
    _allow_exception: c_int,
) -> Value {
    let command = from_c(|vm| Command::parse(vm, argv.first(argc), may_use_shell != 0));
    crate::object::rb_obj_hide(
        Data::new(classes::BasicObject.get(), Launch { plan: RefCell::new(None), command }).value(),
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_execarg_get(launch: Value) -> &'static Launch {
    from_c(|vm| launch.to::<Data<Launch>>(vm)).payload()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_execarg_parent_start(launch: Value) {
    let launch = rb_execarg_get(launch);
    launch.plan.replace(Some(from_c(|vm| launch.command.plan(vm))));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_execarg_parent_end(launch: Value) {
    rb_execarg_get(launch).plan.take();
}

/// Becomes the command, or returns -1.
#[unsafe(no_mangle)]
pub extern "C" fn rb_exec_async_signal_safe(launch: &Launch, _message: *mut c_char, _size: usize) -> c_int {
    let failure = launch.plan.borrow().as_ref().and_then(|plan| plan.execute().err());
    or_minus_one(Err(failure.map_or(io::Error::from_raw_os_error(libc::EINVAL), |(error, _)| error)))
}

/// Forks, and has the child call `run`, which must execute a program. If that fails, so does this, with its `errno`.
#[unsafe(no_mangle)]
pub extern "C" fn rb_fork_async_signal_safe(
    state: Out<c_int>,
    run: extern "C" fn(*mut c_void, *mut c_char, usize) -> c_int,
    data: *mut c_void,
    _kept: Value,
    message: *mut c_char,
    size: usize,
) -> pid_t {
    state.set(0);
    from_c(balas_core::io::write::flush_standard_streams);
    let start = || {
        // Executing closes the pipe, so the parent reads either nothing or the error.
        let (mut reader, mut writer) = io::pipe()?;
        // SAFETY: the child makes only calls that are safe after a fork, and never returns.
        let pid = sys::check(unsafe { libc::fork() })?;
        if pid == 0 {
            balas_core::signal::reset_for_child();
            run(data, message, size);
            _ = writer.write(&rb_errno().to_ne_bytes());
            // SAFETY: it takes any status.
            unsafe { libc::_exit(127) }
        }
        drop(writer);
        let mut number = [0; 4];
        if reader.read_exact(&mut number).is_err() {
            return Ok(pid);
        }
        // SAFETY: it may be given no place for the status.
        unsafe { libc::waitpid(pid, ptr::null_mut(), 0) };
        Err(io::Error::from_raw_os_error(c_int::from_ne_bytes(number)))
    };
    or_minus_one(start())
}
