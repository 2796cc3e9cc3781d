//! Waiting for descriptors, which is the only time that IO gives up the global lock.

use std::io;
use std::time::{Duration, Instant};

use balas_vm::prelude::*;

use super::sys::{self, OrRaise};
use super::{RIo, Stream};
use crate::fiber::{self, RFiber, scheduler};
use crate::thread::wait::Until;
use crate::thread::{self, RThread, mutex};

pub const READABLE: i16 = libc::POLLIN;
pub const PRIORITY: i16 = libc::POLLPRI;
pub const WRITABLE: i16 = libc::POLLOUT;

/// Each IO that a thread is waiting for, with that thread.
static WAITERS: Root<Vec<(RIo, RThread)>> = Root::new(Vec::new());

fn closed_elsewhere() -> Error {
    err!(IOError, "stream closed in another thread")
}

/// Makes the threads and fibers that wait for `io` raise, because it is about to close.
pub fn interrupt_waiters(vm: &mut Vm, stream: &Stream) -> Result<()> {
    let io = stream.io();
    let next =
        |waiters: &mut Vec<(RIo, RThread)>| waiters.iter().position(|(it, _)| *it == io).map(|at| waiters.remove(at));
    while let Some((_, waiter)) = WAITERS.with(next) {
        if waiter != thread::current() {
            // It gets its backtrace where it is raised.
            thread::send(waiter, closed_elsewhere().with(id!("%backtrace"), ()));
        }
    }
    let Some(parked) = stream.parked.get() else { return Ok(()) };
    // A scheduler may run a fiber at once, and the others may leave meanwhile.
    for (fiber, scheduler) in parked.dup().iter().filter(|(fiber, _)| *fiber != fiber::current().value()) {
        let is_told = parked.get_immediate(fiber).is_some()
            && vm.try_call(scheduler, id!("fiber_interrupt"), &[fiber, closed_elsewhere().value()])?.is_some();
        if !is_told {
            parked.remove_immediate(fiber);
        }
    }
    Ok(())
}

/// Waits for the fibers that [`interrupt_waiters`] has told to leave their scheduler's hooks, so that no scheduler
/// watches a descriptor that is closed. It cannot wait for those that run only when this fiber lets them.
pub(super) fn await_departures(vm: &mut Vm, stream: &Stream) -> Result<()> {
    let Some(parked) = stream.parked.get() else { return Ok(()) };
    let lets_others_run = scheduler::current(vm).is_some();
    let will_leave = |fiber: RFiber| {
        let can_run = |owner: RThread| owner.is_alive() && (lets_others_run || owner != thread::current());
        fiber != fiber::current() && fiber.thread().is_ok_and(can_run)
    };
    while parked.iter().filter_map(|(fiber, _)| fiber.cast()).any(will_leave) {
        let departures = mutex::new_condition();
        stream.departures.set(Some(departures));
        // Another thread may die with its fibers still in their hooks, which wakes nobody.
        let until = Until::after_seconds((!lets_others_run).then_some(1.0));
        departures.waiters.wait(vm, departures.value(), until)?;
    }
    Ok(())
}

/// The other threads are gone in the child of a fork.
pub fn forget_waiters() {
    WAITERS.with(Vec::clear);
}

/// Polls without the lock. False if the time ran out.
pub fn poll(vm: &mut Vm, watched: &mut [libc::pollfd], timeout: Option<Duration>) -> Result<bool> {
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let left = || deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
    Ok(thread::blocking(vm, || sys::poll(watched, left()))?.or_raise(vm)? > 0)
}

/// The events that a poll found. A hang-up or an error counts as readiness, since the next call will not block.
pub fn ready_events(polled: &libc::pollfd) -> i16 {
    let any = |mask: i16, event: i16| if polled.revents & mask != 0 { event } else { 0 };
    let readable = any(libc::POLLIN | libc::POLLHUP | libc::POLLERR | libc::POLLNVAL, READABLE);
    (readable | any(libc::POLLOUT | libc::POLLERR | libc::POLLNVAL, WRITABLE) | any(libc::POLLPRI, PRIORITY))
        & polled.events
}

/// A timeout argument in seconds, where nil is no limit.
pub fn interval(vm: &mut Vm, timeout: Value) -> Result<Option<Duration>> {
    timeout.non_nil().map(|timeout| crate::time::to_interval(vm, timeout)).transpose()
}

impl Stream {
    /// Runs `body`, which closing the stream in another thread interrupts.
    pub fn as_waiter<R>(&self, body: impl FnOnce() -> R) -> R {
        let entry = (self.io(), thread::current());
        WAITERS.with(|waiters| waiters.push(entry));
        let result = body();
        WAITERS.with(|waiters| waiters.retain(|other| *other != entry));
        result
    }

