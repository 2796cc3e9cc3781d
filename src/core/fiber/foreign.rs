//! Fibers among a host's frames and stacks.
//!
//! The bounds of a stack that the host made, as coroutines and some FFI libraries do, cannot be found. So a call from
//! one runs on a spare stack of Ruby's. A callback goes back to the stack that the host called from, because runtimes
//! such as V8 refuse to run on any other; and a call from that callback returns to where Ruby's stack was left.

use std::cell::{Cell, LazyCell, RefCell};
use std::ops::Range;

use balas_machine::StackMemory;
use balas_vm::execution::Execution;
use balas_vm::prelude::*;

use super::RFiber;
use crate::thread::stacks::STACK_SIZE;

/// How much of a stack of unknown size nested callbacks may take.
const FOREIGN_ALLOWANCE: usize = 32 << 10;
/// With less than this left of a thread's own stack, a callback stays on Ruby's.
const CALLBACK_ROOM: usize = 128 << 10;

/// Where the two stacks of a native thread are free, while they take turns. Zero where there is no such place.
#[derive(Clone, Copy, Default)]
struct Detour {
    host_top: usize,
    /// What the host's stack has grown by since its outermost call.
    host_growth: usize,
    ruby_top: usize,
}

thread_local! {
    static DETOUR: Cell<Detour> = const { Cell::new(Detour { host_top: 0, host_growth: 0, ruby_top: 0 }) };
    static OWN_STACK: LazyCell<Range<usize>> = const { LazyCell::new(balas_machine::thread_stack) };
}

fn during<R>(detour: Detour, body: impl FnOnce() -> R) -> R {
    let outer = DETOUR.replace(detour);
    let result = body();
    DETOUR.set(outer);
    result
}

/// Runs `body`, having just left the host's stack at `host_top`.
fn away_from_host<R>(host_top: usize, body: impl FnOnce() -> R) -> R {
    let outer = DETOUR.get();
    // A longer step is one to another of the host's stacks.
    let step = outer.host_top.checked_sub(host_top).filter(|step| *step < FOREIGN_ALLOWANCE);
    during(Detour { host_top, host_growth: step.map_or(0, |step| outer.host_growth + step), ..outer }, body)
}

/// The place on the host's stack for a callback, unless that is right here.
#[derive(Clone, Copy)]
pub struct CallbackPlace(Option<usize>);

impl CallbackPlace {
    #[inline]
    pub fn find() -> Result<Self> {
        let (detour, root) = (DETOUR.get(), crate::thread::current().root_fiber);
        let top = if detour.host_top == 0 { root.saved.top.get() } else { detour.host_top };
        if top == 0 {
            return Ok(Self(None));
        }
        let own = OWN_STACK.with(|own| Range::clone(own));
        if own.contains(&top) {
            return Ok(Self((top - own.start >= CALLBACK_ROOM).then_some(top)));
        } else if detour.host_growth > FOREIGN_ALLOWANCE {
            raise!(SystemStackError, "stack level too deep");
        }
        Ok(Self(Some(top)))
    }

    #[inline]
    pub fn run<R>(self, body: impl FnOnce() -> R) -> R {
        let Some(top) = self.0 else { return body() };
        let detour = Detour { host_top: top, ..DETOUR.get() };
        // SAFETY: the stack was left at `top`. It is not entered again before this returns, since the fiber is pinned
        // and no other may transfer.
        unsafe { balas_machine::on_stack(top, |ruby_top| during(Detour { ruby_top, ..detour }, body)) }
    }
}

/// Whether a callback has frames on a stack that some suspended fiber would go back to.
pub(super) fn is_in_moved_callback() -> bool {
    DETOUR.get().ruby_top != 0
}

/// Runs `body` for a caller that is not on the stack of `fiber`, which is suspended.
#[cold]
pub(super) fn from_elsewhere<R>(fiber: RFiber, body: impl FnOnce() -> R) -> R {
    let top = DETOUR.get().ruby_top;
    if !fiber.saved.execution.holds(top) || top >= fiber.saved.top.get() {
        return beside(fiber, body);
    }
    // SAFETY: a moved callback left the fiber's stack there, and has not returned.
    unsafe { balas_machine::on_stack(top, |host_top| away_from_host(host_top, || super::revived_here(fiber, body))) }
}

static SPARES: Locked<RefCell<Vec<StackMemory>>> = Locked::new(RefCell::new(Vec::new()));

/// Runs `body` on a stack with no frames. The caller has the lock, and every stack that holds values is suspended.
pub fn on_spare_stack<R>(body: impl FnOnce() -> R) -> R {
    let spare = SPARES.borrow_mut().pop();
    let mut stack =
        spare.or_else(|| StackMemory::new(*STACK_SIZE).ok()).unwrap_or_else(|| balas_vm::heap::out_of_memory());
    Execution::for_stack(stack.bounds()).install();
    let result = stack.run(|host_top| away_from_host(host_top, body));
    SPARES.borrow_mut().push(stack);
    result
}

/// Runs `body`, which calls the host. Meanwhile the fiber may resume others but not leave, which could strand the host's
/// frames; so it also waits by itself, not through a scheduler.
pub fn pinned<R>(body: impl FnOnce() -> R) -> R {
    let fiber = super::current();
    let (was_pinned, was_blocking) = (fiber.is_pinned.replace(true), fiber.is_blocking.replace(true));
    let result = body();
    fiber.is_pinned.set(was_pinned);
    fiber.is_blocking.set(was_blocking);
    result
}

/// Runs `body` in a fiber that `fiber`, which stays suspended, seems to have resumed. It shares the fiber's variables.
fn beside<R>(fiber: RFiber, body: impl FnOnce() -> R) -> R {
    on_spare_stack(move || {
        let (thread, stand_in) = (crate::thread::current(), super::new_root());
        super::adopt(stand_in, thread);
        stand_in.locals.set(fiber.locals.get());
        stand_in.storage.set(fiber.storage.get());
        fiber.resumed.set(Some(stand_in));
        fiber.value().remember();
        thread.fiber.set(stand_in);
        let result = pinned(body);
        thread.fiber.set(fiber);
        fiber.resumed.set(None);
        fiber.locals.set(stand_in.locals.get());
        fiber.storage.set(stand_in.storage.get());
        stand_in.abandon();
        result
    })
}

#[cold]
pub(super) fn crossing_error() -> Error {
    err!(FiberError, "attempt to switch fibers across a host's callback")
}
