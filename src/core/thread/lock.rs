//! The global lock. Threads get it in the order that they asked, and there is no timer thread: a thread that has
//! waited for a whole time slice asks the holder to let go.

use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use super::lease;
use crate::io::sys;

const TIME_SLICE: Duration = Duration::from_millis(50);
/// What a thread in a hurry grants instead. It is several times the cost of the two switches.
const SHORT_SLICE: Duration = Duration::from_micros(200);

thread_local!(static IS_HURRIED: Cell<bool> = const { Cell::new(false) });

/// Only this many at the front of the line watch the clock.
const WATCHERS: u32 = 4;

static NEXT_TICKET: AtomicU32 = AtomicU32::new(0);
static SERVING: AtomicU32 = AtomicU32::new(0);
/// What each ticket sleeps on, so that passing the lock wakes nobody else.
static BELLS: [AtomicU32; 1024] = [const { AtomicU32::new(0) }; 1024];
static IS_OVERDUE: AtomicBool = AtomicBool::new(false);

/// Sleeps while `word` is `expected`, until a wake-up, a signal, or the timeout.
/// Returns whether the time ran out.
pub fn futex_wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) -> bool {
    let timeout = timeout.map(sys::timespec_of);
    let timeout = timeout.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
    let operation = libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the word and the timeout outlive the call.
    let result = unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, expected, timeout) };
    result < 0 && std::io::Error::last_os_error().raw_os_error() == Some(libc::ETIMEDOUT)
}

/// Safe in a signal handler.
pub fn futex_wake(word: &AtomicU32) {
    let operation = libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the word outlives the call.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, i32::MAX) };
}

fn bell(ticket: u32) -> &'static AtomicU32 {
    &BELLS[ticket as usize % BELLS.len()]
}

fn ring(ticket: u32) {
    bell(ticket).fetch_add(1, SeqCst);
    futex_wake(bell(ticket));
}

/// A place in the line, which must be passed to [`wait_for_turn`].
#[inline]
pub fn take_ticket() -> u32 {
    NEXT_TICKET.fetch_add(1, SeqCst)
}

#[inline]
pub fn wait_for_turn(ticket: u32) {
    if SERVING.load(SeqCst) != ticket {
        sys::keeping_errno(|| wait_in_line(ticket));
    }
}

#[cold]
fn wait_in_line(ticket: u32) {
    lease::reclaim();
    let is_hurried = IS_HURRIED.get();
    let first_slice = if is_hurried { SHORT_SLICE } else { TIME_SLICE };
    let mut slice = first_slice;
    loop {
        let (rings, serving) = (bell(ticket).load(SeqCst), SERVING.load(SeqCst));
        if serving == ticket {
            break;
        }
        let patience = (is_hurried || ticket.wrapping_sub(serving) <= WATCHERS).then_some(slice);
        if futex_wait(bell(ticket), rings, patience) && SERVING.load(SeqCst) == serving {
            IS_OVERDUE.store(true, SeqCst);
            balas_vm::execution::request_interrupt();
            // The holder may be in C, where it does not listen.
            slice = TIME_SLICE.min(slice + slice / 4);
        } else {
            slice = first_slice;
        }
    }
    IS_OVERDUE.store(false, SeqCst);
}

#[inline]
pub fn acquire() {
    wait_for_turn(take_ticket());
}

#[inline]
pub fn release() {
    lease::forfeit();
    let next = SERVING.fetch_add(1, SeqCst).wrapping_add(1);
    let waiting = NEXT_TICKET.load(SeqCst).wrapping_sub(next);
    if waiting > 0 {
        ring(next);
    }
    if waiting > WATCHERS {
        ring(next.wrapping_add(WATCHERS));
    }
}

/// Sets whether the calling thread waits only briefly for a busy one, and returns the old setting.
pub fn set_hurried(is_hurried: bool) -> bool {
    IS_HURRIED.replace(is_hurried)
}

/// The holder's ticket.
#[inline]
pub fn serving() -> u32 {
    SERVING.load(SeqCst)
}

#[inline]
pub fn is_wanted() -> bool {
    NEXT_TICKET.load(SeqCst) != SERVING.load(SeqCst).wrapping_add(1)
}

/// Whether the holder has had its time.
pub fn is_overdue() -> bool {
    IS_OVERDUE.swap(false, SeqCst)
}

/// For the holder in the child of a `fork`, where those who were waiting do not exist.
pub fn forget_waiters() {
    NEXT_TICKET.store(SERVING.load(SeqCst).wrapping_add(1), SeqCst);
}
