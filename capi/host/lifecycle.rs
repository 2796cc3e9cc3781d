//! Starting and stopping for a host.
//!
//! Ruby's main thread is one of our own, which boots, runs signal handlers and at last the exit handlers. So any host
//! thread may start or stop Ruby, and may end while Ruby runs on.

use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::JoinHandle;

use balas_core::boot;
use balas_core::cli::hosted;
use balas_core::cli::options::Options;
use balas_core::signal::hosted::Loan;
use balas_core::thread::wait::{self, Until};
use balas_core::thread::{self, guest};

use super::failure::Status;
use crate::prelude::*;

const HANDLE_SIGNALS: c_uint = 1;
const MAIN_STACK_SIZE: usize = 32 << 20;

pub(super) const STOPPED: &str = "Ruby has stopped";

const NEW: u8 = 0;
const STARTING: u8 = 1;
const RUNNING: u8 = 2;
const STOPPING: u8 = 3;
const ENDED: u8 = 4;

static PHASE: AtomicU8 = AtomicU8::new(NEW);
/// It returns the exit status. Held for the whole of a start, so that one which loses a race returns to a running Ruby.
static MAIN_THREAD: Mutex<Option<JoinHandle<c_int>>> = Mutex::new(None);

/// Why a call cannot even ask for the lock.
#[inline]
pub(super) fn obstacle() -> Option<&'static str> {
    match PHASE.load(SeqCst) {
        _ if guest::is_orphaned() => Some("Ruby does not run in the child of a host's fork"),
        RUNNING | STOPPING => None,
        ENDED => Some(STOPPED),
        _ => Some("Ruby has not been started with balas_start"),
    }
}

/// The life of the main thread.
fn preside(options: &Options, flags: c_uint, started: &mpsc::SyncSender<Status>) -> c_int {
    let loan = Loan::begin(flags & HANDLE_SIGNALS != 0);
    if crate::embedding::ruby_setup() != 0 {
        _ = started.send(Status::refusal("Ruby cannot start"));
        return 1;
    }
    guest::watch_for_forks();
    super::handles::watch();
    // SAFETY: the thread that boots has the lock.
    let vm = unsafe { Vm::assume_locked() };
    let configured = hosted::configure(vm, options);
    let status = configured.map_or_else(|error| Status::of(vm, error), |()| Status::OK);
    PHASE.store(if status.is_ok() { RUNNING } else { STOPPING }, SeqCst);
    _ = started.send(status);
    // A trap that sleeps may use up the wake-up from `balas_stop`.
    let until = || if flags & HANDLE_SIGNALS == 0 { Until::Whenever } else { Until::after_seconds(Some(1.0)) };
    while PHASE.load(SeqCst) == RUNNING {
        match wait::sleep(vm, until()) {
            Err(error) if !guest::pass_on(error) => balas_core::exception::report_uncaught(vm, error),
            _ => {}
        }
    }
    guest::close(vm);
    let status = crate::embedding::finish(Ok(()));
    loan.end();
    guest::leave_for_good();
    status
}

fn parse(words: Items<Text>, count: usize, flags: c_uint) -> Result<Options, String> {
    if flags & !HANDLE_SIGNALS != 0 {
        return Err(format!("unknown flags {flags:#x}"));
    }
    let is_missing = count > 0 && words.is_null();
    let words: Option<Vec<_>> = words.first(count).iter().map(|word| word.optional().map(Vec::from)).collect();
    hosted::parse(&words.filter(|_| !is_missing).ok_or("NULL pointer given")?)
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_start(words: Items<Text>, count: usize, flags: c_uint) -> Status {
    const ONLY_ONCE: &str = "Ruby starts only once in a process";
    let options = match parse(words, count, flags) {
        Ok(options) => options,
        Err(message) => return Status::plain(b"ArgumentError", message.as_bytes()),
    };
    if thread::is_ruby_thread() || guest::is_orphaned() {
        return Status::refusal(ONLY_ONCE);
    }
    let mut main_thread = MAIN_THREAD.lock().unwrap_or_else(PoisonError::into_inner);
    if PHASE.load(SeqCst) != NEW || boot::has_started() {
        return Status::refusal(ONLY_ONCE);
    }
    PHASE.store(STARTING, SeqCst);
    let (started, outcome) = mpsc::sync_channel(1);
    let stack_size = MAIN_STACK_SIZE + balas_vm::stack_size::requested_for("THREAD");
    let builder = std::thread::Builder::new().name("ruby".into()).stack_size(stack_size);
    let spawned = match builder.spawn(move || preside(&options, flags, &started)) {
        Ok(spawned) => spawned,
        Err(error) => {
            PHASE.store(NEW, SeqCst);
            return Status::plain(b"ThreadError", format!("can't create Thread: {error}").as_bytes());
        }
    };
    let status = outcome.recv().unwrap_or_else(|_| Status::refusal(STOPPED));
    if status.is_ok() {
        *main_thread = Some(spawned);
    } else {
        _ = spawned.join();
        PHASE.store(ENDED, SeqCst);
    }
    status
}

#[unsafe(no_mangle)]
pub extern "C" fn balas_stop(exit_status: Out<c_int>) -> Status {
    exit_status.set(0);
    if let Some(reason) = obstacle() {
        return Status::refusal(reason);
    } else if thread::is_ruby_thread() {
        return Status::refusal("Ruby cannot be stopped from a callback");
    }
    // What the visit gives is the status, if this is the child of Ruby's `fork` and so the main thread itself.
    let request = |vm: &mut Vm| {
        PHASE.compare_exchange(RUNNING, STOPPING, SeqCst, SeqCst).ok()?;
        wait::wake(thread::main());
        Some((thread::current() == thread::main()).then(|| {
            guest::close(vm);
            crate::embedding::finish(Ok(()))
        }))
    };
    let Some(finished) = guest::visit(request).flatten() else { return Status::refusal(STOPPED) };
    let join = || {
        let main_thread = MAIN_THREAD.lock().unwrap_or_else(PoisonError::into_inner).take();
        main_thread?.join().ok()
    };
    exit_status.set(finished.or_else(join).unwrap_or(1));
    PHASE.store(ENDED, SeqCst);
    Status::OK
}
