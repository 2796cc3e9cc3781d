//! `IO.select`, and the `wait` methods.

use std::time::{Duration, Instant};

use balas_vm::prelude::*;

use super::wait::{self, PRIORITY, READABLE, WRITABLE};
use super::{RIo, sys};

/// As [`wait::poll`], but a hang-up ends the wait only where it counts as one of the events asked for.
fn poll_until_ready(vm: &mut Vm, watched: &mut [libc::pollfd], timeout: Option<Duration>) -> Result<bool> {
    let start = Instant::now();
    while wait::poll(vm, watched, timeout.map(|timeout| timeout.saturating_sub(start.elapsed())))? {
        if watched.iter().any(|entry| wait::ready_events(entry) != 0 || entry.revents & libc::POLLNVAL != 0) {
            return Ok(true);
        }
        // `poll` skips a negative descriptor.
        watched.iter_mut().filter(|entry| entry.revents != 0).for_each(|entry| entry.fd = -1);
    }
    Ok(false)
}

#[method(IO, singleton)]
#[method(Kernel, module_function)]
pub fn select(vm: &mut Vm, _: Value, values: &[Value]) -> Result<Value> {
    if !(1..=4).contains(&values.len()) {
        return Err(balas_vm::error::arity_error(values.len(), 1, 4));
    }
    if let Some(scheduler) = crate::fiber::scheduler::current(vm)
        && let Some(result) = vm.try_call(scheduler, id!("io_select"), values)?
    {
        return Ok(result);
    }
    let timeout = match values.get(3).and_then(|timeout| timeout.as_float()) {
        Some(f64::INFINITY) => None,
        Some(f64::NEG_INFINITY) => raise!(ArgumentError, "time interval must not be negative"),
        _ => wait::interval(vm, values.get(3).copied().into())?,
    };
    let (mut objects, mut streams, mut watched) = (Values::new(), Values::new(), Vec::new());
    for (list, events) in values.iter().zip([READABLE, WRITABLE, PRIORITY]).filter(|(list, _)| !list.is_nil()) {
        for object in list.cast::<RArray>().ok_or_else(|| balas_vm::error::wrong_type(*list, "Array"))?.iter() {
            let io = object.to::<RIo>(vm)?;
            let io = if events == WRITABLE { io.for_writing() } else { io };
            watched.push(libc::pollfd { fd: io.state().descriptor()?, events, revents: 0 });
            objects.push(object);
            streams.push(io);
        }
    }
    let is_buffered = |index: usize, events| {
        events == READABLE && streams[index].cast::<RIo>().is_some_and(|io| io.state().has_buffered_input())
    };
    let is_any_buffered = watched.iter().enumerate().any(|(index, entry)| is_buffered(index, entry.events));
    let timeout = if is_any_buffered { Some(Duration::ZERO) } else { timeout };
    if !poll_until_ready(vm, &mut watched, timeout)? && !is_any_buffered {
        return Ok(Value::NIL);
    }
    if watched.iter().any(|entry| entry.revents & libc::POLLNVAL != 0) {
        streams.iter().filter_map(|io| io.cast::<RIo>()).try_for_each(|io| io.state().descriptor().map(drop))?;
        return Err(sys::error(vm, libc::EBADF, "", Value::NIL));
    }
    let ready = |events| {
        let is_ready = |index: &usize| {
            watched[*index].events == events
                && (wait::ready_events(&watched[*index]) != 0 || is_buffered(*index, events))
        };
        (0..watched.len()).filter(is_ready).map(|index| objects[index]).collect::<RArray>()
    };
    Ok([READABLE, WRITABLE, PRIORITY].into_iter().map(ready).collect::<RArray>().value())
}

fn wait_for(vm: &mut Vm, io: RIo, events: i16, timeout: Option<Value>) -> Result<Value> {
    if events & (READABLE | PRIORITY) != 0 && io.state().has_buffered_input() {
        return Ok(Value::TRUE);
    }
    let stream = if events == WRITABLE { io.for_writing() } else { io }.open(vm)?;
    Ok((stream.wait(vm, events, timeout.unwrap_or_default())? & events != 0).then_some(io).into())
}

#[method(IO)]
fn wait_readable(vm: &mut Vm, io: RIo, timeout: Option<Value>) -> Result<Value> {
    io.readable(vm)?;
    wait_for(vm, io, READABLE, timeout)
}

#[method(IO)]
fn wait_priority(vm: &mut Vm, io: RIo, timeout: Option<Value>) -> Result<Value> {
    io.byte_readable(vm)?;
    wait_for(vm, io, PRIORITY, timeout)
}

#[method(IO)]
fn wait_writable(vm: &mut Vm, io: RIo, timeout: Option<Value>) -> Result<Value> {
    io.for_writing().open(vm)?.check_writable()?;
    wait_for(vm, io, WRITABLE, timeout)
}

#[method(IO, "wait")]
fn wait_for_events(vm: &mut Vm, io: RIo, values: &[Value]) -> Result<Value> {
    if let [events, timeout] = *values
        && !events.is::<Symbol>()
        && !timeout.is::<Symbol>()
    {
        let events = match events.to::<i32>(vm)? {
            ..=0 => raise!(ArgumentError, "Events must be positive integer!"),
            events => events as i16,
        };
        let stream = io.open(vm)?;
        let ready = if events & READABLE != 0 && stream.has_buffered_input() {
            READABLE
        } else {
            stream.wait(vm, events, timeout)?
        };
        return Ok((ready != 0).then_some(i32::from(ready)).into());
    }
    let (mut events, mut timeout) = (0, None);
    for &value in values {
        events |= match value.cast::<Symbol>().map(Symbol::bytes) {
            Some(b"r" | b"read" | b"readable") => READABLE,
            Some(b"w" | b"write" | b"writable") => WRITABLE,
            Some(b"rw" | b"read_write" | b"readable_writable") => READABLE | WRITABLE,
            Some(_) => raise!(ArgumentError, "unsupported mode: {}", vm.to_s(value)?),
            None if timeout.replace(value).is_some() => raise!(ArgumentError, "timeout given more than once"),
            None => wait::interval(vm, value).map(|_| 0)?,
        };
    }
    wait_for(vm, io, if events == 0 { READABLE } else { events }, timeout)
}