    /// Calls a hook of the scheduler that may wait for this stream, which closing it interrupts.
    pub(super) fn call_hook(&self, vm: &mut Vm, scheduler: Value, hook: Id, values: &[Value]) -> Result<Value> {
        let (parked, fiber) = (self.parked.get().unwrap_or_else(RHash::hidden_identity), fiber::current().value());
        if parked.get_immediate(fiber).is_some() {
            return vm.call(scheduler, hook, values);
        }
        self.parked.set(Some(parked));
        parked.insert_immediate(fiber, scheduler)?;
        let result = vm.call(scheduler, hook, values);
        parked.remove_immediate(fiber);
        let woken = self.departures.take().map_or(Ok(()), |it| it.waiters.wake_all(vm, it.value()));
        woken.and(result)
    }

    /// Waits for any of `events`, and returns those that came: none if `timeout` ran out. Nil means the IO's own.
    pub fn wait(&self, vm: &mut Vm, events: i16, timeout: Value) -> Result<i16> {
        if let Some(scheduler) = scheduler::current(vm) {
            let ready =
                self.call_hook(vm, scheduler, id!("io_wait"), &[self.object.get(), i32::from(events).into(), timeout])?;
            return Ok(ready.as_fixnum().map_or(if ready.is_truthy() { events } else { 0 }, |ready| ready as i16));
        }
        let timeout = interval(vm, timeout.non_nil().unwrap_or(self.timeout.get()))?;
        let mut watched = [libc::pollfd { fd: self.descriptor()?, events, revents: 0 }];
        self.as_waiter(|| poll(vm, &mut watched, timeout).and_then(|_| vm.poll()))?;
        match ready_events(&watched[0]) {
            _ if self.is_closed() => Err(closed_elsewhere()),
            _ if watched[0].revents & libc::POLLNVAL != 0 => {
                Err(io::Error::from_raw_os_error(libc::EBADF)).or_raise(vm)
            }
            0 if watched[0].revents != 0 => Ok(events & !PRIORITY),
            ready => Ok(ready),
        }
    }

    /// As [`wait`](Self::wait) under the IO's own timeout, which raises when it runs out.
    pub fn wait_until_ready(&self, vm: &mut Vm, events: i16) -> Result<()> {
        if self.wait(vm, events, Value::NIL)? == 0 {
            raise!(IOTimeoutError, "Blocking operation timed out!");
        }
        Ok(())
    }

    pub fn is_regular_file(&self) -> bool {
        let is_regular = || sys::fstat(self.fd.get()).is_ok_and(|status| sys::file_type(&status) == libc::S_IFREG);
        let known = self.is_regular.get().unwrap_or_else(is_regular);
        self.is_regular.set(Some(known));
        known
    }

    /// Whether a read or a write might block while something else needs the lock.
    fn may_block(&self, vm: &Vm, event: i16) -> bool {
        // A read may wait for ever, so it must not miss a signal that comes just before it.
        let is_undisturbed =
            event == WRITABLE && thread::is_alone() && self.timeout.get().is_nil() && scheduler::current(vm).is_none();
        !is_undisturbed
            && !self.is_regular_file()
            && sys::fcntl(self.fd.get(), libc::F_GETFL, 0).is_ok_and(|flags| flags & libc::O_NONBLOCK == 0)
    }

    /// Runs `call`, which moves bytes through the descriptor, once it will not block. It gets the descriptor and the
    /// most that can be written at once. It runs under the lock, and again after each wait.
    pub fn transfer<T: Default>(
        &self,
        vm: &mut Vm,
        event: i16,
        mut call: impl FnMut(i32, usize) -> io::Result<T>,
    ) -> Result<io::Result<T>> {
        self.retrying(vm, event, |vm| {
            let mut watched = [libc::pollfd { fd: self.descriptor()?, events: event, revents: 0 }];
            let may_block = self.may_block(vm, event);
            if may_block && !sys::poll(&mut watched, Some(Duration::ZERO)).is_ok_and(|count| count > 0) {
                // A terminal may be set to answer a read with nothing, which no poll reports.
                let patience = sys::read_time_limit(watched[0].fd);
                if patience.is_none() || event != READABLE || scheduler::current(vm).is_some() {
                    return Ok(Err(io::ErrorKind::WouldBlock.into()));
                } else if !self.as_waiter(|| poll(vm, &mut watched, patience))? {
                    return Ok(Ok(T::default()));
                }
            }
            Ok(call(self.fd.get(), if may_block { libc::PIPE_BUF } else { usize::MAX }))
        })
    }

    /// Repeats `attempt` after EINTR, and after EAGAIN once `event` has come.
    #[inline]
    pub(super) fn retrying<T>(
        &self,
        vm: &mut Vm,
        event: i16,
        mut attempt: impl FnMut(&mut Vm) -> Result<io::Result<T>>,
    ) -> Result<io::Result<T>> {
        loop {
            match attempt(vm)? {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.wait_until_ready(vm, event)?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => thread::check_interrupts(vm, true)?,
                result => return Ok(result),
            }
        }
    }
}
