//! Running C without the global lock, and calling back into Ruby from there.

use std::cell::Cell;
use std::ptr;

use balas_core::thread::{self, Unblock};
use balas_machine::{Landing, call_with_landing, land};

use crate::blocking_operation::{OperationOutcome, rb_fiber_scheduler_blocking_operation_wait};
use crate::prelude::*;
use crate::util::{rb_errno, rb_errno_set};

pub type PointerFunction = extern "C" fn(*mut c_void) -> *mut c_void;

/// `rb_unblock_function_t *`: null, a function, or -1 for "interrupt the system call".
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Unblocker(usize);

impl Unblocker {
    pub(crate) fn with(self, data: *mut c_void) -> Unblock {
        match self.0 {
            0 => Unblock::Never,
            usize::MAX => Unblock::Signal,
            // SAFETY: C vouches that anything else is such a function.
            address => Unblock::Function(
                unsafe { std::mem::transmute::<usize, unsafe extern "C" fn(*mut c_void)>(address) },
                data as usize,
            ),
        }
    }
}

const SKIP_IF_INTERRUPTED: c_int = 0x1;
pub(crate) const OFFLOAD_SAFE: c_int = 0x4;

/// A call that runs without the lock. The VM's own chain of landing points is then another thread's, so it has one of
/// its own, for what a callback raises.
struct UnlockedCall {
    landing: Cell<*const Landing>,
    error: Cell<Option<Error>>,
}

thread_local! {
    static INNERMOST: Cell<*const UnlockedCall> = const { Cell::new(ptr::null()) };
}

/// Calls `function` without the lock, and leaves its `errno` in place.
pub(crate) fn call_unlocked(
    vm: &mut Vm,
    function: PointerFunction,
    data: *mut c_void,
    unblock: Unblock,
    checks_interrupts: bool,
) -> Result<*mut c_void> {
    let call = UnlockedCall { landing: Cell::new(ptr::null()), error: Cell::new(None) };
    let run = || {
        let outer = INNERMOST.replace(&call);
        // SAFETY: the function takes one word, and six are readable.
        let result =
            unsafe { call_with_landing(function as *const (), [data as usize; 6].as_ptr(), 1, call.landing.as_ptr()) };
        INNERMOST.set(outer);
        (result as *mut c_void, rb_errno())
    };
    let was_in_c = thread::current().is_unlocked_in_c.replace(true);
    let outcome = match checks_interrupts {
        true => thread::without_lock(vm, unblock, run),
        false => thread::try_without_lock(vm, unblock, run).map(|ran| ran.unwrap_or((ptr::null_mut(), 0))),
    };
    thread::current().is_unlocked_in_c.set(was_in_c);
    let (result, errno) = outcome?;
    call.error.get().map_or(Ok(()), Err)?;
    if checks_interrupts {
        thread::check_interrupts(vm, true)?;
    }
    rb_errno_set(errno);
    Ok(result)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_nogvl(
    function: PointerFunction,
    data: *mut c_void,
    unblock: Unblocker,
    unblock_data: *mut c_void,
    flags: c_int,
) -> *mut c_void {
    if flags & OFFLOAD_SAFE != 0
        && let Some(scheduler) = crate::scheduler::rb_fiber_scheduler_current().non_nil()
    {
        let mut outcome = OperationOutcome { result: ptr::null_mut(), errno: 0 };
        let place = Out::from(&mut outcome);
        if !rb_fiber_scheduler_blocking_operation_wait(scheduler, function, data, unblock, unblock_data, flags, place)
            .is_undef()
        {
            rb_errno_set(outcome.errno);
            return outcome.result;
        }
    }
    from_c(|vm| call_unlocked(vm, function, data, unblock.with(unblock_data), flags & SKIP_IF_INTERRUPTED == 0))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_call_without_gvl(
    function: PointerFunction,
    data: *mut c_void,
    unblock: Unblocker,
    unblock_data: *mut c_void,
) -> *mut c_void {
    rb_nogvl(function, data, unblock, unblock_data, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_call_without_gvl2(
    function: PointerFunction,
    data: *mut c_void,
    unblock: Unblocker,
    unblock_data: *mut c_void,
) -> *mut c_void {
    rb_nogvl(function, data, unblock, unblock_data, SKIP_IF_INTERRUPTED)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_call_with_gvl(function: PointerFunction, data: *mut c_void) -> *mut c_void {
    if thread::has_lock() {
        return from_c(|vm| function.run(vm, (data,)));
    }
    // SAFETY: it is null, or a call that is in progress further up this stack.
    let Some(call) = (unsafe { INNERMOST.get().as_ref() }) else {
        crate::bug::bug("rb_thread_call_with_gvl() is called from non-ruby thread")
    };
    let outcome = thread::with_lock(|vm| function.run(vm, (data,)).map_err(|error| call.error.set(Some(error))));
    // Other fibers may have made such calls meanwhile, and be suspended in them.
    INNERMOST.set(call);
    match outcome {
        Some(Ok(result)) => result,
        // SAFETY: only C frames lie between here and that call.
        _ => unsafe { land(call.landing.get(), 0) },
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_thread_has_gvl_p() -> c_int {
    thread::has_lock().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_native_thread_p() -> c_int {
    thread::is_ruby_thread().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_prevent_fork(function: PointerFunction, data: *mut c_void) -> *mut c_void {
    let _guard = balas_core::process::FORK_GUARD.read();
    function(data)
}
