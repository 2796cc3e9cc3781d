//! How a thread that has let go of the lock is woken: from a sleep, from a system call, or from an extension's function.
//!
//! A signal that arrives just before a system call begins does not interrupt it. So the signal comes from a timer,
//! which repeats it until the thread is back.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU32};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::lock::{futex_wait, futex_wake};
use crate::io::sys::Record;

const REPEAT_NANOSECONDS: i64 = 10_000_000;

/// How to make a function that runs without the lock return early.
#[derive(Clone, Copy, Default)]
pub enum Unblock {
    #[default]
    Never,
    /// Its system calls fail with EINTR.
    Signal,
    /// An extension's function and its argument.
    Function(unsafe extern "C" fn(*mut c_void), usize),
}

#[derive(Default)]
pub struct Waker {
    /// Not zero once a sleep should end.
    permit: AtomicU32,
    thread_id: AtomicI32,
    timer: AtomicPtr<c_void>,
    has_timer: AtomicBool,
    wants_signal: AtomicBool,
    is_armed: AtomicBool,
    /// Held while the function is called, so that the thread cannot return and free its argument meanwhile.
    function: Mutex<Unblock>,
}

static MAIN: AtomicPtr<Waker> = AtomicPtr::new(ptr::null_mut());
/// Counts the signals that the relay thread should pass on.
static RELAYED: AtomicU32 = AtomicU32::new(0);
static HAS_RELAY: AtomicBool = AtomicBool::new(false);

pub fn set_main(waker: &Arc<Waker>) {
    // A signal handler may read it at any time, so it is never freed.
    MAIN.store(Arc::into_raw(waker.clone()).cast_mut(), SeqCst);
    HAS_RELAY.store(false, SeqCst);
}

fn main<'a>() -> Option<&'a Waker> {
    // SAFETY: null, or never freed.
    unsafe { MAIN.load(SeqCst).as_ref() }
}

/// Safe in a signal handler.
pub fn interrupt_main() {
    main().into_iter().for_each(Waker::signal);
    RELAYED.fetch_add(1, SeqCst);
    futex_wake(&RELAYED);
}

/// A signal handler may not call an extension's function, so a thread does it for the handler.
fn start_relay() {
    let mut seen = RELAYED.load(SeqCst);
    let relay = move || {
        loop {
            futex_wait(&RELAYED, seen, None);
            if std::mem::replace(&mut seen, RELAYED.load(SeqCst)) != seen {
                main().into_iter().for_each(Waker::call_function);
            }
        }
    };
    HAS_RELAY.store(std::thread::Builder::new().spawn(relay).is_ok(), SeqCst);
}

static WAKE_SIGNAL: AtomicI32 = AtomicI32::new(libc::SIGVTALRM);

/// The signal that interrupts system calls.
pub fn wake_signal() -> c_int {
    WAKE_SIGNAL.load(SeqCst)
}

/// Only before boot.
pub fn set_wake_signal(signal: c_int) {
    WAKE_SIGNAL.store(signal, SeqCst);
}

/// For a host's thread, which may have every signal blocked.
pub fn accept_wake_signal() {
    // SAFETY: all zeros is an empty set.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigaddset(&mut set, wake_signal());
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
    }
}

pub fn install_handler() {
    extern "C" fn on_timer(_: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
        // SAFETY: the kernel's record. Our timers carry their Waker, which outlives them.
        let waker = unsafe {
            ((*info).si_code == libc::SI_TIMER).then(|| (*info).si_value().sival_ptr.cast::<Waker>().as_ref())
        };
        waker
            .flatten()
            .filter(|waker| !waker.wants_signal.load(SeqCst))
            .into_iter()
            .for_each(|waker| waker.set_timer(false));
    }
    // SAFETY: a zeroed action has an empty mask, and the handler is safe for signals.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (on_timer as *const () as usize, libc::SA_SIGINFO);
        libc::sigaction(wake_signal(), &action, ptr::null_mut());
    }
}

impl Waker {
    /// Makes it the calling thread's. Timers do not survive a `fork`.
    pub fn attach(&self) {
        // SAFETY: it has no requirements.
        self.thread_id.store(unsafe { libc::gettid() }, SeqCst);
        self.has_timer.store(false, SeqCst);
    }

