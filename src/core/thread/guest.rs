//! Guests: a host's native threads, each of which is a Ruby thread from its first visit until it ends.
//!
//! Invariant: between visits a guest has no frames, so nothing of its stack is scanned, and its native thread is not
//! Ruby's. Only a guest's own thread ends it, unless [`close`] has come, after which none begins a visit.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::OnceLock;

use balas_vm::error::Jump;
use balas_vm::execution::Execution;
use balas_vm::prelude::*;

use super::lease::Lease;
use super::{
    LIVING, RThread, Status, Thread, Unblock, current, events, group, lifecycle, lock, main, send, unlocked, waker,
};
use crate::fiber;

/// With less of its own stack left, a guest runs on a spare one.
const MIN_STACK: usize = 256 << 10;

#[derive(Clone, Copy)]
struct Guest {
    thread: RThread,
    stack: (usize, usize),
    lease: &'static Lease,
}

thread_local!(static OWN: Cell<Option<Guest>> = const { Cell::new(None) });

/// The guests, oldest first.
static GUESTS: Root<Vec<RThread>> = Root::new(Vec::new());
/// The guest that left last, which is the one with the lease if any has it. This spares it its thread-local variables.
static LATEST: Locked<Cell<Option<(Guest, unlocked::Identity)>>> = Locked::new(Cell::new(None));
static IS_CLOSED: Locked<Cell<bool>> = Locked::new(Cell::new(false));

/// Runs `body` with the lock, from any native thread. `None` once Ruby is closed, unless the thread is already in it.
#[inline(always)]
pub fn visit<R>(body: impl FnOnce(&mut Vm) -> R) -> Option<R> {
    if let Some(lease) = Lease::resume() {
        match LATEST.get() {
            Some((guest, identity)) if has_room(guest.stack) => return Some(continue_visit(guest, identity, body)),
            _ => lease.pause(),
        }
    }
    let (mut body, mut result) = (Some(body), None);
    visit_anew(&mut |vm| result = body.take().map(|body| body(vm)));
    result
}

/// No other thread has run since the guest's last visit, so it and its stack are still the current ones.
#[inline(always)]
fn continue_visit<R>(guest: Guest, identity: unlocked::Identity, body: impl FnOnce(&mut Vm) -> R) -> R {
    // SAFETY: the lease is this thread's, and so are the lock and the identity.
    let vm = unsafe {
        identity.set(Some(guest.thread));
        Vm::assume_locked()
    };
    guest.thread.set_away(false);
    let result = body(vm);
    guest.thread.set_away(true);
    if guest.lease.is_held() && !guest.thread.is_dying.get() && !IS_CLOSED.get() {
        // SAFETY: as above.
        unsafe { identity.set(None) };
        guest.lease.pause();
    } else {
        end_interrupted_visit(vm, guest);
    }
    result
}

#[cold]
fn end_interrupted_visit(vm: &mut Vm, guest: Guest) {
    depart(guest, ((), retire_if_over(vm, guest.thread)));
}

impl Thread {
    #[inline(always)]
    fn set_away(&self, is_away: bool) {
        self.is_away.set(is_away);
        self.status.set(if is_away { Status::Waiting } else { Status::Runnable });
    }
}

#[inline(never)]
fn visit_anew(body: &mut dyn FnMut(&mut Vm)) {
    if unlocked::is_ruby_thread() {
        unlocked::with_lock(body);
        return;
    }
    let known = OWN.get();
    if known.is_none() {
        lock::set_hurried(true);
    }
    lock::acquire();
    if IS_CLOSED.get() {
        return unlocked::step_down(None);
    }
    let stack = known.map_or_else(own_stack, |guest| guest.stack);
    let guest = || known.unwrap_or_else(|| adopt(stack));
    if has_room(stack) {
        Execution::for_stack(stack.0..stack.1).install();
        let guest = guest();
        depart(guest, attend(guest.thread, body));
    } else {
        fiber::on_spare_stack(|| attend(guest().thread, body));
        unlocked::step_down(None);
    }
}

#[inline(always)]
fn has_room((low, high): (usize, usize)) -> bool {
    (low + MIN_STACK..high).contains(&balas_machine::stack_pointer())
}

/// Ends a visit that ran on the guest's own stack.
#[inline(always)]
fn depart<R>(guest: Guest, (result, has_retired): (R, bool)) -> R {
    if has_retired {
        unlocked::step_down(None);
    } else {
        LATEST.set(Some((guest, unlocked::step_aside())));
        guest.lease.pause();
    }
    result
}

/// Also returns whether the guest has ended.
#[inline(always)]
fn attend<R>(thread: RThread, body: impl FnOnce(&mut Vm) -> R) -> (R, bool) {
    // SAFETY: `visit` holds the lock.
    let vm = unsafe { Vm::assume_locked() };
    events::fire(events::READY, thread);
    unlocked::take_over(thread);
    thread.set_away(false);
    let result = body(vm);
    thread.set_away(true);
    events::fire(events::SUSPENDED, thread);
    (result, retire_if_over(vm, thread))
}

