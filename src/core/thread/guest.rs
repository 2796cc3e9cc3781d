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

use super::{LIVING, RThread, Status, Thread, Unblock, current, group, lifecycle, lock, main, send, unlocked, waker};
use crate::fiber;

/// With less of its own stack left, a guest runs on a spare one.
const MIN_STACK: usize = 256 << 10;

#[derive(Clone, Copy)]
struct Guest {
    thread: RThread,
    stack: (usize, usize),
}

thread_local!(static OWN: Cell<Option<Guest>> = const { Cell::new(None) });

/// The guests, oldest first.
static GUESTS: Root<Vec<RThread>> = Root::new(Vec::new());
static IS_CLOSED: Locked<Cell<bool>> = Locked::new(Cell::new(false));

/// Runs `body` with the lock, from any native thread. `None` once Ruby is closed, unless the thread is already in it.
#[inline]
pub fn visit<R>(body: impl FnOnce(&mut Vm) -> R) -> Option<R> {
    if unlocked::is_ruby_thread() {
        return unlocked::with_lock(body);
    }
    lock::acquire();
    let result = (!IS_CLOSED.get()).then(|| {
        let known = OWN.get();
        let (low, high) = known.map_or_else(own_stack, |guest| guest.stack);
        let run = || attend(known.unwrap_or_else(|| adopt((low, high))).thread, body);
        if (low + MIN_STACK..high).contains(&balas_machine::stack_pointer()) {
            Execution::for_stack(low..high).install();
            run()
        } else {
            fiber::on_spare_stack(run)
        }
    });
    unlocked::step_down(None);
    result
}

#[inline]
fn attend<R>(thread: RThread, body: impl FnOnce(&mut Vm) -> R) -> R {
    // SAFETY: `visit` holds the lock.
    let vm = unsafe { Vm::assume_locked() };
    unlocked::take_over(thread);
    thread.status.set(Status::Runnable);
    thread.is_away.set(false);
    let result = body(vm);
    thread.is_away.set(true);
    thread.status.set(Status::Waiting);
    // After a `fork`, a guest is the main thread.
    if (thread.is_dying.get() || IS_CLOSED.get()) && thread != main() {
        retire(vm, thread);
    }
    result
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
    let guest = Guest { thread, stack };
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
    OWN.set(None);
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
pub fn step_out<R>(vm: &mut Vm, body: impl FnMut() -> R) -> Result<(R, Option<Error>)> {
    let was_dying = current().is_dying.get();
    let result = fiber::pinned(|| unlocked::without_lock(vm, Unblock::Never, body))?;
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
