//! Clocks and processor times.

use balas_vm::prelude::*;

use crate::io::libc_constants;
use crate::io::sys::{self, OrRaise, Record};

#[init]
fn define(_: &mut Vm) -> Result<()> {
    libc_constants!(classes::Process.get();
        CLOCK_REALTIME CLOCK_MONOTONIC CLOCK_PROCESS_CPUTIME_ID CLOCK_THREAD_CPUTIME_ID CLOCK_MONOTONIC_RAW
        CLOCK_REALTIME_COARSE CLOCK_MONOTONIC_COARSE CLOCK_BOOTTIME CLOCK_REALTIME_ALARM CLOCK_BOOTTIME_ALARM CLOCK_TAI);
    Ok(())
}

/// The system's clock, and for one that names an older interface, that interface's step in nanoseconds.
fn find_clock(vm: &mut Vm, clock: Value, function: &str) -> Result<(i32, Option<i64>)> {
    let Some(name) = clock.cast::<Symbol>() else { return Ok((clock.to(vm)?, None)) };
    Ok(match name.bytes() {
        b"CLOCK_REALTIME" => (libc::CLOCK_REALTIME, None),
        b"CLOCK_MONOTONIC" => (libc::CLOCK_MONOTONIC, None),
        b"CLOCK_PROCESS_CPUTIME_ID" => (libc::CLOCK_PROCESS_CPUTIME_ID, None),
        b"CLOCK_THREAD_CPUTIME_ID" => (libc::CLOCK_THREAD_CPUTIME_ID, None),
        b"GETTIMEOFDAY_BASED_CLOCK_REALTIME" => (libc::CLOCK_REALTIME, Some(1_000)),
        b"TIME_BASED_CLOCK_REALTIME" => (libc::CLOCK_REALTIME, Some(1_000_000_000)),
        b"TIMES_BASED_CLOCK_MONOTONIC" => (libc::CLOCK_MONOTONIC, Some(10_000_000)),
        b"TIMES_BASED_CLOCK_PROCESS_CPUTIME_ID" => (libc::CLOCK_PROCESS_CPUTIME_ID, Some(10_000_000)),
        b"GETRUSAGE_BASED_CLOCK_PROCESS_CPUTIME_ID" | b"CLOCK_BASED_CLOCK_PROCESS_CPUTIME_ID" => {
            (libc::CLOCK_PROCESS_CPUTIME_ID, Some(1_000))
        }
        _ => return Err(sys::error(vm, libc::EINVAL, "", format!("{function}(:{name})"))),
    })
}

fn in_unit(vm: &mut Vm, nanoseconds: i64, unit: Option<Value>) -> Result<Value> {
    let Some(unit) = unit.and_then(Value::non_nil) else { return Ok((nanoseconds as f64 / 1e9).into()) };
    Ok(match unit.cast::<Symbol>().map(Symbol::bytes) {
        Some(b"float_second") => (nanoseconds as f64 / 1e9).into(),
        Some(b"float_millisecond") => (nanoseconds as f64 / 1e6).into(),
        Some(b"float_microsecond") => (nanoseconds as f64 / 1e3).into(),
        Some(b"second") => (nanoseconds / 1_000_000_000).into(),
        Some(b"millisecond") => (nanoseconds / 1_000_000).into(),
        Some(b"microsecond") => (nanoseconds / 1_000).into(),
        Some(b"nanosecond") => nanoseconds.into(),
        _ => raise!(ArgumentError, "unexpected unit: {}", vm.to_s(unit)?),
    })
}

fn ask(
    vm: &mut Vm,
    call: fn(i32, &mut libc::timespec) -> std::io::Result<i32>,
    clock: i32,
    function: &str,
) -> Result<i64> {
    let mut time = libc::timespec::zeroed();
    call(clock, &mut time)
        .map_err(|error| sys::error(vm, sys::errno_of(&error), "", format!("{function}({clock})")))?;
    Ok(time.tv_sec * 1_000_000_000 + time.tv_nsec)
}

#[method(Process, module_function)]
fn clock_gettime(vm: &mut Vm, _: Value, clock: Value, unit: Option<Value>) -> Result<Value> {
    let (clock, step) = find_clock(vm, clock, "clock_gettime")?;
    let now = ask(vm, sys::clock_gettime, clock, "clock_gettime")?;
    in_unit(vm, step.map_or(now, |step| now - now % step), unit)
}

#[method(Process, module_function)]
fn clock_getres(vm: &mut Vm, _: Value, clock: Value, unit: Option<Value>) -> Result<Value> {
    let (clock, step) = find_clock(vm, clock, "clock_getres")?;
    let step = step.map_or_else(|| ask(vm, sys::clock_getres, clock, "clock_getres"), Ok)?;
    if unit == Some(sym!("hertz")) { Ok((1e9 / step as f64).into()) } else { in_unit(vm, step, unit) }
}

#[method(Process, module_function)]
pub fn times(vm: &mut Vm, _: Value) -> Result<Value> {
    let mut seconds = Values::new();
    for who in [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN] {
        let mut usage = libc::rusage::zeroed();
        sys::getrusage(who, &mut usage).or_raise(vm)?;
        [usage.ru_utime, usage.ru_stime]
            .iter()
            .for_each(|time| seconds.push(time.tv_sec as f64 + time.tv_usec as f64 / 1e6));
    }
    let class = classes::Process.get().constant(vm, id!("Tms"))?;
    vm.call(class, id!("new"), &seconds)
}
