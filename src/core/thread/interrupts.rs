//! What a thread does when it polls: it takes its turn to wait, runs signal handlers and finalizers, and receives what
//! other threads have sent it.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use balas_vm::error::Jump;
use balas_vm::execution::request_interrupt;
use balas_vm::prelude::*;

use super::{RThread, current, lock, main, waker};

static HAS_SIGNAL: AtomicBool = AtomicBool::new(false);
static IS_IN_TRAP: Locked<Cell<bool>> = Locked::new(Cell::new(false));

/// Has the main thread call the primitive `run_signal_handlers` soon. Safe in a signal handler.
pub fn signal_arrived() {
    HAS_SIGNAL.store(true, SeqCst);
    request_interrupt();
    waker::interrupt_main();
}

/// Whether the running code is a signal's handler.
pub fn is_in_trap() -> bool {
    IS_IN_TRAP.get() && current() == main()
}

#[inline]
fn has_signal(thread: RThread) -> bool {
    HAS_SIGNAL.load(SeqCst) && thread == main() && !IS_IN_TRAP.get()
}

#[inline]
pub(super) fn has_work(thread: RThread) -> bool {
    !thread.pending.borrow().is_empty() || has_signal(thread)
}

/// Whether [`check_interrupts`] would do something before the thread blocks.
#[inline]
pub fn is_due(thread: RThread) -> bool {
    has_work(thread) && (has_signal(thread) || deliverable(thread, true).is_some())
}

/// The position of the first pending error that the masks let through.
fn deliverable(thread: RThread, is_blocking: bool) -> Option<usize> {
    let masks = thread.masks.borrow();
    thread.pending.borrow().iter().position(|error| {
        // A kill counts as an Integer, so that only a mask for Object or above defers it.
        let ancestors = error.exception().map_or(classes::Integer.get(), Value::dispatch_class).ancestors();
        let mut timings =
            masks.iter().rev().flat_map(|mask| ancestors.iter().filter_map(|it| mask.get_immediate(it.value())));
        timings
            .next()
            .is_none_or(|timing| timing == sym!("immediate") || (is_blocking && timing == sym!("on_blocking")))
    })
}

/// `is_blocking` says that the thread is about to wait, or has been waiting.
pub fn check_interrupts(vm: &mut Vm, is_blocking: bool) -> Result<()> {
    let thread = current();
    thread.is_unchecked.set(false);
    while has_signal(thread) {
        HAS_SIGNAL.store(false, SeqCst);
        IS_IN_TRAP.set(true);
        let result = vm.primitive(id!("run_signal_handlers"), &[]);
        IS_IN_TRAP.set(false);
        // Other signals may be waiting behind the one whose handler failed.
        result.inspect_err(|_| signal_arrived())?;
    }
    let Some(error) = deliverable(thread, is_blocking).and_then(|at| thread.pending.borrow_mut().remove(at)) else {
        return Ok(());
    };
    if has_work(thread) {
        request_interrupt();
    }
    let Some(sent) = error.exception() else { return Err(start_dying(thread)) };
    let exception = crate::exception::raise::make_exception(vm, Args::new(&[sent]))?;
    Err(crate::exception::raise::start(vm, exception, 0))
}

pub(super) fn start_dying(thread: RThread) -> Error {
    thread.is_dying.set(true);
    thread.pending.borrow_mut().clear();
    Error::jump(Jump::Kill)
}

#[primitive]
fn handle_interrupts(vm: &mut Vm) -> Result<()> {
    if lock::is_overdue() {
        super::pass(vm);
        crate::trace_point::internal::fire(balas_vm::trace::event::SWITCH, Value::NIL);
    }
    crate::gc::finalizers::run_due(vm);
    vm.primitive(id!("run_postponed_jobs"), &[])?;
    check_interrupts(vm, false)
}

/// Makes the thread's system call fail with EINTR, so that [`blocking`](super::blocking) tries it again.
pub fn interrupt(thread: RThread) {
    thread.waker.interrupt();
}

/// Makes `thread` fail with `error` as soon as its masks allow.
pub fn send(thread: RThread, error: Error) {
    if thread.is_alive() {
        thread.pending.borrow_mut().push_back(error);
        if thread == current() { request_interrupt() } else { super::wait::disturb(thread) }
    }
}

/// Runs `body` under a mask, which is an identity Hash from modules to timings.
pub fn masked<R>(vm: &mut Vm, mask: RHash, body: impl FnOnce(&mut Vm) -> Result<R>) -> Result<R> {
    let thread = current();
    // Fibers may leave masks in another order than they entered them.
    let remove = |masks: &mut Vec<RHash>| masks.iter().rposition(|other| *other == mask).map(|at| masks.remove(at));
    thread.masks.borrow_mut().push(mask);
    let result = check_interrupts(vm, false).and_then(|()| body(vm));
    remove(&mut thread.masks.borrow_mut());
    crate::io::open::ensuring(vm, result, |vm| check_interrupts(vm, false))
}

/// Runs `body` with every exception and kill from other threads deferred until the next poll after it.
pub fn uninterrupted<R>(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> Result<R>) -> Result<R> {
    let (thread, mask) = (current(), RHash::hidden_identity());
    mask.insert_immediate(classes::BasicObject.get().value(), sym!("never"))?;
    thread.masks.borrow_mut().push(mask);
    let result = body(vm);
    thread.masks.borrow_mut().retain(|other| *other != mask);
    if has_work(thread) {
        request_interrupt();
    }
    result
}

#[method(Thread, singleton)]
fn handle_interrupt(vm: &mut Vm, _: Value, timings: RHash, block: Block) -> Result<Value> {
    let Some(body) = block.proc() else { raise!(ArgumentError, "block is needed.") };
    let mask = RHash::hidden_identity();
    for (module, timing) in timings.iter() {
        if ![sym!("immediate"), sym!("on_blocking"), sym!("never")].contains(&timing) {
            raise!(ArgumentError, "unknown mask signature");
        }
        mask.insert_immediate(module, timing)?;
    }
    masked(vm, mask, |vm| {
        if has_work(current()) {
            current().is_unchecked.set(true);
            request_interrupt();
        }
        body.call(vm, &[Value::NIL])
    })
}

#[method(Thread, "pending_interrupt?")]
fn has_pending_interrupt(thread: RThread, module: Option<Value>) -> Result<bool> {
    let pending = thread.pending.borrow();
    let Some(module) = module.filter(|_| !pending.is_empty()) else { return Ok(!pending.is_empty()) };
    let module = module.cast().ok_or_else(|| err!(TypeError, "class or module required for rescue clause"))?;
    Ok(pending.iter().any(|error| error.is_a(module)))
}

#[method(Thread, "pending_interrupt?", singleton)]
fn current_has_pending_interrupt(_: Value, module: Option<Value>) -> Result<bool> {
    has_pending_interrupt(current(), module)
}
