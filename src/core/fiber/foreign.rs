//! Fibers among a host's frames and stacks.
//!
//! The bounds of a stack that the host made, as coroutines and some FFI libraries do, cannot be found. So a call from
//! one runs on a spare stack of Ruby's.

use std::cell::RefCell;

use balas_machine::StackMemory;
use balas_vm::execution::Execution;
use balas_vm::prelude::*;

use super::RFiber;

const SIZE: usize = 8 << 20;

static SPARES: Locked<RefCell<Vec<StackMemory>>> = Locked::new(RefCell::new(Vec::new()));

/// Runs `body` on a stack with no frames. The caller has the lock, and every stack that holds values is suspended.
pub fn on_spare_stack<R>(body: impl FnOnce() -> R) -> R {
    let spare = SPARES.borrow_mut().pop();
    let mut stack = spare.or_else(|| StackMemory::new(SIZE).ok()).unwrap_or_else(|| balas_vm::heap::out_of_memory());
    Execution::for_stack(stack.bounds()).install();
    let result = stack.run(body);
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
#[cold]
pub(super) fn beside<R>(fiber: RFiber, body: impl FnOnce() -> R) -> R {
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
