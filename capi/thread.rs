//! Thread, Mutex and Fiber.

use std::time::Duration;

use balas_core::fiber;
use balas_core::thread::wait::{self, Until};
use balas_core::thread::{self, RThread, mutex};
use balas_vm::class::builtin::{Fiber, Thread};

use crate::block::{BlockFunction, rb_proc_new, thunk};
use crate::call::arguments;
use crate::control::BodyFunction;
use crate::prelude::*;

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_current() -> Value {
    thread::current().value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_main() -> Value {
    thread::main().value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_alone() -> c_int {
    thread::is_alone().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_create(function: extern "C" fn(*mut c_void) -> Value, data: *mut c_void) -> Value {
    let body = thunk(Opaque(data as usize), move |vm, _| function.run(vm, (data,)));
    value_from_c(|_| thread::spawn(Thread.get(), body.required()?, &Args::new(&[])))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_schedule() {
    from_c(|vm| {
        thread::pass(vm);
        vm.poll()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_check_ints() {
    from_c(|vm| vm.poll().and_then(|()| thread::check_interrupts(vm, true)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_interrupted(target: Value) -> c_int {
    from_c(|vm| target.to(vm).map(thread::is_due)).into()
}

fn sleep(until: Until) {
    from_c(|vm| {
        while !wait::sleep(vm, until)? && !until.has_passed() {}
        vm.poll()
    })
}

pub(crate) fn duration(time: libc::timeval) -> Duration {
    Duration::from_secs(time.tv_sec.max(0) as u64).saturating_add(Duration::from_micros(time.tv_usec.max(0) as u64))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_wait_for(time: libc::timeval) {
    sleep(Until::after(Some(duration(time))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_sleep(seconds: c_int) {
    sleep(Until::after(Some(Duration::from_secs(seconds.max(0) as u64))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_sleep_forever() {
    sleep(Until::Whenever)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_sleep_deadly() {
    sleep(Until::Woken)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_stop() -> Value {
    value_from_c(|vm| thread::stop(vm, Value::NIL))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_wakeup(target: Value) -> Value {
    value_from_c(|vm| thread::wakeup(target.to(vm)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_wakeup_alive(target: Value) -> Value {
    value_from_c(|vm| Ok(thread::wakeup(target.to(vm)?).ok()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_run(target: Value) -> Value {
    value_from_c(|vm| target.to(vm).and_then(|target| thread::run(vm, target)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_kill(target: Value) -> Value {
    value_from_c(|vm| thread::kill(target.to(vm)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_local_aref(target: Value, key: CId) -> Value {
    value_from_c(|vm| Ok(thread::local(target.to(vm)?, key.get().symbol())))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_local_aset(target: Value, key: CId, value: Value) -> Value {
    from_c(|vm| target.to::<RThread>(vm).and_then(|target| thread::set_local(vm, target, key.get().symbol(), value)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_atfork() {
    from_c(|vm| {
        thread::after_fork(vm);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mutex_new() -> Value {
    mutex::new().value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mutex_locked_p(lock: Value) -> Value {
    value_from_c(|vm| lock.to(vm).map(mutex::is_locked))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mutex_trylock(lock: Value) -> Value {
    value_from_c(|vm| lock.to(vm).map(mutex::try_lock))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mutex_lock(lock: Value) -> Value {
    value_from_c(|vm| lock.to(vm).and_then(|lock| mutex::lock(vm, lock)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mutex_unlock(lock: Value) -> Value {
    value_from_c(|vm| lock.to(vm).and_then(|lock| mutex::unlock(vm, lock)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mutex_sleep(lock: Value, timeout: Value) -> Value {
    value_from_c(|vm| lock.to(vm).and_then(|lock| mutex::sleep(vm, lock, Some(timeout))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mutex_synchronize(lock: Value, body: BodyFunction, data: Opaque) -> Value {
    from_c(|vm| {
        let lock = lock.to(vm).and_then(|lock| mutex::lock(vm, lock))?;
        let result = body.run(vm, (data,));
        mutex::unlock(vm, lock).and(result)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_current() -> Value {
    fiber::current().value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_new(function: BlockFunction, data: Opaque) -> Value {
    value_from_c(|vm| rb_proc_new(function, data).to(vm).map(fiber::new))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_is_fiber(value: Value) -> Value {
    value.is::<fiber::RFiber>().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_alive_p(target: Value) -> Value {
    forward(&Fiber, id!("alive?"), target, &[])
}

fn call_fiber(target: Value, name: Id, values: &[Value], has_keywords: c_int) -> Value {
    from_c(|vm| {
        let (target, args) = (target.to::<fiber::RFiber>(vm)?, arguments(vm, values, has_keywords)?);
        call_builtin_with(vm, &Fiber, name, target.value(), &args)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_resume(target: Value, argc: c_int, argv: Items<Value>) -> Value {
    rb_fiber_resume_kw(target, argc, argv, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_resume_kw(target: Value, argc: c_int, argv: Items<Value>, has_keywords: c_int) -> Value {
    call_fiber(target, id!("resume"), argv.first(argc), has_keywords)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_transfer(target: Value, argc: c_int, argv: Items<Value>) -> Value {
    rb_fiber_transfer_kw(target, argc, argv, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_transfer_kw(target: Value, argc: c_int, argv: Items<Value>, has_keywords: c_int) -> Value {
    call_fiber(target, id!("transfer"), argv.first(argc), has_keywords)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_yield(argc: c_int, argv: Items<Value>) -> Value {
    rb_fiber_yield_kw(argc, argv, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_yield_kw(argc: c_int, argv: Items<Value>, _has_keywords: c_int) -> Value {
    from_c(|vm| fiber::yield_values(vm, Value::NIL, argv.first(argc)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_raise(target: Value, argc: c_int, argv: Items<Value>) -> Value {
    call_fiber(target, id!("raise"), argv.first(argc), crate::call::rb_keyword_given_p())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_new_storage(function: BlockFunction, data: Opaque, storage: Value) -> Value {
    let (body, options) = (rb_proc_new(function, data), RHash::new());
    from_c(|vm| {
        storage.defined().map_or(Ok(()), |storage| options.insert_immediate(sym!("storage"), storage))?;
        let block = Block::convert(vm, body)?;
        Fiber.get().new_instance(vm, &Args::new(&[options.value()]).with_keywords(true).with_block(block))
    })
}

/// A Ruby thread always keeps its native thread.
#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_lock_native_thread() -> bool {
    false
}
