//! Process: this process, and making others.

mod clock;
pub mod command;
pub mod launch;
mod limits;
pub mod status;
mod syscall;
pub mod title;
pub mod users;

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;

use crate::io::libc_constants;
use crate::io::sys::{self, OrRaise};

#[init]
fn define(_: &mut Vm) -> Result<()> {
    libc_constants!(classes::Process.get(); WNOHANG WUNTRACED);
    balas_vm::global::define("$$", |_, _| Ok(std::process::id().into()), None);
    Ok(())
}

/// The text of a Symbol or a String, as which signals and resources may be named.
pub fn name_in(vm: &mut Vm, value: Value) -> Result<Option<RString>> {
    value.cast::<Symbol>().map_or_else(|| value.try_string(vm), |symbol| Ok(Some(symbol.name())))
}

#[method(Process, module_function)]
fn pid(_: Value) -> u32 {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    static KNOWN: AtomicU32 = AtomicU32::new(0);
    static HOOK: std::sync::Once = std::sync::Once::new();
    extern "C" fn forget() {
        KNOWN.store(0, Relaxed);
    }
    if KNOWN.load(Relaxed) == 0 {
        // SAFETY: the handler only stores to an atomic.
        HOOK.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(forget)) });
        KNOWN.store(std::process::id(), Relaxed);
    }
    KNOWN.load(Relaxed)
}

#[method(Process, module_function)]
fn ppid(vm: &mut Vm, _: Value) -> Result<i32> {
    sys::getppid().or_raise(vm)
}

#[method(Process, module_function)]
fn getpgid(vm: &mut Vm, _: Value, pid: i32) -> Result<i32> {
    sys::getpgid(pid).or_raise(vm)
}

#[method(Process, module_function)]
fn getpgrp(vm: &mut Vm, _: Value) -> Result<i32> {
    sys::getpgid(0).or_raise(vm)
}

#[method(Process, module_function)]
fn setpgid(vm: &mut Vm, _: Value, pid: i32, group: i32) -> Result<i32> {
    sys::setpgid(pid, group).or_raise(vm)
}

#[method(Process, module_function)]
fn setpgrp(vm: &mut Vm, _: Value) -> Result<i32> {
    sys::setpgid(0, 0).or_raise(vm)
}

#[method(Process, module_function)]
fn getsid(vm: &mut Vm, _: Value, pid: Option<Nilable<i32>>) -> Result<i32> {
    sys::getsid(pid.and_then(|pid| pid.0).unwrap_or(0)).or_raise(vm)
}

#[method(Process, module_function)]
fn setsid(vm: &mut Vm, _: Value) -> Result<i32> {
    sys::setsid().or_raise(vm)
}

#[method(Process, module_function)]
fn argv0(_: Value) -> RString {
    crate::cli::original_script_name()
}

#[method(Process, module_function)]
fn warmup(_: Value) -> bool {
    balas_gc::collect(balas_gc::Collection::Major);
    true
}

/// Readers are calls that a `fork` must not cut short, such as `getaddrinfo`, which holds locks of libc's.
pub static FORK_GUARD: std::sync::RwLock<()> = std::sync::RwLock::new(());

/// Returns the child's id, or zero in the child.
#[method(Process, "_fork", singleton)]
pub fn fork_process(vm: &mut Vm, _: Value) -> Result<i32> {
    crate::io::write::flush_standard_streams(vm)?;
    // A signal sent to the new child must wait until it has forgotten those of its parent.
    let forked = with_signals_blocked(|| {
        let guard = FORK_GUARD.write();
        // SAFETY: this thread holds the global lock, so the VM's state is whole, and the child forgets the other threads.
        let forked = sys::check(unsafe { libc::fork() });
        drop(guard);
        if let Ok(0) = forked {
            crate::signal::forget_pending();
            crate::io::wait::forget_waiters();
            crate::thread::after_fork(vm);
        }
        forked
    });
    forked.or_raise_about(vm, "fork(2)")
}

fn with_signals_blocked<R>(body: impl FnOnce() -> R) -> R {
    let (mut all, mut before) = (std::mem::MaybeUninit::uninit(), std::mem::MaybeUninit::uninit());
    // SAFETY: the first call fills `all`, and the second `before`.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
    }
    let result = body();
    // SAFETY: filled above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut()) };
    result
}

/// Forks through `Process._fork`, which libraries override to learn of it.
pub fn call_fork(vm: &mut Vm) -> Result<i32> {
    vm.call(classes::Process.get(), id!("_fork"), &[])?.to(vm)
}

#[method(Kernel, module_function)]
#[method(Process, singleton)]
fn fork(vm: &mut Vm, _: Value, block: Block) -> Result<Option<i32>> {
    match (call_fork(vm)?, block.proc()) {
        (0, Some(block)) => {
            let outcome = block.call(vm, &[]).map(drop);
            std::process::exit(crate::cli::cleanup(vm, outcome))
        }
        (pid, _) => Ok(Some(pid).filter(|pid| *pid != 0)),
    }
}

#[method(Process, module_function)]
fn daemon(vm: &mut Vm, receiver: Value, keeps_directory: Option<Value>, keeps_streams: Option<Value>) -> Result<i32> {
    let keeps_directory = command::switch(vm, id!("nochdir").symbol(), keeps_directory.unwrap_or_default())?;
    let keeps_streams = command::switch(vm, id!("noclose").symbol(), keeps_streams.unwrap_or_default())?;
    let leave_parent = |vm: &mut Vm| match fork_process(vm, receiver)? {
        0 => Ok(()),
        // SAFETY: it takes any status, and does not return.
        _ => unsafe { libc::_exit(0) },
    };
    leave_parent(vm)?;
    sys::setsid().or_raise_about(vm, "daemon")?;
    // The leader of a session could still come by a terminal.
    leave_parent(vm)?;
    if !keeps_directory {
        sys::chdir(c"/").or_raise_about(vm, "daemon")?;
    }
    if !keeps_streams {
        let null = sys::open(c"/dev/null", libc::O_RDWR, 0).or_raise_about(vm, "daemon")?;
        (0..3)
            .try_for_each(|fd| sys::dup2(null, fd).map(drop))
            .and_then(|()| sys::close(null))
            .or_raise_about(vm, "daemon")?;
    }
    Ok(0)
}
