//! What profilers of the global lock use: hooks on a thread's coming and going, and slots of their own in each thread.
//!
//! Hooks run with or without the lock, and in several threads at once, so nothing here is VM state.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};
use std::sync::{PoisonError, RwLock};

use super::RThread;

pub const STARTED: u32 = 1;
/// It is about to wait for the lock.
pub const READY: u32 = 2;
pub const RESUMED: u32 = 4;
pub const SUSPENDED: u32 = 8;
pub const EXITED: u32 = 16;

pub const SLOT_COUNT: usize = 8;

pub type Slots = [AtomicPtr<c_void>; SLOT_COUNT];

/// It gets the event, the thread and its own data.
pub type Function = extern "C" fn(u32, *const RThread, *mut c_void);

#[derive(Clone, Copy)]
struct Hook {
    handle: usize,
    function: Function,
    events: u32,
    data: usize,
}

static WANTED: AtomicU32 = AtomicU32::new(0);
static FIRST_LIST: RwLock<Vec<Hook>> = RwLock::new(Vec::new());
/// It is locked for reading while hooks run, so that one which has been removed is not running any more.
static LIST: AtomicPtr<RwLock<Vec<Hook>>> = AtomicPtr::new(ptr::from_ref(&FIRST_LIST).cast_mut());

fn list() -> &'static RwLock<Vec<Hook>> {
    // SAFETY: no list is ever freed.
    unsafe { &*LIST.load(SeqCst) }
}

fn edit<R>(change: impl FnOnce(&mut Vec<Hook>) -> R) -> R {
    let mut hooks = list().write().unwrap_or_else(PoisonError::into_inner);
    let result = change(&mut hooks);
    WANTED.store(hooks.iter().fold(0, |events, hook| events | hook.events), SeqCst);
    result
}

/// Returns a handle, which is never zero.
pub fn add_hook(function: Function, events: u32, data: *mut c_void) -> usize {
    static NEXT_HANDLE: AtomicUsize = AtomicUsize::new(1);
    let handle = NEXT_HANDLE.fetch_add(1, SeqCst);
    edit(|hooks| hooks.push(Hook { handle, function, events, data: data as usize }));
    handle
}

pub fn remove_hook(handle: usize) -> bool {
    edit(|hooks| hooks.iter().position(|hook| hook.handle == handle).map(|at| hooks.remove(at)).is_some())
}

#[inline(always)]
pub(super) fn fire(event: u32, thread: RThread) {
    if WANTED.load(Relaxed) & event != 0 {
        run_hooks(event, thread);
    }
}

#[cold]
fn run_hooks(event: u32, thread: RThread) {
    crate::io::sys::keeping_errno(|| {
        for hook in list().read().unwrap_or_else(PoisonError::into_inner).iter().rev() {
            if hook.events & event != 0 {
                (hook.function)(event, &thread, hook.data as *mut c_void);
            }
        }
    });
}

/// In the child of a `fork`, where a thread that was running a hook will never unlock the list.
pub(super) fn forget_readers() {
    if WANTED.load(SeqCst) != 0 {
        let hooks = list().try_read().map(|hooks| hooks.clone()).unwrap_or_default();
        LIST.store(Box::into_raw(Box::new(RwLock::new(hooks))), SeqCst);
    }
}
