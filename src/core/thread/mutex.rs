//! Mutex and ConditionVariable.

use std::cell::Cell;
use std::time::Instant;

use balas_vm::prelude::*;

use super::wait::{self, Until, WaitList};
use super::{RThread, current, is_in_trap, uninterrupted};
use crate::fiber::{self, RFiber, scheduler};

#[derive(Default, Trace)]
pub struct Mutex {
    owner: Cell<Option<RFiber>>,
    waiters: WaitList,
}

data_type!(Mutex, "mutex");

pub type RMutex = Data<Mutex>;

#[derive(Default, Trace)]
pub struct Condition {
    pub waiters: WaitList,
}

data_type!(Condition, "condvar");

pub type RCondition = Data<Condition>;

static MUTEX_CLASS: Root<Option<RClass>> = Root::new(None);
static CONDITION_CLASS: Root<Option<RClass>> = Root::new(None);

/// Defines `Thread::name`, which is also `::name`, with instances that start as `T::default()`.
pub(super) fn define_class<T: DataType + Default>(name: &str, superclass: RClass) -> RClass {
    let class = classes::Thread.get().define_class(name, superclass);
    classes::Object.get().insert_constant(balas_vm::symbol::intern(name), class);
    class.set_allocator(Allocator::Native(|_, class| Ok(Data::new(class, T::default()).value())));
    class
}

#[init]
fn define_classes(_: &mut Vm) -> Result<()> {
    MUTEX_CLASS.set(Some(define_class::<Mutex>("Mutex", classes::Object.get())));
    let condition = define_class::<Condition>("ConditionVariable", classes::Object.get());
    condition.undefine(id!("initialize_copy"));
    CONDITION_CLASS.set(Some(condition));
    Ok(())
}

pub fn new() -> RMutex {
    Data::new(MUTEX_CLASS.get().unwrap_or(classes::Object.get()), Mutex::default())
}

pub fn new_condition() -> RCondition {
    Data::new(CONDITION_CLASS.get().unwrap_or(classes::Object.get()), Condition::default())
}

#[method(Thread::Mutex, private)]
#[method(Thread::ConditionVariable, private)]
fn initialize(_: Value) {}

#[method(Thread::Mutex, "locked?")]
pub fn is_locked(mutex: RMutex) -> bool {
    mutex.owner.get().is_some()
}

#[method(Thread::Mutex, "owned?")]
pub fn is_owned(mutex: RMutex) -> bool {
    mutex.owner.get() == Some(fiber::current())
}

#[method(Thread::Mutex)]
#[inline]
pub fn try_lock(mutex: RMutex) -> bool {
    if is_locked(mutex) {
        return false;
    }
    let thread = current();
    mutex.owner.set(Some(thread.fiber.get()));
    mutex.value().wrote(thread.fiber.get().value());
    thread.mutexes.borrow_mut().push(mutex);
    true
}

#[method(Thread::Mutex)]
pub fn lock(vm: &mut Vm, mutex: RMutex) -> Result<RMutex> {
    if is_in_trap() {
        raise!(ThreadError, "can't be called from trap context");
    }
    acquire(vm, mutex)
}

/// As [`lock`], in a signal's handler too.
#[inline]
pub fn acquire(vm: &mut Vm, mutex: RMutex) -> Result<RMutex> {
    while !try_lock(mutex) {
        if is_owned(mutex) {
            raise!(ThreadError, "deadlock; recursive locking");
        } else if holder(mutex) == Some(current()) && scheduler::current(vm).is_none() {
            raise!(ThreadError, "deadlock; lock already owned by another fiber belonging to the same thread");
        }
        mutex.waiters.wait(vm, mutex.value(), Until::Woken)?;
    }
    Ok(mutex)
}

fn holder(mutex: RMutex) -> Option<RThread> {
    mutex.owner.get()?.thread().ok()
}

#[method(Thread::Mutex)]
pub fn unlock(vm: &mut Vm, mutex: RMutex) -> Result<RMutex> {
    if !is_locked(mutex) {
        raise!(ThreadError, "Attempt to unlock a mutex which is not locked");
    } else if !is_owned(mutex) {
        raise!(ThreadError, "Attempt to unlock a mutex which is locked by another thread/fiber");
    }
    {
        let mut held = current().payload().mutexes.borrow_mut();
        _ = held.iter().rposition(|other| *other == mutex).map(|at| held.swap_remove(at));
    }
    mutex.owner.set(None);
    mutex.waiters.wake_one(vm, mutex.value()).map(|()| mutex)
}

/// Unlocks one of the mutexes that a dying thread still holds, and says whether there was one.
pub(super) fn release_one(vm: &mut Vm, thread: RThread) -> bool {
    let Some(mutex) = thread.mutexes.borrow_mut().pop() else { return false };
    mutex.owner.set(None);
    _ = mutex.waiters.wake_one(vm, mutex.value());
    true
}

#[primitive]
fn mutex_lock(vm: &mut Vm, mutex: RMutex) -> Result<RMutex> {
    lock(vm, mutex)
}

#[primitive]
fn mutex_unlock(vm: &mut Vm, mutex: RMutex) -> Result<RMutex> {
    unlock(vm, mutex)
}

#[method(Thread::Mutex)]
pub fn sleep(vm: &mut Vm, mutex: RMutex, timeout: Option<Value>) -> Result<Option<i64>> {
    let timeout = timeout.unwrap_or_default();
    let until = Until::after(timeout.non_nil().map(|timeout| crate::time::to_interval(vm, timeout)).transpose()?);
    unlock(vm, mutex)?;
    let start = Instant::now();
    let was_woken = match scheduler::current(vm) {
        Some(scheduler) => vm.call(scheduler, id!("kernel_sleep"), &[timeout]).map(|_| true),
        None => wait::sleep(vm, until),
    };
    if !try_lock(mutex) {
        uninterrupted(vm, |vm| acquire(vm, mutex))?;
    }
    Ok(was_woken?.then(|| wait::seconds_since(start)))
}

#[method(Thread::ConditionVariable, "wait", counts_required)]
fn wait_for_signal(vm: &mut Vm, condition: RCondition, mutex: Value, timeout: Option<Value>) -> Result<Value> {
    condition.waiters.enlisted(vm, condition.value(), |vm| vm.call(mutex, id!("sleep"), &[timeout.unwrap_or_default()]))
}

#[method(Thread::ConditionVariable)]
fn signal(vm: &mut Vm, condition: RCondition) -> Result<RCondition> {
    condition.waiters.wake_one(vm, condition.value()).map(|()| condition)
}

#[method(Thread::ConditionVariable)]
fn broadcast(vm: &mut Vm, condition: RCondition) -> Result<RCondition> {
    condition.waiters.wake_all(vm, condition.value()).map(|()| condition)
}

#[method(Thread::ConditionVariable)]
#[method(Thread::Queue)]
fn marshal_dump(this: Value) -> Result<Value> {
    raise!(TypeError, "can't dump {}", this.class())
}
