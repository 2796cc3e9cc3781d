//! The fiber scheduler: a program's object that decides what runs while a non-blocking fiber waits.

use balas_vm::prelude::*;

use crate::thread;

/// The scheduler that the running fiber should wait through, if any.
#[inline]
pub fn current(_: &Vm) -> Option<Value> {
    thread::current().scheduler.get().non_nil().filter(|_| !super::current().is_blocking.get())
}

/// As [`current`], for any thread.
pub fn current_in(thread: &thread::Thread) -> Option<Value> {
    thread.scheduler.get().non_nil().filter(|_| !thread.fiber.get().is_blocking.get())
}

/// Lets the current thread's scheduler run its remaining fibers, and removes it.
pub fn close(vm: &mut Vm) -> Result<()> {
    let thread = thread::current();
    let Some(scheduler) = thread.scheduler.get().non_nil() else { return Ok(()) };
    let result = match vm.try_call(scheduler, id!("scheduler_close"), &[]) {
        Ok(None) => vm.try_call(scheduler, id!("close"), &[]),
        other => other,
    };
    thread.scheduler.set(Value::NIL);
    result.map(drop)
}

#[method(Fiber, singleton)]
pub fn set_scheduler(vm: &mut Vm, _: Value, scheduler: Value) -> Result<Value> {
    for name in [id!("block"), id!("unblock"), id!("io_wait"), id!("kernel_sleep")] {
        if !scheduler.is_nil() && !vm.responds_to(scheduler, name, false)? {
            raise!(ArgumentError, "Scheduler must implement #{}", name.symbol());
        }
    }
    if !scheduler.is_nil() && !vm.responds_to(scheduler, id!("fiber_interrupt"), false)? {
        vm.warn("Scheduler should implement #fiber_interrupt")?;
    }
    close(vm)?;
    thread::current().scheduler.set(scheduler);
    Ok(scheduler)
}

#[method(Fiber, singleton)]
fn scheduler(_: Value) -> Value {
    thread::current().scheduler.get()
}

#[method(Fiber, singleton)]
fn current_scheduler(vm: &mut Vm, _: Value) -> Option<Value> {
    current(vm)
}

#[method(Fiber, singleton)]
fn schedule(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let Some(scheduler) = scheduler(this).non_nil() else { raise!(RuntimeError, "No scheduler is available!") };
    vm.call_with(scheduler, id!("fiber"), &args)
}
