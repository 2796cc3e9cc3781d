//! Reading, writing and closing through a fiber scheduler's optional hooks, where it has them.
//!
//! A hook may switch fibers, and may keep its IO::Buffer. So it gets memory of its own, never the stream's or a String's.

use std::cell::Cell;
use std::io;

use balas_vm::object::string;
use balas_vm::prelude::*;

use super::memory::{self, INTERNAL, LOCKED, Memory, RBuffer, READONLY};
use super::read::read_into;
use super::wait::{READABLE, WRITABLE};
use super::{Stream, mode, sys};
use crate::fiber::scheduler;

/// The most that one call of a hook moves, so that a short transfer does not copy a long string.
const MOST_AT_ONCE: usize = 64 << 10;

/// A scheduler, and a method that it has.
#[derive(Clone, Copy)]
pub(super) struct Hook(pub Value, pub Id);

impl Hook {
    #[inline]
    pub fn find(vm: &mut Vm, name: Id) -> Result<Option<Self>> {
        let Some(scheduler) = scheduler::current(vm) else { return Ok(None) };
        Ok(vm.responds_to(scheduler, name, false)?.then_some(Self(scheduler, name)))
    }
}

fn new_buffer(vm: &mut Vm, size: usize, flags: i32) -> Result<RBuffer> {
    let buffer = Data::new(classes::IOBuffer.get(), Memory::default());
    buffer.allocate(vm, size.min(MOST_AT_ONCE), INTERNAL | LOCKED | flags).map(|()| buffer)
}

fn release(buffer: RBuffer) {
    // The hook may have done either already.
    let _ = (buffer.unlock(), memory::free(buffer));
}

fn append_read(vm: &mut Vm, into: RString, read: io::Result<Vec<u8>>) -> Result<io::Result<usize>> {
    match read {
        Ok(bytes) => into.modify(vm)?.append(&bytes).map(|()| Ok(bytes.len())),
        Err(error) => Ok(Err(error)),
    }
}

/// Keeps other threads and fibers from changing or freezing `text` during `body`.
fn with_locked<R>(text: RString, body: impl FnOnce() -> R) -> R {
    text.set_flag(string::LOCKED, true);
    let result = body();
    text.set_flag(string::LOCKED, false);
    result
}

impl Stream {
    /// One call of the hook, which answers with a count of bytes or a negated error number.
    fn exchange(&self, vm: &mut Vm, hook: Hook, buffer: RBuffer, offset: Option<i64>) -> Result<io::Result<usize>> {
        self.descriptor()?;
        let (size, zero) = (buffer.bytes()?.len(), Value::fixnum(0));
        let position: Values = offset.into_iter().map(Value::from).collect();
        let values = Values::joined(&[&[self.object.get(), buffer.value()], &position, &[zero, zero]])?;
        Ok(match self.call_hook(vm, hook.0, hook.1, &values)?.to::<i32>(vm)? {
            count @ 0.. => Ok(size.min(count as usize)),
            negated => Err(io::Error::from_raw_os_error(negated.saturating_neg())),
        })
    }

    /// Offers the descriptor to `io_close`, and closes it unless the scheduler says that it has.
    pub(super) fn close_through_scheduler(&self, vm: &mut Vm) -> Result<io::Result<()>> {
        let is_own = self.fd.get() > 2 && !self.is(mode::EXTERNAL) && self.stdio_file.get().is_null();
        let Some(scheduler) = scheduler::current(vm).filter(|_| is_own) else { return Ok(self.close_descriptor()) };
        let fd = self.fd.replace(-1);
        self.set_mode(mode::READ_WRITE, false);
        // After an exception it is unknown whether the number is still ours, so it is left alone.
        let is_closed = vm.try_call(scheduler, id!("io_close"), &[fd.into()])?.is_some_and(Value::is_truthy);
        Ok(if is_closed { Ok(()) } else { sys::close(fd).map(drop) })
    }

    /// One attempt to read through `hook`.
    pub(super) fn read_through(
        &self,
        vm: &mut Vm,
        hook: Hook,
        most: usize,
        offset: Option<i64>,
    ) -> Result<io::Result<Vec<u8>>> {
        let buffer = new_buffer(vm, most, 0)?;
        let taken = |count| buffer.bytes().unwrap_or_default().iter().take(count).map(Cell::get).collect();
        let read = self.exchange(vm, hook, buffer, offset).map(|read| read.map(taken));
        release(buffer);
        read
    }

    /// One read, which appends at most `most` bytes to `into`.
    pub fn read_some(&self, vm: &mut Vm, into: RString, most: usize, offset: Option<i64>) -> Result<io::Result<usize>> {
        let Some(hook) = Hook::find(vm, if offset.is_some() { id!("io_pread") } else { id!("io_read") })? else {
            return with_locked(into, || self.transfer(vm, READABLE, |fd, _| read_into(fd, into, most, offset)));
        };
        let read = with_locked(into, || self.retrying(vm, READABLE, |vm| self.read_through(vm, hook, most, offset)))?;
        append_read(vm, into, read)
    }

    /// As [`read_some`](Self::read_some) for a non-blocking descriptor, but it gives EAGAIN in place of waiting.
    pub(super) fn read_at_once(&self, vm: &mut Vm, into: RString, most: usize) -> Result<io::Result<usize>> {
        let Some(hook) = Hook::find(vm, id!("io_read"))? else {
            return Ok(read_into(self.descriptor()?, into, most, None));
        };
        let read = with_locked(into, || self.read_through(vm, hook, most, None))?;
        append_read(vm, into, read)
    }

    /// One write, of bytes that will not change meanwhile.
    pub fn write_some(&self, vm: &mut Vm, bytes: &[u8], offset: Option<i64>) -> Result<io::Result<usize>> {
        let hook = Hook::find(vm, if offset.is_some() { id!("io_pwrite") } else { id!("io_write") })?;
        let Some(hook) = hook.filter(|_| !bytes.is_empty()) else {
            return self.transfer(vm, WRITABLE, |fd, most| sys::write(fd, &bytes[..most.min(bytes.len())], offset));
        };
        let buffer = new_buffer(vm, bytes.len(), READONLY)?;
        buffer.bytes()?.iter().zip(bytes).for_each(|(cell, byte)| cell.set(*byte));
        let written = self.retrying(vm, WRITABLE, |vm| self.exchange(vm, hook, buffer, offset));
        release(buffer);
        written
    }
}
