//! Lets a host thread that calls again and again keep the lock between its calls, which then need no atomic operation.
//!
//! Invariant: a lease is ended exactly once, by whoever takes it out of [`HOLDER`], and that thread releases the lock.
//! The holder writes `is_inside` and then looks for waiters; a waiter takes its ticket and then reads `is_inside`. The
//! waiter has the kernel put a barrier between the holder's two steps, so at least one of them sees the other.
//!
//! Checked by `ext-tests/embedding/balas_h_lease.c`.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::Once;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, compiler_fence};
use std::time::Duration;

use balas_vm::Locked;

use super::lock;

/// Ending a lease costs about as much as this many turns save.
const TURNS_TO_EARN: u32 = 256;

/// One thread's means to hold a lease. It is never freed, because a waiter may still be reading it.
#[derive(Default)]
pub struct Lease {
    is_inside: AtomicBool,
    /// The thread pointer of the thread that it belongs to.
    owner: AtomicUsize,
}

static HOLDER: AtomicPtr<Lease> = AtomicPtr::new(ptr::null_mut());
static HAS_BARRIER: AtomicBool = AtomicBool::new(false);
static SPARES: Locked<RefCell<Vec<&'static Lease>>> = Locked::new(RefCell::new(Vec::new()));
/// The ticket that would continue a run of turns, whose run it is, and its length.
static RUN: Locked<Cell<(u32, *const Lease, u32)>> = Locked::new(Cell::new((0, ptr::null(), 0)));

#[inline(always)]
fn holder() -> Option<&'static Lease> {
    // SAFETY: a lease is never freed.
    unsafe { HOLDER.load(SeqCst).as_ref() }
}

fn membarrier(command: libc::c_int) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}

/// The kernel takes milliseconds over this in a process with threads, so no caller waits for it.
#[cold]
fn ask_for_barrier() {
    static ASKED: Once = Once::new();
    let register = || HAS_BARRIER.store(membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED), SeqCst);
    ASKED.call_once(|| _ = std::thread::Builder::new().spawn(register));
}

impl Lease {
    /// For the lock's holder.
    pub fn new() -> &'static Self {
        let lease = SPARES.borrow_mut().pop().unwrap_or_else(|| Box::leak(Box::default()));
        lease.owner.store(balas_machine::thread_pointer(), Relaxed);
        lease
    }

    /// For the lock's holder, which will not use this one again.
    pub fn discard(&'static self) {
        forfeit();
        self.owner.store(0, Relaxed);
        SPARES.borrow_mut().push(self);
    }

    #[inline(always)]
    fn address(&self) -> *mut Self {
        ptr::from_ref(self).cast_mut()
    }

    /// Begins a turn, if the calling thread still has the lock from its last one.
    #[inline(always)]
    pub fn resume() -> Option<&'static Self> {
        let lease = holder().filter(|lease| lease.owner.load(Relaxed) == balas_machine::thread_pointer())?;
        if lease.is_inside.load(Relaxed) {
            return None;
        }
        lease.is_inside.store(true, Relaxed);
        compiler_fence(SeqCst);
        // In this order: a waiter that has come and gone has ended the lease.
        if !lock::is_wanted() && HOLDER.load(SeqCst) == lease.address() {
            return Some(lease);
        }
        lease.end();
        None
    }

    /// Whether its thread has not let go of the lock since the last turn.
    #[inline(always)]
    pub fn is_held(&self) -> bool {
        HOLDER.load(Relaxed) == self.address()
    }

    /// Ends a turn: keeps the lock if this thread has had it to itself for long enough, and otherwise releases it.
    #[inline(always)]
    pub fn pause(&'static self) {
        if !self.is_held() && !self.earn() {
            return lock::release();
        }
        self.is_inside.store(false, Release);
        compiler_fence(SeqCst);
        if lock::is_wanted() {
            self.end();
        }
    }

    #[inline(never)]
    fn earn(&'static self) -> bool {
        let ((expected, owner, length), ticket) = (RUN.get(), lock::serving());
        let length = if ticket == expected && ptr::eq(owner, self) { length.saturating_add(1) } else { 0 };
        RUN.set((ticket.wrapping_add(1), self, length));
        if length < TURNS_TO_EARN {
            return false;
        } else if !HAS_BARRIER.load(Acquire) {
            ask_for_barrier();
            return false;
        }
        RUN.set((0, ptr::null(), 0));
        self.is_inside.store(true, Relaxed);
        HOLDER.store(self.address(), SeqCst);
        true
    }

    #[cold]
    fn end(&self) {
        if HOLDER.load(SeqCst) == self.address()
            && HOLDER.compare_exchange(self.address(), ptr::null_mut(), SeqCst, SeqCst).is_ok()
        {
            lock::release();
        }
    }
}

/// For the lock's holder, which is about to release it in the middle of a turn.
#[inline]
pub(super) fn forfeit() {
    HOLDER.store(ptr::null_mut(), Release);
}

/// For a thread that has taken a ticket: ends the lease of a thread that is away. One that is inside will end its own.
pub(super) fn reclaim() {
    let Some(lease) = holder() else { return };
    if !membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED) {
        // The host has since forbidden the call. No processor holds a store back for this long.
        HAS_BARRIER.store(false, SeqCst);
        std::thread::sleep(Duration::from_millis(10));
    }
    if !lease.is_inside.load(SeqCst) {
        lease.end();
    }
}
