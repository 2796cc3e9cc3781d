//! Sleeping, and waiting for another thread or fiber.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use balas_vm::prelude::*;

use super::{LIVING, RThread, Status, check_interrupts, current, is_due, main, send, unlocked};
use crate::fiber::{self, RFiber, scheduler};

/// `Thread.ignore_deadlock`.
pub(super) static IGNORES_DEADLOCK: Locked<Cell<bool>> = Locked::new(Cell::new(false));

/// When a wait ends by itself.
#[derive(Clone, Copy)]
pub enum Until {
    Time(Instant),
    /// Never, but the program means that, as in a bare `sleep`.
    Whenever,
    /// Never: if every thread waits like this, that is a deadlock.
    Woken,
}

impl Until {
    pub fn after(timeout: Option<Duration>) -> Self {
        timeout.map_or(Self::Woken, |timeout| Instant::now().checked_add(timeout).map_or(Self::Whenever, Self::Time))
    }

    /// For a timeout in seconds, where a negative one is none at all and an infinite one never ends.
    pub fn after_seconds(seconds: Option<f64>) -> Self {
        Self::after(seconds.map(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)))
    }

    fn remaining(self) -> Option<Duration> {
        if let Self::Time(deadline) = self { Some(deadline.saturating_duration_since(Instant::now())) } else { None }
    }

    pub fn has_passed(self) -> bool {
        self.remaining() == Some(Duration::ZERO)
    }
}

/// Ends the thread's sleep, if it is in one.
pub fn wake(thread: RThread) {
    if matches!(thread.status.get(), Status::Waiting | Status::WaitingForever) {
        thread.status.set(Status::Runnable);
    }
    thread.was_woken.set(true);
    thread.waker.wake();
}

/// Makes a waiting thread look at its interrupts. It goes on waiting if none fails.
pub(super) fn disturb(thread: RThread) {
    if (thread.is_unlocked_in_c.get() || is_due(thread))
        && matches!(thread.status.get(), Status::Waiting | Status::WaitingForever)
    {
        thread.status.set(Status::Runnable);
        thread.waker.interrupt();
    }
}

/// Raises in the main thread if no thread can ever run again.
pub(super) fn check_deadlock() {
    let is_stuck = |thread: &RThread| thread.status.get() == Status::WaitingForever;
    if !is_stuck(&main()) || IGNORES_DEADLOCK.get() || !LIVING.with(|living| living.iter().all(is_stuck)) {
        return;
    }
    let threads = super::living();
    let lines =
        threads.iter().filter_map(|thread| thread.cast()).map(|thread| format!("* {}\n", super::inspect(thread)));
    let count = threads.len();
    let text =
        format!("No live threads left. Deadlock?\n{count} threads, {count} sleeps\n{}", lines.collect::<String>());
    let error = Error::new(classes::Fatal.get(), text).with(id!("%backtrace"), ());
    send(main(), error);
}

/// Sleeps until [`wake`] or the deadline, and says whether it was woken.
pub fn sleep(vm: &mut Vm, until: Until) -> Result<bool> {
    let thread = current();
    let waker = &*thread.payload().waker;
    thread.was_woken.set(false);
    loop {
        waker.reset();
        check_interrupts(vm, true)?;
        if thread.was_woken.get() || until.has_passed() {
            return Ok(thread.was_woken.get());
        }
        thread.status.set(if matches!(until, Until::Woken) { Status::WaitingForever } else { Status::Waiting });
        check_deadlock();
        if !is_due(thread) {
            unlocked::unlocked(thread, || waker.sleep(until.remaining()));
        }
        thread.status.set(Status::Runnable);
    }
}

#[derive(Clone, Copy, Trace)]
struct Waiter {
    fiber: RFiber,
    /// As it was when the wait began. The scheduler's own hook may run `Fiber.blocking` meanwhile.
    is_blocking: bool,
}

