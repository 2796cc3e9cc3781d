//! A thread's status and settings, and what other threads can do to it.

use std::cell::Cell;

use balas_vm::prelude::*;

use super::wait::{self, IGNORES_DEADLOCK, Until};
use super::{RThread, Status, check_interrupts, current, kill, send};

pub(super) static ABORT_ON_EXCEPTION: Locked<Cell<bool>> = Locked::new(Cell::new(false));
pub(super) static REPORT_ON_EXCEPTION: Locked<Cell<bool>> = Locked::new(Cell::new(true));

/// Defines the reader and the writer of a flag.
macro_rules! flag {
    ($reader:ident, $writer:ident, $name:literal, $setter:literal, $($kind:ident)?, |$this:tt: $type:ty| $cell:expr) => {
        #[method(Thread, $name, $($kind)?)]
        fn $reader($this: $type) -> bool {
            Cell::get($cell)
        }

        #[method(Thread, $setter, $($kind)?)]
        fn $writer($this: $type, value: Value) -> Value {
            Cell::set($cell, value.is_truthy());
            value
        }
    };
}

flag!(all_abort, set_all_abort, "abort_on_exception", "abort_on_exception=", singleton, |_: Value| &ABORT_ON_EXCEPTION);
flag!(all_report, set_all_report, "report_on_exception", "report_on_exception=", singleton, |_: Value| {
    &REPORT_ON_EXCEPTION
});
flag!(ignores, set_ignores, "ignore_deadlock", "ignore_deadlock=", singleton, |_: Value| &IGNORES_DEADLOCK);
flag!(aborts, set_aborts, "abort_on_exception", "abort_on_exception=", , |it: RThread| &it.aborts_on_exception);
flag!(reports, set_reports, "report_on_exception", "report_on_exception=", , |it: RThread| &it.reports_on_exception);

#[method(Thread, "current", singleton)]
fn current_thread(_: Value) -> RThread {
    current()
}

#[method(Thread, "main", singleton)]
fn main_thread(_: Value) -> RThread {
    super::main_for(current())
}

#[method(Thread, singleton)]
fn list(_: Value) -> Values {
    super::peers_of(current())
}

#[method(Thread, "pass", singleton)]
fn pass_turn(vm: &mut Vm, _: Value) -> Result<()> {
    super::pass(vm);
    check_interrupts(vm, false)
}

#[method(Thread, singleton)]
pub fn stop(vm: &mut Vm, _: Value) -> Result<()> {
    if super::is_alone() {
        raise!(ThreadError, "stopping only thread\n\tnote: use sleep to stop forever");
    }
    wait::sleep(vm, Until::Woken).map(drop)
}

#[method(Thread, "exit", singleton)]
fn kill_current(_: Value) -> Result<RThread> {
    kill(current())
}

#[method(Thread, "kill", singleton)]
fn kill_given(_: Value, thread: RThread) -> Result<RThread> {
    kill(thread)
}

#[method(Thread)]
pub fn wakeup(thread: RThread) -> Result<RThread> {
    if !thread.is_alive() {
        raise!(ThreadError, "killed thread");
    }
    wait::wake(thread);
    super::interrupt(thread);
    Ok(thread)
}

#[method(Thread)]
pub fn run(vm: &mut Vm, thread: RThread) -> Result<RThread> {
    wakeup(thread)?;
    pass_turn(vm, Value::NIL).map(|()| thread)
}

#[method(Thread, "raise")]
fn raise_in(vm: &mut Vm, thread: RThread, args: Args) -> Result<()> {
    if !thread.is_alive() {
        return Ok(());
    }
    let exception = crate::exception::raise::for_another_stack(vm, args)?;
    send(thread, Error::from_value(exception));
    if thread == current() { check_interrupts(vm, false) } else { pass_turn(vm, Value::NIL) }
}

#[method(Thread, "alive?")]
fn is_alive(thread: RThread) -> bool {
    thread.is_alive()
}

#[method(Thread, "stop?")]
fn is_stopped(thread: RThread) -> bool {
    thread.status.get() != Status::Runnable
}

fn status_name(thread: RThread) -> &'static str {
    match thread.status.get() {
        Status::Dead => "dead",
        Status::Waiting => "sleep",
        Status::WaitingForever => "sleep_forever",
        _ if thread.is_dying.get() => "aborting",
        _ => "run",
    }
}

#[method(Thread)]
fn status(thread: RThread) -> Value {
    match thread.status.get() {
        Status::Dead if thread.exception.get().is_nil() => Value::FALSE,
        Status::Dead => Value::NIL,
        Status::WaitingForever => "sleep".into(),
        _ => status_name(thread).into(),
    }
}

pub(super) fn describe(thread: RThread, status: &str) -> String {
    let name = thread.name.get().cast::<RString>().map(|name| format!("@{name}")).unwrap_or_default();
    let place = thread.body.get().and_then(crate::proc::source_location).map(|(path, line)| format!(" {path}:{line}"));
    format!("#<{}:{:#018x}{name}{} {status}>", thread.value().class(), thread.value().bits(), place.unwrap_or_default())
}

#[method(Thread, "to_s", "inspect")]
pub fn inspect(thread: RThread) -> RString {
    let text = describe(thread, status_name(thread));
    if text.is_ascii() { RString::binary(text) } else { RString::utf8(text) }
}

#[method(Thread)]
fn name(thread: RThread) -> Value {
    thread.name.get()
}

#[method(Thread, "name=")]
fn set_name(vm: &mut Vm, thread: RThread, name: Value) -> Result<Value> {
    let text = name.non_nil().map(|name| name.to::<RString>(vm)).transpose()?;
    if let Some(text) = text.filter(|text| !text.encoding().is_ascii_compatible()) {
        raise!(ArgumentError, "ASCII incompatible encoding ({})", text.encoding().name());
    }
    text.map(crate::file::check_no_nul).transpose()?;
    thread.name.set(text.map(RString::frozen_copy).into());
    show_name(thread);
    Ok(name)
}

/// Gives the native thread the name too, for `ps` and debuggers. The main thread's would be that of the process.
pub(super) fn show_name(thread: RThread) {
    const MAX_LEN: usize = 15;
    let (Some(name), id @ 1..) = (thread.name.get().cast::<RString>(), thread.waker.thread_id()) else { return };
    if thread.is_alive() && id as u32 != std::process::id() {
        // Without /proc the thread just keeps its old name.
        _ = std::fs::write(format!("/proc/self/task/{id}/comm"), &name.bytes()[..name.len().min(MAX_LEN)]);
    }
}

#[method(Thread)]
fn priority(thread: RThread) -> i32 {
    thread.priority.get()
}

#[method(Thread, "priority=")]
fn set_priority(thread: RThread, priority: i32) -> i32 {
    thread.priority.set(priority.clamp(-3, 3));
    thread.priority.get()
}

#[method(Thread)]
fn native_thread_id(thread: RThread) -> Option<i32> {
    Some(thread.waker.thread_id()).filter(|id| *id != 0 && thread.is_alive())
}
