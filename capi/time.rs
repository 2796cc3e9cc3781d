//! Time, time intervals, and random numbers.

use std::time::SystemTime;

use balas_vm::class::builtin::{Random, Time};
use libc::{time_t, timespec, timeval};

use crate::prelude::*;

const NANOSECONDS: i64 = 1_000_000_000;

fn time_at(vm: &mut Vm, values: &[Value], zone: Value) -> Result<Value> {
    send_with_keywords(vm, Time.get(), id!("at"), values, zone.non_nil().map(|zone| (id!("in"), zone)).as_slice())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_new(seconds: time_t, microseconds: c_long) -> Value {
    from_c(|vm| time_at(vm, &[seconds.into(), microseconds.into()], Value::NIL))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_nano_new(seconds: time_t, nanoseconds: c_long) -> Value {
    from_c(|vm| match seconds.checked_add(nanoseconds.div_euclid(NANOSECONDS)) {
        Some(_) => time_at(vm, &[seconds.into(), nanoseconds.into(), sym!("nsec")], Value::NIL),
        None => raise!(RangeError, "out of Time range"),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_num_new(seconds: Value, offset: Value) -> Value {
    from_c(|vm| time_at(vm, &[seconds], offset))
}

/// `offset` is in seconds; `INT_MAX` means local time, and one less UTC.
#[unsafe(no_mangle)]
pub extern "C" fn rb_time_timespec_new(time: &timespec, offset: c_int) -> Value {
    from_c(|vm| {
        let zone = match offset {
            c_int::MAX => Value::NIL,
            0x7fff_fffe => "UTC".into(),
            -86399..=86399 => offset.into(),
            _ => raise!(ArgumentError, "utc_offset out of range"),
        };
        time_at(vm, &[time.tv_sec.into(), time.tv_nsec.into(), sym!("nsec")], zone)
    })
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

fn seconds_to_timespec(vm: &mut Vm, seconds: Value, is_interval: bool) -> Result<timespec> {
    let (tv_sec, tv_nsec) = if let Some(float) = seconds.as_float() {
        if !(i64::MIN as f64..i64::MAX as f64).contains(&float) {
            raise!(RangeError, "{float:.6} out of Time range");
        }
        let nanoseconds = (float.fract() * NANOSECONDS as f64).round() as i64;
        (float as i64 + nanoseconds.div_euclid(NANOSECONDS), nanoseconds.rem_euclid(NANOSECONDS))
    } else if seconds.is::<balas_vm::convert::Integer>() {
        (seconds.to(vm)?, 0)
    } else {
        let Some(parts) = vm.try_call(seconds, id!("divmod"), &[Value::fixnum(1)])?.and_then(Value::cast::<RArray>)
        else {
            raise!(
                TypeError,
                "can't convert {} into time{}",
                seconds.class(),
                if is_interval { " interval" } else { "" }
            );
        };
        (parts.at(0).to(vm)?, vm.call(parts.at(1), id!("*"), &[NANOSECONDS.into()])?.to(vm)?)
    };
    if is_interval && tv_sec < 0 {
        raise!(ArgumentError, "time interval must not be negative");
    }
    Ok(timespec { tv_sec, tv_nsec })
}

fn to_timeval(time: timespec) -> timeval {
    timeval { tv_sec: time.tv_sec, tv_usec: time.tv_nsec / 1000 }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_timespec_interval(seconds: Value) -> timespec {
    from_c(|vm| seconds_to_timespec(vm, seconds, true))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_interval(seconds: Value) -> timeval {
    to_timeval(rb_time_timespec_interval(seconds))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_timespec(time: Value) -> timespec {
    from_c(|vm| {
        if !time.is_a(Time.get()) {
            return seconds_to_timespec(vm, time, false);
        }
        let mut part = |name| call_builtin(vm, &Time, name, time, &[])?.to::<i64>(vm);
        Ok(timespec { tv_sec: part(id!("tv_sec"))?, tv_nsec: part(id!("tv_nsec"))? })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_time_timeval(time: Value) -> timeval {
    to_timeval(rb_time_timespec(time))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_random_bytes(generator: Value, count: c_long) -> Value {
    send(generator, id!("bytes"), &[count.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_random_real(generator: Value) -> f64 {
    crate::numeric::rb_num2dbl(send(generator, id!("rand"), &[]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_random_ulong_limited(generator: Value, max: c_ulong) -> c_ulong {
    crate::numeric::rb_num2ulong(send(generator, id!("rand"), &[(dashu_int::IBig::from(max) + 1u8).into()]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_random_int32(generator: Value) -> c_uint {
    rb_random_ulong_limited(generator, u32::MAX.into()) as c_uint
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_genrand_real() -> f64 {
    rb_random_real(Random.get().value())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_genrand_int32() -> c_uint {
    rb_random_int32(Random.get().value())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_genrand_ulong_limited(max: c_ulong) -> c_ulong {
    rb_random_ulong_limited(Random.get().value(), max)
}