/// The fibers that wait for one thing, in the order they came.
#[derive(Default, Trace)]
pub struct WaitList(RefCell<VecDeque<Waiter>>);

impl WaitList {
    pub fn count(&self) -> usize {
        self.0.borrow().iter().filter(|waiter| is_waiting(waiter.fiber)).count()
    }

    /// Runs `body` with the current fiber on the list, which belongs to `owner`.
    pub fn enlisted<R>(&self, vm: &mut Vm, owner: Value, body: impl FnOnce(&mut Vm) -> Result<R>) -> Result<R> {
        let fiber = fiber::current();
        self.0.borrow_mut().push_back(Waiter { fiber, is_blocking: fiber.is_blocking.get() });
        owner.wrote(fiber.value());
        let result = body(vm);
        let position = self.0.borrow().iter().position(|other| other.fiber == fiber);
        match position {
            Some(at) => _ = self.0.borrow_mut().remove(at),
            // It was chosen, and cannot use its turn.
            None if result.is_err() => self.wake_one(vm, owner)?,
            None => {}
        }
        result
    }

    /// Waits for a wake-up or the deadline. It may also return early, so the caller checks its condition again.
    pub fn wait(&self, vm: &mut Vm, owner: Value, until: Until) -> Result<()> {
        self.enlisted(vm, owner, |vm| match scheduler::current(vm) {
            Some(scheduler) => {
                let timeout = until.remaining().map(|left| left.as_secs_f64());
                vm.call(scheduler, id!("block"), &[owner, timeout.into()])?;
                // A hook that returns at once would otherwise keep the lock from the thread that is waited for.
                vm.poll()
            }
            None => sleep(vm, until).map(drop),
        })
    }

    #[inline]
    pub fn wake_one(&self, vm: &mut Vm, owner: Value) -> Result<()> {
        while let Some(waiter) = self.take_first() {
            if is_waiting(waiter.fiber) {
                return wake_fiber(vm, waiter, owner);
            }
        }
        Ok(())
    }

    pub fn wake_all(&self, vm: &mut Vm, owner: Value) -> Result<()> {
        let count = self.0.borrow().len();
        (0..count).try_for_each(|_| self.wake_one(vm, owner))
    }

    #[inline]
    fn take_first(&self) -> Option<Waiter> {
        self.0.borrow_mut().pop_front()
    }
}

/// False for one whose thread is gone, as after a `fork`.
fn is_waiting(fiber: RFiber) -> bool {
    fiber.thread().is_ok_and(|thread| thread.is_alive())
}

fn wake_fiber(vm: &mut Vm, Waiter { fiber, is_blocking }: Waiter, owner: Value) -> Result<()> {
    let thread = fiber.thread()?;
    match thread.scheduler.get().non_nil().filter(|_| !is_blocking) {
        Some(scheduler) => vm.call(scheduler, id!("unblock"), &[owner, fiber.value()]).map(drop),
        None => {
            wake(thread);
            Ok(())
        }
    }
}

/// The seconds since `start`, rounded.
pub(super) fn seconds_since(start: Instant) -> i64 {
    start.elapsed().as_secs_f64().round() as i64
}

#[method(Kernel, "sleep", module_function)]
fn kernel_sleep(vm: &mut Vm, _: Value, seconds: Option<Value>) -> Result<i64> {
    let start = Instant::now();
    match (scheduler::current(vm), seconds.and_then(Value::non_nil)) {
        (Some(scheduler), _) => _ = vm.call(scheduler, id!("kernel_sleep"), seconds.as_slice())?,
        (None, Some(seconds)) => {
            let timeout = crate::time::to_interval(vm, seconds)?;
            if timeout.is_zero() {
                super::pass(vm);
            }
            sleep(vm, Until::after(Some(timeout)))?;
        }
        (None, None) => _ = sleep(vm, Until::Whenever)?,
    }
    Ok(seconds_since(start))
}
