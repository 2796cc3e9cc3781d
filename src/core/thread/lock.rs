//! The global lock. Threads get it in the order that they asked, and there is no timer thread: a thread that has
//! waited for a whole time slice asks the holder to let go.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

const TIME_SLICE: Duration = Duration::from_millis(50);

static NEXT_TICKET: AtomicU32 = AtomicU32::new(0);
static SERVING: AtomicU32 = AtomicU32::new(0);
static IS_OVERDUE: AtomicBool = AtomicBool::new(false);

/// Sleeps while `word` is `expected`, until a wake-up that shares one of `bits`, a signal, or the timeout.
/// Returns whether the time ran out.
pub fn futex_wait(word: &AtomicU32, expected: u32, bits: u32, timeout: Option<Duration>) -> bool {
    let deadline = timeout.map(|timeout| {
        let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: a valid clock, and a place for its time.
        unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
        let at = Duration::new(now.tv_sec as u64, now.tv_nsec as u32).saturating_add(timeout);
        libc::timespec { tv_sec: at.as_secs().min(i64::MAX as u64) as i64, tv_nsec: at.subsec_nanos().into() }
    });
    let deadline = deadline.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
    let operation = libc::FUTEX_WAIT_BITSET | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the word and the deadline outlive the call.
    let result = unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, expected, deadline, 0usize, bits) };
    result < 0 && std::io::Error::last_os_error().raw_os_error() == Some(libc::ETIMEDOUT)
}

/// Safe in a signal handler.
pub fn futex_wake(word: &AtomicU32, bits: u32) {
    let operation = libc::FUTEX_WAKE_BITSET | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the word outlives the call.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, i32::MAX, 0usize, 0usize, bits) };
}

fn bit(ticket: u32) -> u32 {
    1 << (ticket % 32)
}

/// A place in the line, which must be passed to [`wait_for_turn`].
#[inline]
pub fn take_ticket() -> u32 {
    NEXT_TICKET.fetch_add(1, SeqCst)
}

#[inline]
pub fn wait_for_turn(ticket: u32) {
    if SERVING.load(SeqCst) != ticket {
        wait_in_line(ticket);
    }
}

#[cold]
fn wait_in_line(ticket: u32) {
    // The caller may be about to read the `errno` of its system call.
    // SAFETY: the calling thread's own variable.
    let (errno, saved) = unsafe { (libc::__errno_location(), *libc::__errno_location()) };
    loop {
        let serving = SERVING.load(SeqCst);
        if serving == ticket {
            break;
        }
        if futex_wait(&SERVING, serving, bit(ticket), Some(TIME_SLICE)) && SERVING.load(SeqCst) == serving {
            IS_OVERDUE.store(true, SeqCst);
            balas_vm::execution::request_interrupt();
        }
    }
    IS_OVERDUE.store(false, SeqCst);
    // SAFETY: as above.
    unsafe { *errno = saved };
}

#[inline]
pub fn acquire() {
    wait_for_turn(take_ticket());
}

#[inline]
pub fn release() {
    let next = SERVING.fetch_add(1, SeqCst).wrapping_add(1);
    if NEXT_TICKET.load(SeqCst) != next {
        futex_wake(&SERVING, bit(next));
    }
}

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
