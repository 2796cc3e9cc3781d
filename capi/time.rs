//! Time and time intervals.

use std::time::SystemTime;

use balas_core::time;
use balas_vm::class::builtin::Time;
use libc::{time_t, timespec, timeval};

use crate::prelude::*;

const NANOSECONDS: i64 = 1_000_000_000;

fn out_of_range() -> Error {
    err!(RangeError, "out of Time range")
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_new(seconds: time_t, microseconds: c_long) -> Value {
    let seconds = seconds.checked_add(microseconds.div_euclid(1_000_000));
    rb_time_nano_new(from_c(|_| seconds.ok_or_else(out_of_range)), microseconds.rem_euclid(1_000_000) * 1000)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_nano_new(seconds: time_t, nanoseconds: c_long) -> Value {
    let seconds = from_c(|_| seconds.checked_add(nanoseconds.div_euclid(NANOSECONDS)).ok_or_else(out_of_range));
    time::from_timespec(seconds, nanoseconds.rem_euclid(NANOSECONDS))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_num_new(seconds: Value, offset: Value) -> Value {
    let time = forward(&Time, id!("+"), time::from_timespec(0, 0), &[seconds]);
    if offset.is_nil() { time } else { forward(&Time, id!("localtime"), time, &[offset]) }
}

const LOCAL_TIME: c_int = c_int::MAX;
const UTC: c_int = c_int::MAX - 1;

/// `offset` is in seconds, or one of those two.
#[unsafe(no_mangle)]
pub extern "C" fn rb_time_timespec_new(time: &timespec, offset: c_int) -> Value {
    let time = time::from_timespec(time.tv_sec, time.tv_nsec);
    match offset {
        LOCAL_TIME => time,
        UTC => forward(&Time, id!("utc"), time, &[]),
        -86399..=86399 => forward(&Time, id!("localtime"), time, &[offset.into()]),
        _ => fail(|_| Ok(err!(ArgumentError, "utc_offset out of range"))),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_utc_offset(time: Value) -> Value {
    forward(&Time, id!("utc_offset"), time, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_timespec_now(now: Out<timespec>) {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    now.set(timespec { tv_sec: elapsed.as_secs() as time_t, tv_nsec: elapsed.subsec_nanos().into() });
}

fn to_timeval(time: timespec) -> timeval {
    timeval { tv_sec: time.tv_sec, tv_usec: time.tv_nsec / 1000 }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_timespec_interval(seconds: Value) -> timespec {
    let interval = from_c(|vm| time::to_interval(vm, seconds));
    timespec { tv_sec: interval.as_secs() as time_t, tv_nsec: interval.subsec_nanos().into() }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_interval(seconds: Value) -> timeval {
    to_timeval(rb_time_timespec_interval(seconds))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_timespec(time: Value) -> timespec {
    from_c(|vm| time::to_timespec(vm, time))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_timeval(time: Value) -> timeval {
    to_timeval(rb_time_timespec(time))
}