    /// For the thread itself, as it ends.
    pub fn detach(&self) {
        if self.has_timer.swap(false, SeqCst) {
            // SAFETY: a live timer.
            unsafe { libc::timer_delete(self.timer.load(SeqCst)) };
        }
    }

    /// Zero until the thread runs.
    pub fn thread_id(&self) -> i32 {
        self.thread_id.load(SeqCst)
    }

    /// Forgets earlier wake-ups. Whatever may cause one must be checked after this, and before [`sleep`](Self::sleep).
    pub fn reset(&self) {
        self.permit.store(0, SeqCst);
    }

    pub fn sleep(&self, timeout: Option<Duration>) {
        futex_wait(&self.permit, 0, timeout);
    }

    pub fn wake(&self) {
        if self.permit.swap(1, SeqCst) == 0 {
            futex_wake(&self.permit);
        }
    }

    /// Ends a sleep or a system call. Safe in a signal handler.
    fn signal(&self) {
        self.wake();
        if self.wants_signal.load(SeqCst) {
            self.set_timer(true);
        }
    }

    fn call_function(&self) {
        if let Unblock::Function(function, argument) = *self.function.lock().unwrap_or_else(PoisonError::into_inner) {
            // SAFETY: the extension gave them for this purpose.
            unsafe { function(argument as *mut c_void) };
        }
    }

    /// Ends whatever the thread is waiting in.
    pub fn interrupt(&self) {
        self.signal();
        self.call_function();
    }

    /// For the thread itself: how to interrupt what it is about to do.
    #[inline]
    pub fn enter(&self, unblock: Unblock) -> std::io::Result<()> {
        match unblock {
            Unblock::Never => {}
            Unblock::Signal => {
                if !self.has_timer.load(SeqCst) {
                    self.create_timer()?;
                }
                self.wants_signal.store(true, SeqCst);
            }
            Unblock::Function(..) => {
                if ptr::eq(self, MAIN.load(SeqCst)) && !HAS_RELAY.load(SeqCst) {
                    start_relay();
                }
                *self.function.lock().unwrap_or_else(PoisonError::into_inner) = unblock;
            }
        }
        Ok(())
    }

    /// Undoes [`enter`](Self::enter).
    #[inline]
    pub fn leave(&self, unblock: Unblock) {
        match unblock {
            Unblock::Never => {}
            Unblock::Signal => {
                self.wants_signal.store(false, SeqCst);
                if self.is_armed.load(SeqCst) {
                    self.set_timer(false);
                }
            }
            Unblock::Function(..) => *self.function.lock().unwrap_or_else(PoisonError::into_inner) = Unblock::Never,
        }
    }

    /// Runs `body`, which holds the lock, as if between [`leave`](Self::leave) and [`enter`](Self::enter).
    pub fn paused<R>(&self, body: impl FnOnce() -> R) -> R {
        let function = *self.function.lock().unwrap_or_else(PoisonError::into_inner);
        let unblock = if self.wants_signal.load(SeqCst) { Unblock::Signal } else { function };
        self.leave(unblock);
        let result = body();
        // It cannot fail, since the timer exists if it is needed.
        _ = self.enter(unblock);
        result
    }

    #[cold]
    fn create_timer(&self) -> std::io::Result<()> {
        let mut event = libc::sigevent::zeroed();
        (event.sigev_notify, event.sigev_notify_thread_id) = (libc::SIGEV_THREAD_ID, self.thread_id());
        (event.sigev_signo, event.sigev_value.sival_ptr) = (wake_signal(), ptr::from_ref(self).cast_mut().cast());
        // SAFETY: both places are valid for the call.
        if unsafe { libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, self.timer.as_ptr()) } != 0 {
            return Err(std::io::Error::last_os_error());
        }
        self.has_timer.store(true, SeqCst);
        Ok(())
    }

    fn set_timer(&self, is_armed: bool) {
        let time = |tv_nsec| libc::timespec { tv_sec: 0, tv_nsec };
        let setting = libc::itimerspec { it_value: time(is_armed.into()), it_interval: time(REPEAT_NANOSECONDS) };
        self.is_armed.store(is_armed, SeqCst);
        if self.has_timer.load(SeqCst) {
            // SAFETY: a live timer.
            unsafe { libc::timer_settime(self.timer.load(SeqCst), 0, &setting, ptr::null_mut()) };
        }
    }
}