fn retire_if_over(vm: &mut Vm, thread: RThread) -> bool {
    // After a `fork`, a guest is the main thread.
    let is_over = (thread.is_dying.get() || IS_CLOSED.get()) && thread != main();
    if is_over {
        retire(vm, thread);
    }
    is_over
}

#[cold]
fn own_stack() -> (usize, usize) {
    let stack = balas_machine::thread_stack();
    (stack.start, stack.end)
}

#[cold]
fn adopt(stack: (usize, usize)) -> Guest {
    let thread = Thread::allocate(classes::Thread.get());
    LIVING.with(|living| living.push(thread));
    GUESTS.with(|guests| guests.push(thread));
    thread.group.set(group::of(main()));
    thread.waker.attach();
    waker::accept_wake_signal();
    watch_for_thread_exit();
    events::fire(events::STARTED, thread);
    let guest = Guest { thread, stack, lease: Lease::new() };
    OWN.set(Some(guest));
    guest
}

/// The thread's next visit, if there is one, is that of a new guest.
#[cold]
fn retire(vm: &mut Vm, thread: RThread) {
    let closed = fiber::scheduler::close(vm);
    lifecycle::conclude(vm, thread, closed.map(|()| Value::NIL));
    thread.waker.detach();
    GUESTS.with(|guests| guests.retain(|other| *other != thread));
    events::fire(events::EXITED, thread);
    OWN.take().into_iter().for_each(|guest| guest.lease.discard());
}

/// Unlike that of a `thread_local!`, a key's destructor does not run in `exit`, which should not wait for the lock.
fn watch_for_thread_exit() {
    extern "C" fn on_exit(_: *mut c_void) {
        if OWN.get().is_some() && !unlocked::is_ruby_thread() && !is_orphaned() {
            visit(|_| current().is_dying.set(true));
        }
    }
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    let create = || {
        let mut key = 0;
        // SAFETY: room for the key, and a function that stays loaded.
        (unsafe { libc::pthread_key_create(&mut key, Some(on_exit)) } == 0).then_some(key)
    };
    if let Some(key) = *KEY.get_or_init(create) {
        // SAFETY: a live key. The value only has to differ from null.
        unsafe { libc::pthread_setspecific(key, NonNull::<c_void>::dangling().as_ptr()) };
    }
}

/// Runs the host's code from within a visit, while other threads run Ruby. The thread's death during a visit that the
/// host made meanwhile is returned too, because the host may have dropped it.
pub fn step_out<R>(vm: &mut Vm, mut body: impl FnMut() -> R) -> Result<(R, Option<Error>)> {
    let (was_dying, place) = (current().is_dying.get(), fiber::CallbackPlace::find()?);
    let result = fiber::pinned(|| unlocked::without_lock(vm, Unblock::Never, || place.run(&mut body)))?;
    Ok((result, (current().is_dying.get() && !was_dying).then(|| Error::jump(Jump::Kill))))
}

/// Passes on what was raised in the main thread, which runs none of the host's calls: to each guest that is visiting,
/// or else to the oldest. Returns whether there is any.
pub fn pass_on(error: Error) -> bool {
    let guests = GUESTS.with(|guests| guests.clone());
    let visiting: Vec<_> = guests.iter().filter(|guest| !guest.is_away.get()).copied().collect();
    let chosen = if visiting.is_empty() { &guests[..guests.len().min(1)] } else { &visiting };
    chosen.iter().for_each(|guest| send(*guest, error));
    !chosen.is_empty()
}

/// Refuses every further visit, and ends the guests that are away. The others end as they leave.
pub fn close(vm: &mut Vm) {
    IS_CLOSED.set(true);
    let is_idle = |guest: &RThread| guest.is_away.get() && guest.is_alive() && !guest.is_dying.get();
    while let Some(guest) = GUESTS.with(|guests| guests.iter().copied().find(is_idle)) {
        lifecycle::conclude(vm, guest, Ok(Value::NIL));
        guest.waker.detach();
    }
}

/// For the thread that started Ruby, once it has ended it: lets those who wait for the lock learn of that.
pub fn leave_for_good() {
    current().waker.detach();
    unlocked::step_down(None);
}

static IS_ORPHANED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);

/// Whether this process is the child of a `fork` made without the lock, which may have caught the VM in any state.
#[inline]
pub fn is_orphaned() -> bool {
    IS_ORPHANED.load(std::sync::atomic::Ordering::Relaxed)
}

/// Makes [`is_orphaned`] work. Call it once.
pub fn watch_for_forks() {
    extern "C" fn in_child() {
        IS_ORPHANED.fetch_or(!unlocked::has_lock(), std::sync::atomic::Ordering::Relaxed);
    }
    // SAFETY: the function stays loaded, and touches only an atomic and this thread's own variable.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}
