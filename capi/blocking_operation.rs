//! A call without the lock, handed to the fiber scheduler to run on another thread.
//!
//! Invariant: whoever moves an operation from `QUEUED` to `RUNNING` calls its function, so that happens at most once.
//! The wait that made it cancels it before returning, so it cannot start once its arguments are gone.

use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU8};

use balas_core::thread::Unblock;

use crate::prelude::*;
use crate::unlocked::{OFFLOAD_SAFE, PointerFunction, Unblocker, rb_nogvl};
use crate::util::rb_errno;

const QUEUED: u8 = 0;
const RUNNING: u8 = 1;
const FINISHED: u8 = 2;
const CANCELLED: u8 = 3;

/// `rb_fiber_scheduler_blocking_operation_t`.
pub struct Operation {
    call: (PointerFunction, *mut c_void),
    unblock: (Unblocker, *mut c_void),
    flags: c_int,
    status: AtomicU8,
    result: AtomicPtr<c_void>,
    errno: AtomicI32,
}

impl Trace for Operation {
    fn trace(&self) {}
}

data_type!(Operation, "Fiber::Scheduler::BlockingOperation");

/// `struct rb_fiber_scheduler_blocking_operation_state`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct OperationOutcome {
    pub(crate) result: *mut c_void,
    pub(crate) errno: c_int,
}

impl Operation {
    fn advance(&self, from: u8, to: u8) -> bool {
        self.status.compare_exchange(from, to, SeqCst, SeqCst).is_ok()
    }

    fn finish(&self, result: *mut c_void) -> bool {
        self.result.store(result, SeqCst);
        self.errno.store(rb_errno(), SeqCst);
        self.advance(RUNNING, FINISHED) || {
            self.errno.store(libc::EINTR, SeqCst);
            false
        }
    }
}

extern "C" fn call(operation: Value) -> Value {
    let operation = from_c(|vm| operation.to::<Data<Operation>>(vm)).payload();
    if !operation.advance(QUEUED, RUNNING) {
        fail(|_| Ok(err!(RuntimeError, "Blocking operation has already been executed!")));
    }
    let ((function, data), (unblock, unblock_data)) = (operation.call, operation.unblock);
    operation.finish(rb_nogvl(function, data, unblock, unblock_data, operation.flags & !OFFLOAD_SAFE));
    Value::NIL
}

/// It has no name.
fn class() -> RClass {
    static CLASS: Root<Option<RClass>> = Root::new(None);
    CLASS.get_or_init(|| {
        let class = RClass::new_class(Some(classes::Object.get()));
        class.set_allocator(Allocator::None);
        crate::method::define_without_parameters(class, id!("call"), call);
        class
    })
}

/// Undefined if the scheduler has no such hook, or has not run the operation.
#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_blocking_operation_wait(
    scheduler: Value,
    function: PointerFunction,
    data: *mut c_void,
    unblock: Unblocker,
    unblock_data: *mut c_void,
    flags: c_int,
    outcome: Out<OperationOutcome>,
) -> Value {
    if !from_c(|vm| vm.responds_to(scheduler, id!("blocking_operation_wait"), false)) {
        return Value::UNDEF;
    }
    let (call, unblock, status) = ((function, data), (unblock, unblock_data), AtomicU8::new(QUEUED));
    let (result, errno) = (AtomicPtr::new(ptr::null_mut()), AtomicI32::new(0));
    let operation = Data::new(class(), Operation { call, unblock, flags, status, result, errno });
    from_c(|vm| {
        let answer = vm.call(scheduler, id!("blocking_operation_wait"), &[operation.value()]);
        if operation.advance(QUEUED, CANCELLED) {
            return answer.map(|_| Value::UNDEF);
        }
        outcome.set(OperationOutcome { result: operation.result.load(SeqCst), errno: operation.errno.load(SeqCst) });
        answer
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_blocking_operation_extract(operation: Value) -> *mut Operation {
    ptr::from_ref(from_c(|vm| operation.to::<Data<Operation>>(vm)).payload()).cast_mut()
}

/// Needs no lock. Returns 0, or -1 if the operation was cancelled or has run before.
#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_blocking_operation_execute(operation: Option<&Operation>) -> c_int {
    let claimed = operation.filter(|operation| operation.advance(QUEUED, RUNNING));
    zero_or_minus_one(claimed.is_some_and(|operation| operation.finish((operation.call.0)(operation.call.1))))
}

/// Needs no lock. Returns 1 if the operation was running, and its unblock function has been called.
#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_blocking_operation_cancel(operation: Option<&Operation>) -> c_int {
    let Some(operation) = operation else { return -1 };
    if operation.advance(QUEUED, CANCELLED) || !operation.advance(RUNNING, CANCELLED) {
        return 0;
    }
    if let Unblock::Function(unblock, data) = operation.unblock.0.with(operation.unblock.1) {
        // SAFETY: C gave it for this purpose.
        unsafe { unblock(data as *mut c_void) }
    }
    1
}
