//! Running Ruby for a caller whose stack is not one that Ruby knows, as under a host's coroutines or an FFI library
//! that switches stacks. The bounds of such a stack cannot be found, so Ruby runs on a spare one of its own.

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
        let result = body();
        thread.fiber.set(fiber);
        fiber.resumed.set(None);
        fiber.locals.set(stand_in.locals.get());
        fiber.storage.set(stand_in.storage.get());
        stand_in.abandon();
        result
    })
}
