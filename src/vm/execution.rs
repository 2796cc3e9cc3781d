//! The lock's token, and the state of the one stack that is running Ruby.
//!
//! Invariant: VM state is touched only by the holder of the global lock, and no reference into it survives a call
//! that takes `&mut Vm`. Interrupt requests are the exception: any thread or signal handler may make one.

use std::cell::Cell;
use std::ops::{Deref, Range};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicUsize, Ordering};

use balas_machine::Landing;

use crate::frame::Frame;
use crate::{Result, Value, id, raise};

/// Proof that the calling thread holds the global lock. A function takes it mutably when it may run Ruby code.
pub struct Vm(());

impl Vm {
    /// # Safety
    /// The calling thread holds the global lock.
    #[inline(always)]
    pub unsafe fn assume_locked<'a>() -> &'a mut Self {
        // SAFETY: the type has no size.
        unsafe { NonNull::dangling().as_mut() }
    }

    /// Checks for stack overflow and interrupts in one compare. Ruby code may run, in this thread or others.
    #[inline(always)]
    pub fn poll(&mut self) -> Result<()> {
        if balas_machine::stack_pointer() < POLL_LIMIT.load(Ordering::Relaxed) { self.answer_poll() } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn answer_poll(&mut self) -> Result<()> {
        self.check_stack(0)?;
        POLL_LIMIT.store(CURRENT.stack_limit.get(), Ordering::SeqCst);
        crate::sampling::adjust();
        crate::object::data::run_deferred_frees();
        // Whatever else asked for this poll still waits.
        crate::shortage::poll().inspect_err(|_| request_interrupt())?;
        match crate::native::find_primitive(id!("handle_interrupts")) {
            Some(_) => self.primitive(id!("handle_interrupts"), &[]).map(drop),
            None => Ok(()),
        }
    }

    /// Raises SystemStackError unless `bytes` more of stack are free. Recursive Rust code calls this.
    #[inline(always)]
    pub fn check_stack(&self, bytes: usize) -> Result<()> {
        if balas_machine::stack_pointer() < CURRENT.stack_limit.get() + bytes {
            raise!(SystemStackError, "stack level too deep");
        }
        Ok(())
    }

    /// `$!`.
    pub fn errinfo(&self) -> Value {
        CURRENT.errinfo.get()
    }

    pub fn set_errinfo(&self, exception: Value) {
        CURRENT.errinfo.set(exception);
    }
}

/// A static that only the lock's holder touches.
#[repr(transparent)]
pub struct Locked<T>(T);

// SAFETY: the module's invariant.
unsafe impl<T> Sync for Locked<T> {}

impl<T> Locked<T> {
    pub const fn new(value: T) -> Self {
        Self(value)
    }
}

impl<T> Deref for Locked<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// What belongs to one machine stack. A thread or fiber switch saves a copy of `CURRENT` and later installs it again.
#[derive(Clone)]
pub struct Execution {
    /// The innermost frame. Compiled code sets it only when it calls the runtime.
    pub frame: Cell<*const Frame>,
    pub landing: Cell<*const Landing>,
    /// Whoever saves this state must mark it.
    pub errinfo: Cell<Value>,
    /// The innermost [`Vm::guard_recursion`] on this stack.
    pub recursion: Cell<*const crate::recursion::Recursion>,
    /// A thread or fiber shares no `$~` or `$_` with the scope that its block came from: this is that scope, and the
    /// one that holds them instead. The stack keeps both alive.
    pub own_specials: Cell<Option<[crate::env::Env; 2]>>,
    pub stack_limit: Cell<usize>,
    pub stack_end: Cell<usize>,
}

pub static CURRENT: Locked<Execution> = Locked::new(Execution::with_bounds(0, 0));

/// A poll fails when the stack pointer is below this: the stack's limit, or `usize::MAX` when an interrupt waits.
pub static POLL_LIMIT: AtomicUsize = AtomicUsize::new(0);

/// Room below the limit for native code that makes no check, and for raising the error.
const STACK_RESERVE: usize = 96 << 10;

/// An unlimited stack still ends somewhere, and endless recursion should not take all memory to get there.
const MAX_STACK: usize = 1 << 30;

impl Execution {
    const fn with_bounds(limit: usize, end: usize) -> Self {
        Self {
            frame: Cell::new(ptr::null()),
            landing: Cell::new(ptr::null()),
            errinfo: Cell::new(Value::NIL),
            recursion: Cell::new(ptr::null()),
            own_specials: Cell::new(None),
            stack_limit: Cell::new(limit),
            stack_end: Cell::new(end),
        }
    }

    /// The state of a stack that has no frames yet.
    pub fn for_stack(stack: Range<usize>) -> Self {
        let size = stack.len().min(MAX_STACK);
        Self::with_bounds(stack.end - size + STACK_RESERVE.min(size / 4), stack.end)
    }

    /// Whether an address is on this stack.
    #[inline]
    pub fn holds(&self, address: usize) -> bool {
        (self.stack_limit.get().saturating_sub(STACK_RESERVE)..self.stack_end.get()).contains(&address)
    }

    #[inline]
    pub fn copy_from(&self, other: &Self) {
        self.frame.set(other.frame.get());
        self.landing.set(other.landing.get());
        self.errinfo.set(other.errinfo.get());
        self.recursion.set(other.recursion.get());
        self.own_specials.set(other.own_specials.get());
        self.stack_limit.set(other.stack_limit.get());
        self.stack_end.set(other.stack_end.get());
    }

    /// Makes this the running stack's state.
    #[inline]
    pub fn install(&self) {
        CURRENT.copy_from(self);
        let unless_interrupted = |limit| (limit != usize::MAX).then_some(self.stack_limit.get());
        let _ = POLL_LIMIT.fetch_update(Ordering::SeqCst, Ordering::SeqCst, unless_interrupted);
    }
}

/// Makes the lock's holder call the primitive `handle_interrupts` at its next poll. Safe in a signal handler.
pub fn request_interrupt() {
    POLL_LIMIT.store(usize::MAX, Ordering::SeqCst);
}
