//! Jobs that a signal handler puts off until Ruby next checks for interrupts.

use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicPtr, AtomicU32};

use crate::prelude::*;

pub type JobFunction = extern "C" fn(*mut c_void);

/// The function and data of each job. All of this is used from signal handlers and from any thread.
static JOBS: [[AtomicPtr<c_void>; 2]; 32] = [const { [const { AtomicPtr::new(ptr::null_mut()) }; 2] }; 32];
static TRIGGERED: AtomicU32 = AtomicU32::new(0);

/// The job's handle, or `UINT_MAX` if the table is full. A function has one job, whose data this replaces.
#[unsafe(no_mangle)]
pub extern "C" fn rb_postponed_job_preregister(_flags: c_uint, function: JobFunction, data: *mut c_void) -> c_uint {
    let function = function as *mut c_void;
    let claim = |slot: &AtomicPtr<c_void>| {
        slot.compare_exchange(ptr::null_mut(), function, SeqCst, SeqCst).err().is_none_or(|held| held == function)
    };
    let Some(handle) = JOBS.iter().position(|[slot, _]| claim(slot)) else { return c_uint::MAX };
    JOBS[handle][1].store(data, SeqCst);
    handle as c_uint
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_postponed_job_trigger(handle: c_uint) {
    TRIGGERED.fetch_or(1u32.checked_shl(handle).unwrap_or(0), SeqCst);
    balas_vm::execution::request_interrupt();
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_postponed_job_register(flags: c_uint, function: JobFunction, data: *mut c_void) -> c_int {
    let handle = rb_postponed_job_preregister(flags, function, data);
    rb_postponed_job_trigger(handle);
    (handle != c_uint::MAX).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_postponed_job_register_one(flags: c_uint, function: JobFunction, data: *mut c_void) -> c_int {
    rb_postponed_job_register(flags, function, data)
}

/// Called at each interrupt. As in CRuby, what a job raises is dropped.
#[primitive]
fn run_postponed_jobs(vm: &mut Vm) {
    let triggered = TRIGGERED.swap(0, SeqCst);
    for (_, [function, data]) in JOBS.iter().enumerate().filter(|(handle, _)| triggered >> handle & 1 != 0) {
        // SAFETY: a slot holds null or a job's function.
        let function = unsafe { std::mem::transmute::<*mut c_void, Option<JobFunction>>(function.load(SeqCst)) };
        _ = function.map(|function| function.run(vm, (data.load(SeqCst),)));
    }
}
