//! Fibers: stacks that take turns within a thread. A thread's own stack is its root fiber.
//!
//! Invariant: every stack but the running one is *suspended*. Its fiber has `top` set, everything that the stack
//! refers to lies above that address, and the collector marks it through the fiber. Suspending is a write to the fiber,
//! so a minor collection scans only the stacks that have run.

mod foreign;
mod methods;
pub mod scheduler;
mod stack;
pub mod storage;
mod switch;

use std::cell::Cell;

use balas_vm::execution::{CURRENT, Execution};
use balas_vm::prelude::*;

pub use self::foreign::{CallbackPlace, on_spare_stack, pinned};
pub use self::switch::*;
use crate::thread::{self, RThread};

#[derive(Clone, Copy, PartialEq, Eq, Default, Trace)]
pub enum Status {
    #[default]
    Created,
    Resumed,
    Suspended,
    Terminated,
}

/// A stack while it is not running.
struct Saved {
    /// Zero unless the stack is suspended.
    top: Cell<usize>,
    execution: Execution,
}

impl Default for Saved {
    fn default() -> Self {
        Self { top: Cell::new(0), execution: Execution::for_stack(0..0) }
    }
}

impl Trace for Saved {
    fn trace(&self) {
        if self.top.get() != 0 {
            self.execution.errinfo.trace();
            if !balas_gc::is_verifying() {
                // SAFETY: the module's invariant.
                unsafe { balas_vm::heap::mark_stack(self.top.get(), self.execution.stack_end.get()) };
            }
        }
    }
}

#[derive(Default, Trace)]
pub struct Fiber {
    /// `None` until it is initialized.
    thread: Field<Option<RThread>>,
    body: Field<Option<RProc>>,
    status: Cell<Status>,
    /// The fiber that waits for this one to yield, and the one that this one waits for.
    resumer: Cell<Option<RFiber>>,
    resumed: Cell<Option<RFiber>>,
    is_yielding: Cell<bool>,
    is_killed: Cell<bool>,
    /// A host's frames are on its stack: see [`pinned`].
    is_pinned: Cell<bool>,
    /// It waits by itself, not through the scheduler.
    pub is_blocking: Cell<bool>,
    /// `Fiber[]`.
    storage: Field<Option<RHash>>,
    /// `Thread#[]`.
    pub locals: Field<Option<RHash>>,
    saved: Saved,
    #[untraced]
    stack: Cell<Option<stack::PooledStack>>,
}

data_type!(Fiber, "fiber");

pub type RFiber = Data<Fiber>;

impl Fiber {
    pub fn is_alive(&self) -> bool {
        self.status.get() != Status::Terminated
    }

    pub fn thread(&self) -> Result<RThread> {
        self.thread.get().ok_or_else(|| err!(FiberError, "uninitialized fiber"))
    }

    #[inline]
    fn check_unpinned(&self) -> Result<()> {
        if self.is_pinned.get() { Err(foreign::crossing_error()) } else { Ok(()) }
    }

    /// Ends it without running any more of it.
    pub fn abandon(&self) {
        self.status.set(Status::Terminated);
        self.saved.top.set(0);
    }
}

#[inline]
pub fn current() -> RFiber {
    thread::current().fiber.get()
}

/// The fiber of a thread's own stack. [`adopt`] completes it.
pub fn new_root() -> RFiber {
    let fiber = Fiber { status: Cell::new(Status::Resumed), is_blocking: Cell::new(true), ..Fiber::default() };
    Data::new(classes::Fiber.get(), fiber)
}

pub fn adopt(root: RFiber, thread: RThread) {
    root.thread.set(Some(thread));
}

/// The state of a fiber's stack, for reading its frames; `None` if it has none.
pub fn execution<'a>(fiber: RFiber) -> Option<&'a Execution> {
    if fiber == current() { Some(&CURRENT) } else { saved_execution(fiber) }
}

/// Likewise, but `None` unless the stack is suspended.
pub fn saved_execution<'a>(fiber: RFiber) -> Option<&'a Execution> {
    (fiber.saved.top.get() != 0).then(|| &fiber.payload().saved.execution)
}

/// Runs `body` with the running stack suspended. `body` must not touch VM state, and other stacks may run meanwhile.
#[inline]
pub fn suspended<R>(fiber: RFiber, body: impl FnOnce() -> R) -> R {
    fiber.saved.execution.copy_from(&CURRENT);
    fiber.value().remember();
    let result = balas_machine::with_spilled_registers(|top| {
        fiber.saved.top.set(top as usize);
        body()
    });
    fiber.saved.execution.install();
    fiber.saved.top.set(0);
    result
}

/// The reverse of [`suspended`], from within it.
pub fn revived<R>(fiber: RFiber, body: impl FnOnce() -> R) -> R {
    if fiber.saved.execution.holds(balas_machine::stack_pointer()) {
        revived_here(fiber, body)
    } else {
        foreign::from_elsewhere(fiber, body)
    }
}

fn revived_here<R>(fiber: RFiber, body: impl FnOnce() -> R) -> R {
    let top = fiber.saved.top.replace(0);
    fiber.saved.execution.install();
    let result = body();
    fiber.saved.execution.copy_from(&CURRENT);
    fiber.saved.top.set(top);
    fiber.value().remember();
    result
}

/// Calls the block of a new thread or fiber, which gets a `$~` and a `$_` of its own.
pub fn run_body(vm: &mut Vm, body: RProc, args: &Args) -> Result<Value> {
    let specials = body.scope().map(|scope| {
        let home = scope.home();
        [home, balas_vm::env::Env::new(home.code(), None, home.context(), Value::NIL, Block::NONE)]
    });
    CURRENT.own_specials.set(specials);
    let result = body.call_with(vm, args).map_err(Error::surfaced);
    CURRENT.own_specials.set(None);
    std::hint::black_box(specials);
    result
}
