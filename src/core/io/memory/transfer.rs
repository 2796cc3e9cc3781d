//! Moving bytes between an IO::Buffer and a descriptor.

use balas_vm::prelude::*;

use super::access::span;
use super::{RBuffer, writable_bytes};
use crate::io::scheduled::Hook;
use crate::io::wait::{READABLE, WRITABLE};
use crate::io::{RIo, sys};

/// Moves at least `length` bytes between a descriptor and the buffer from `offset` on, or as many as there are.
/// Returns their number, or a negated error number.
fn exchange(
    vm: &mut Vm,
    buffer: RBuffer,
    io: RIo,
    event: i16,
    position: Option<i64>,
    length: Option<Value>,
    offset: Option<Value>,
) -> Result<i64> {
    let (range, mut done) = (span(vm, buffer, offset, length)?, 0);
    let stream = if event == WRITABLE { io.for_writing() } else { writable_bytes(buffer).map(|_| io)? }.state();
    let name = match (event, position) {
        (WRITABLE, None) => id!("io_write"),
        (WRITABLE, _) => id!("io_pwrite"),
        (_, None) => id!("io_read"),
        _ => id!("io_pread"),
    };
    if let Some(Hook(scheduler, name)) = Hook::find(vm, name)? {
        let position: Values = position.into_iter().map(Value::from).collect();
        let ends = [stream.object.get(), buffer.value()];
        let values = Values::joined(&[&ends, &position, &[range.len().into(), range.start.into()]])?;
        return stream.call_hook(vm, scheduler, name, &values)?.to(vm);
    }
    loop {
        let mut refusal = None;
        let moved = stream.transfer(vm, event, |fd, most| {
            // Another thread may have freed the buffer while this one waited.
            let bytes = if event == WRITABLE { buffer.payload().bytes() } else { writable_bytes(buffer) };
            let rest = bytes.ok().and_then(|bytes| bytes.get(range.start + done..)).unwrap_or_default();
            let (start, position) =
                (rest.as_ptr().cast_mut(), position.map(|position| position.saturating_add(done as i64)));
            // SAFETY: nothing else uses these cells during the call.
            let moved = unsafe {
                match event {
                    WRITABLE => {
                        sys::write(fd, std::slice::from_raw_parts(start.cast(), rest.len().min(most)), position)
                    }
                    _ => sys::read(fd, std::slice::from_raw_parts_mut(start.cast(), rest.len()), position),
                }
            };
            match moved {
                // Schedulers are built on getting EAGAIN from here, so it must not become a wait.
                Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => {
                    refusal = Some(error);
                    Ok(0)
                }
                other => other,
            }
        })?;
        match refusal.map_or(moved, Err) {
            Err(error) => return Ok((-sys::errno_of(&error)).into()),
            Ok(count) if count == 0 || done + count >= range.len() => return Ok((done + count) as i64),
            Ok(count) => done += count,
        }
    }
}

#[method(IO::Buffer)]
fn read(vm: &mut Vm, buffer: RBuffer, io: RIo, length: Option<Value>, offset: Option<Value>) -> Result<i64> {
    exchange(vm, buffer, io, READABLE, None, length, offset)
}

#[method(IO::Buffer)]
fn pread(
    vm: &mut Vm,
    buffer: RBuffer,
    io: RIo,
    position: i64,
    length: Option<Value>,
    offset: Option<Value>,
) -> Result<i64> {
    exchange(vm, buffer, io, READABLE, Some(position), length, offset)
}

#[method(IO::Buffer)]
fn write(vm: &mut Vm, buffer: RBuffer, io: RIo, length: Option<Value>, offset: Option<Value>) -> Result<i64> {
    exchange(vm, buffer, io, WRITABLE, None, length, offset)
}

#[method(IO::Buffer)]
fn pwrite(
    vm: &mut Vm,
    buffer: RBuffer,
    io: RIo,
    position: i64,
    length: Option<Value>,
    offset: Option<Value>,
) -> Result<i64> {
    exchange(vm, buffer, io, WRITABLE, Some(position), length, offset)
}
