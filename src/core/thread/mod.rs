//! Threads. Each is a native thread, and runs Ruby only while it holds the global [`lock`].
//!
//! Invariant: a thread that does not hold the lock has suspended its current fiber, and touches nothing of its own but
//! its [`Waker`].

pub mod events;
mod group;
pub mod guest;
mod interrupts;
mod lease;
mod lifecycle;
mod lock;
mod methods;
pub mod mutex;
pub mod queue;
pub mod sharing;
pub(crate) mod stacks;
mod unlocked;
mod variables;
pub mod wait;
mod waker;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;

use balas_vm::prelude::*;

pub use self::interrupts::*;
pub use self::lifecycle::*;
pub use self::methods::*;
pub use self::unlocked::*;
pub use self::variables::{local, set_local};
use self::waker::Waker;
pub use self::waker::{Unblock, set_wake_signal, wake_signal};
use crate::fiber::{self, RFiber};

#[derive(Clone, Copy, PartialEq, Eq, Trace)]
pub enum Status {
    /// Allocated, and not started.
    New,
    Runnable,
    /// In a system call, or in a sleep that something other than a thread may end.
    Waiting,
    /// Only another thread can wake it.
    WaitingForever,
    Dead,
}

#[derive(Trace)]
pub struct Thread {
    /// `handle_interrupt` found a deferred interrupt, and nothing has polled since. An extension relies on a call
    /// without the lock being refused then, so that it does not sleep through the interrupt.
    is_unchecked: Cell<bool>,
    pub root_fiber: RFiber,
    /// In a child process, the fiber that forked. It stands in for the root, whose work is the parent's.
    pub forking_fiber: Cell<Option<RFiber>>,
    pub fiber: Cell<RFiber>,
    /// Keeps the sender of a message alive until the values have been read from its stack.
    pub previous_fiber: Cell<Option<RFiber>>,
    pub scheduler: Cell<Value>,
    /// Nil in the main Ractor.
    pub ractor: Cell<Value>,
    status: Cell<Status>,
    body: Cell<Option<RProc>>,
    /// What its block returned or raised.
    value: Cell<Value>,
    exception: Cell<Value>,
    /// It has been killed, and is running its `ensure` clauses.
    is_dying: Cell<bool>,
    /// It is a [`guest`] between two visits.
    is_away: Cell<bool>,
    /// Its result is known, so `join` may return.
    has_finished: Cell<bool>,
    /// Something has ended its current sleep.
    was_woken: Cell<bool>,
    /// Exceptions and kills that other threads have sent.
    pending: RefCell<VecDeque<Error>>,
    /// It is in an extension's call without the lock, which even a masked interrupt cuts short.
    pub is_unlocked_in_c: Cell<bool>,
    /// The masks of `Thread.handle_interrupt`, outermost first.
    masks: RefCell<Vec<RHash>>,
    joiners: wait::WaitList,
    mutexes: RefCell<Vec<mutex::RMutex>>,
    variables: Field<Option<RHash>>,
    name: Cell<Value>,
    group: Cell<Value>,
    priority: Cell<i32>,
    aborts_on_exception: Cell<bool>,
    reports_on_exception: Cell<bool>,
    #[untraced]
    pub slots: events::Slots,
    #[untraced]
    waker: Arc<Waker>,
}

data_type!(Thread, "VM/thread", unprotected);

pub type RThread = Data<Thread>;

/// Every thread that has started and not ended, the main one first.
static LIVING: Root<Vec<RThread>> = Root::new(Vec::new());
static RUNNING: Locked<Cell<Option<RThread>>> = Locked::new(Cell::new(None));
static MAIN: Locked<Cell<Option<RThread>>> = Locked::new(Cell::new(None));

/// The thread that holds the lock.
#[inline]
pub fn current() -> RThread {
    RUNNING.get().expect("the main thread is made at boot")
}

pub fn main() -> RThread {
    MAIN.get().unwrap_or_else(current)
}

/// Whether there is no other thread.
pub fn is_alone() -> bool {
    LIVING.with(|living| living.len() == 1)
}

pub fn living() -> Values {
    let copy = LIVING.with(|living| living.clone());
    copy.into_iter().collect()
}

/// The living threads of the Ractor that `thread` is in, its main one first.
fn peers_of(thread: RThread) -> Values {
    let is_peer = |other: &RThread| other.ractor.get() == thread.ractor.get();
    living().iter().filter_map(|other| other.cast()).filter(is_peer).collect()
}

/// The main thread of the Ractor that `thread` is in.
fn main_for(thread: RThread) -> RThread {
    if thread.ractor.get().is_nil() {
        return main();
    }
    peers_of(thread).first().and_then(|first| first.cast()).unwrap_or(thread)
}

impl Thread {
    pub fn is_alive(&self) -> bool {
        self.status.get() != Status::Dead
    }

    fn allocate(class: RClass) -> RThread {
        let root_fiber = fiber::new_root();
        let thread = Self {
            is_unchecked: Cell::new(false),
            root_fiber,
            forking_fiber: Cell::new(None),
            fiber: Cell::new(root_fiber),
            previous_fiber: Cell::default(),
            scheduler: Cell::default(),
            status: Cell::new(Status::New),
            body: Cell::default(),
            value: Cell::default(),
            exception: Cell::default(),
            is_dying: Cell::default(),
            is_away: Cell::default(),
            has_finished: Cell::default(),
            ractor: Cell::default(),
            was_woken: Cell::default(),
            pending: RefCell::default(),
            is_unlocked_in_c: Cell::new(false),
            masks: RefCell::default(),
            joiners: wait::WaitList::default(),
            mutexes: RefCell::default(),
            variables: Field::default(),
            name: Cell::default(),
            group: Cell::default(),
            priority: Cell::default(),
            aborts_on_exception: Cell::default(),
            reports_on_exception: Cell::new(methods::REPORT_ON_EXCEPTION.get()),
            slots: events::Slots::default(),
            waker: Arc::default(),
        };
        let thread = Data::new(class, thread);
        fiber::adopt(root_fiber, thread);
        thread
    }
}

#[init]
fn adopt_main_thread(_: &mut Vm) -> Result<()> {
    classes::Thread.get().set_allocator(Allocator::None);
    waker::install_handler();
    lock::acquire();
    become_only_thread(Thread::allocate(classes::Thread.get()));
    Ok(())
}

/// Makes `thread`, which is the calling one, the main thread.
fn become_only_thread(thread: RThread) {
    thread.status.set(Status::Runnable);
    thread.waker.attach();
    waker::set_main(&thread.waker);
    LIVING.set(vec![thread]);
    MAIN.set(Some(thread));
    unlocked::take_over(thread);
}
