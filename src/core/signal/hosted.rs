//! Signals in a program that has Ruby as a part, and keeps its handlers unless it lends them.

use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::{COUNT, do_nothing, exchange, handler, record};
use crate::io::sys::Record;

static IS_WITHHELD: AtomicBool = AtomicBool::new(false);

/// Whether Ruby must leave every disposition alone.
pub fn are_withheld() -> bool {
    IS_WITHHELD.load(SeqCst)
}

/// A real-time signal that the host has no use for, to interrupt system calls with.
fn unused() -> Option<i32> {
    let is_unused = |signal: &i32| exchange(*signal, None).is_ok_and(|current| current == libc::SIG_DFL);
    // The last two are those that valgrind and the JVM take.
    (libc::SIGRTMIN()..libc::SIGRTMAX() - 2).rev().find(is_unused)
}

/// Once Ruby has ended, Ctrl-C ends a host that carries on.
pub fn let_go_of_interrupt() {
    if exchange(libc::SIGINT, None).is_ok_and(|current| current == handler(record)) {
        _ = exchange(libc::SIGINT, Some(libc::SIG_DFL));
    }
}

/// The host's dispositions, as they were before Ruby started.
pub struct Loan(Vec<(i32, libc::sigaction)>);

impl Loan {
    /// Call it before boot, on the thread that will be Ruby's main one.
    pub fn begin(is_lent: bool) -> Self {
        IS_WITHHELD.store(!is_lent, SeqCst);
        unused().into_iter().for_each(crate::thread::set_wake_signal);
        let mut blocked = libc::sigset_t::zeroed();
        // SAFETY: a set of our own. A host that waits for a signal needs every other thread to have it blocked.
        unsafe {
            libc::sigfillset(&mut blocked);
            for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, crate::thread::wake_signal()] {
                libc::sigdelset(&mut blocked, signal);
            }
            libc::pthread_sigmask(libc::SIG_SETMASK, &blocked, ptr::null_mut());
        }
        let read = |signal| {
            let mut action = libc::sigaction::zeroed();
            // SAFETY: it only fills in `action`.
            (unsafe { libc::sigaction(signal, ptr::null(), &mut action) } == 0).then_some((signal, action))
        };
        Self((1..COUNT as i32).filter_map(read).collect())
    }

    /// Gives back each signal that still has a handler of Ruby's.
    pub fn end(self) {
        for (signal, action) in self.0 {
            if exchange(signal, None).is_ok_and(|current| [handler(record), handler(do_nothing)].contains(&current)) {
                // SAFETY: the host had installed it.
                unsafe { libc::sigaction(signal, &action, ptr::null_mut()) };
            }
        }
    }
}
