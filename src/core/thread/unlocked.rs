//! Running without the global lock, so that other threads can.

use std::cell::Cell;

use balas_vm::error::errno_error;
use balas_vm::execution::{CURRENT, Execution};
use balas_vm::prelude::*;

use super::{RThread, RUNNING, Status, Unblock, check_interrupts, current, events, interrupts, lock};
use crate::fiber;

thread_local! {
    /// The calling thread, and whether it has let go of the lock.
    static OWN: Cell<Option<(RThread, bool)>> = const { Cell::new(None) };
}

/// Whether the calling native thread is a Ruby thread.
#[inline]
pub fn is_ruby_thread() -> bool {
    OWN.get().is_some()
}

pub fn has_lock() -> bool {
    OWN.get().is_some_and(|(_, is_unlocked)| !is_unlocked)
}

/// The stack of a thread, or of the calling one, if it cannot go on before the caller does. Safe in a signal handler.
pub fn stack_to_sample<'a>(thread: Option<RThread>) -> Option<&'a Execution> {
    let (own, is_unlocked) = OWN.get()?;
    let thread = thread.unwrap_or(own);
    if thread != own && is_unlocked {
        return None;
    }
    fiber::saved_execution(thread.fiber.get()).or((thread == own && !is_unlocked).then_some(&CURRENT))
}

/// For a thread that has just got the lock.
#[inline]
pub(super) fn take_over(thread: RThread) {
    OWN.set(Some((thread, false)));
    RUNNING.set(Some(thread));
    events::fire(events::RESUMED, thread);
    if interrupts::has_work(thread) {
        balas_vm::execution::request_interrupt();
    }
}

/// For a thread that has ended, or any other that is about to let go of the lock.
#[inline]
pub(super) fn step_down(thread: Option<RThread>) {
    OWN.set(thread.map(|thread| (thread, true)));
    thread.into_iter().for_each(|thread| events::fire(events::SUSPENDED, thread));
    lock::release();
}

/// Where a native thread notes which Ruby thread it is.
#[derive(Clone, Copy)]
pub(super) struct Identity(*const Cell<Option<(RThread, bool)>>);

impl Identity {
    /// # Safety
    /// It is the calling thread's, which has the lock.
    #[inline(always)]
    pub(super) unsafe fn set(self, thread: Option<RThread>) {
        // SAFETY: the caller's promise.
        unsafe { (*self.0).set(thread.map(|thread| (thread, false))) }
    }
}

/// For a guest whose visit is over, and which may keep the lock.
#[inline]
pub(super) fn step_aside() -> Identity {
    OWN.set(None);
    Identity(OWN.with(std::ptr::from_ref))
}

#[inline]
pub(super) fn unlocked<R>(thread: RThread, body: impl FnOnce() -> R) -> R {
    balas_vm::trace::report_allocation();
    fiber::suspended(thread.fiber.get(), || {
        step_down(Some(thread));
        let result = body();
        events::fire(events::READY, thread);
        lock::acquire();
        take_over(thread);
        result
    })
}

/// Lets every thread that is waiting for the lock have a turn.
pub fn pass(_: &mut Vm) {
    let was_hurried = lock::set_hurried(false);
    if lock::is_wanted() {
        unlocked(current(), || ());
    } else if !super::is_alone() {
        // One that was just woken may not have asked yet.
        unlocked(current(), std::thread::yield_now);
    }
    lock::set_hurried(was_hurried);
}

/// Runs `body`, which must not touch VM state, without the lock. If an interrupt is waiting, it does not run and the
/// result is `None`. It handles no interrupts.
#[inline]
pub fn try_without_lock<R>(vm: &mut Vm, unblock: Unblock, body: impl FnOnce() -> R) -> Result<Option<R>> {
    let thread = current();
    let waker = &*thread.payload().waker;
    waker.enter(unblock).map_err(|error| errno_error(vm, error.raw_os_error().unwrap_or(0), b"timer_create"))?;
    if interrupts::is_due(thread) || thread.is_unchecked.get() {
        waker.leave(unblock);
        return Ok(None);
    }
    thread.status.set(Status::Waiting);
    let result = unlocked(thread, || {
        let result = body();
        waker.leave(unblock);
        result
    });
    thread.status.set(Status::Runnable);
    Ok(Some(result))
}

/// Handles the interrupts that are waiting, and then runs `body`, which must not touch VM state, without the lock.
/// Interrupts that come meanwhile are left for the next poll, so that the result is not lost.
pub fn without_lock<R>(vm: &mut Vm, unblock: Unblock, mut body: impl FnMut() -> R) -> Result<R> {
    loop {
        match try_without_lock(vm, unblock, &mut body)? {
            Some(result) => return Ok(result),
            None => check_interrupts(vm, true)?,
        }
    }
}

/// Runs a system call without the global lock. `call` must not touch VM state; it is tried again after EINTR.
pub fn blocking<R>(vm: &mut Vm, mut call: impl FnMut() -> std::io::Result<R>) -> Result<std::io::Result<R>> {
    loop {
        match without_lock(vm, Unblock::Signal, &mut call)? {
            // The signal's handler may have put off a job, as profilers do.
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => vm.poll()?,
            result => return Ok(result),
        }
    }
}

/// Runs `body` with the lock, from inside [`without_lock`] or not. `None` in a thread that is not Ruby's.
pub fn with_lock<R>(body: impl FnOnce(&mut Vm) -> R) -> Option<R> {
    let (thread, is_unlocked) = OWN.get()?;
    // SAFETY: both calls below are made with the lock.
    let run = || body(unsafe { Vm::assume_locked() });
    if !is_unlocked {
        return Some(run());
    }
    events::fire(events::READY, thread);
    lock::acquire();
    take_over(thread);
    let status = thread.status.replace(Status::Runnable);
    let result = thread.waker.paused(|| fiber::revived(thread.fiber.get(), run));
    thread.status.set(status);
    step_down(Some(thread));
    Some(result)
}
