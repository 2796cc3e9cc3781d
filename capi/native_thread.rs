//! `ruby/thread_native.h`: the locks and condition variables of pthreads, under Ruby's names.

use std::ffi::{c_int, c_ulong};
use std::ptr;
use std::time::{Duration, SystemTime};

use libc::{pthread_cond_t, pthread_mutex_t, pthread_t};

/// `pthread_mutex_t *`, which C vouches for.
#[repr(transparent)]
pub struct NativeLock(*mut pthread_mutex_t);

/// `pthread_cond_t *`, which C vouches for.
#[repr(transparent)]
pub struct NativeCondition(*mut pthread_cond_t);

unsafe extern "C" {
    safe fn pthread_self() -> pthread_t;
    safe fn pthread_mutex_init(lock: NativeLock, default: *const ()) -> c_int;
    safe fn pthread_mutex_destroy(lock: NativeLock) -> c_int;
    safe fn pthread_mutex_lock(lock: NativeLock) -> c_int;
    safe fn pthread_mutex_trylock(lock: NativeLock) -> c_int;
    safe fn pthread_mutex_unlock(lock: NativeLock) -> c_int;
    safe fn pthread_cond_init(condition: NativeCondition, default: *const ()) -> c_int;
    safe fn pthread_cond_destroy(condition: NativeCondition) -> c_int;
    safe fn pthread_cond_signal(condition: NativeCondition) -> c_int;
    safe fn pthread_cond_broadcast(condition: NativeCondition) -> c_int;
    safe fn pthread_cond_wait(condition: NativeCondition, lock: NativeLock) -> c_int;
    safe fn pthread_cond_timedwait(condition: NativeCondition, lock: NativeLock, deadline: &libc::timespec) -> c_int;
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_nativethread_self() -> pthread_t {
    pthread_self()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_nativethread_lock_initialize(lock: NativeLock) {
    pthread_mutex_init(lock, ptr::null());
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_nativethread_lock_destroy(lock: NativeLock) {
    pthread_mutex_destroy(lock);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_nativethread_lock_lock(lock: NativeLock) {
    pthread_mutex_lock(lock);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_nativethread_lock_unlock(lock: NativeLock) {
    pthread_mutex_unlock(lock);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_native_mutex_initialize(lock: NativeLock) {
    pthread_mutex_init(lock, ptr::null());
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_native_mutex_destroy(lock: NativeLock) {
    pthread_mutex_destroy(lock);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_native_mutex_lock(lock: NativeLock) {
    pthread_mutex_lock(lock);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_native_mutex_unlock(lock: NativeLock) {
    pthread_mutex_unlock(lock);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_native_cond_initialize(condition: NativeCondition) {
    pthread_cond_init(condition, ptr::null());
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_native_cond_destroy(condition: NativeCondition) {
    pthread_cond_destroy(condition);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_native_cond_signal(condition: NativeCondition) {
    pthread_cond_signal(condition);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_native_cond_broadcast(condition: NativeCondition) {
    pthread_cond_broadcast(condition);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_native_mutex_trylock(lock: NativeLock) -> c_int {
    pthread_mutex_trylock(lock)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_native_cond_wait(condition: NativeCondition, lock: NativeLock) {
    pthread_cond_wait(condition, lock);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_native_cond_timedwait(condition: NativeCondition, lock: NativeLock, milliseconds: c_ulong) {
    let end = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() + Duration::from_millis(milliseconds);
    let deadline = libc::timespec { tv_sec: end.as_secs() as i64, tv_nsec: end.subsec_nanos().into() };
    pthread_cond_timedwait(condition, lock, &deadline);
}
