//! Writing and flushing.

use balas_vm::prelude::*;

use super::buffer::CAPACITY;
use super::scheduled::Hook;
use super::wait::WRITABLE;
use super::{RIo, Stream, mode, sys};
use crate::thread::mutex;

impl Stream {
    /// The exception for a failed system call on this stream.
    #[cold]
    pub fn failure(&self, vm: &mut Vm, error: &std::io::Error, function: &str) -> Error {
        let raised = sys::error(vm, sys::errno_of(error), function, self.path.get().cast::<RString>());
        match sys::errno_of(error) == libc::EPIPE && self.is(mode::SIGNAL_ON_EPIPE) {
            true => raised.with(id!("%signo"), libc::SIGPIPE),
            false => raised,
        }
    }

    pub fn checked<T>(&self, vm: &mut Vm, result: std::io::Result<T>, function: &str) -> Result<T> {
        result.map_err(|error| self.failure(vm, &error, function))
    }

    /// Raises unless the stream takes writes. Whatever was read ahead is given back first.
    #[inline]
    pub fn check_writable(&self) -> Result<()> {
        self.descriptor()?;
        if !self.is(mode::WRITABLE) {
            raise!(IOError, "not opened for writing");
        }
        if !self.read_buffer.is_empty() {
            self.unread();
        }
        Ok(())
    }

    /// Moves the descriptor back over what was read ahead. A stream that cannot seek keeps it.
    pub fn unread(&self) {
        if !self.read_buffer.is_empty() && !self.is(mode::DUPLEX) {
            match sys::lseek(self.fd.get(), -(self.read_buffer.len() as i64), libc::SEEK_CUR) {
                Ok(_) => self.read_buffer.clear(),
                Err(error) => self.set_mode(mode::DUPLEX, sys::errno_of(&error) == libc::ESPIPE),
            }
        }
    }

    /// Writes out the buffer.
    pub fn flush(&self, vm: &mut Vm) -> Result<()> {
        self.flush_in(vm, "rb_sys_fail_on_write")
    }

    /// As [`flush`](Self::flush), naming `function` in an error.
    pub(super) fn flush_in(&self, vm: &mut Vm, function: &str) -> Result<()> {
        if !self.write_buffer.is_empty() && Hook::find(vm, id!("io_write"))?.is_some() {
            // The bytes leave the buffer first, since the hook may itself write to this stream.
            return self.exclusively(vm, |vm| {
                let pending = self.write_buffer.with(<[u8]>::to_vec);
                self.write_buffer.clear();
                self.write_unbuffered(vm, &pending)
            });
        }
        while !self.write_buffer.is_empty() {
            let write =
                |fd, most: usize| self.write_buffer.with(|bytes| sys::write(fd, &bytes[..most.min(bytes.len())], None));
            let written = self.transfer(vm, WRITABLE, write)?;
            if written.is_err() && self.is(mode::SYNC) {
                self.write_buffer.clear();
            }
            self.write_buffer.consume(self.checked(vm, written, function)?);
        }
        Ok(())
    }

    fn write_unbuffered(&self, vm: &mut Vm, mut bytes: &[u8]) -> Result<()> {
        self.flush(vm)?;
        while !bytes.is_empty() {
            let written = self.write_some(vm, bytes, None)?;
            bytes = &bytes[self.checked(vm, written, "io_write")?..];
        }
        Ok(())
    }

    #[inline]
    fn can_buffer(&self, count: usize) -> bool {
        self.write_buffer.len() + count < CAPACITY && !self.write_lock.get().is_some_and(mutex::is_locked)
    }

    /// Writes bytes that will not change meanwhile. Even a synchronous stream may keep them until the next flush.
    pub fn write_bytes(&self, vm: &mut Vm, bytes: &[u8]) -> Result<()> {
        if self.can_buffer(bytes.len()) {
            return self.buffer(bytes);
        }
        if self.writes_at_once(vm) {
            return self.write_unbuffered(vm, bytes);
        }
        self.exclusively(vm, |vm| self.write_unbuffered(vm, bytes))
    }

    /// Whether no other thread or fiber can run during a write.
    fn writes_at_once(&self, vm: &Vm) -> bool {
        self.is_regular_file() && crate::fiber::scheduler::current(vm).is_none()
    }

    /// Keeps other writers out during `body`.
    fn exclusively(&self, vm: &mut Vm, body: impl FnOnce(&mut Vm) -> Result<()>) -> Result<()> {
        // A signal handler may write while the code that it interrupted holds the lock.
        if self.write_lock.get().is_some_and(mutex::is_owned) {
            return body(vm);
        }
        let lock = self.write_lock.get().unwrap_or_else(mutex::new);
        self.write_lock.set(Some(lock));
        mutex::acquire(vm, lock)?;
        let outcome = body(vm);
        mutex::unlock(vm, lock).and(outcome)
    }

    #[inline]
    fn write_string(&self, vm: &mut Vm, text: RString) -> Result<usize> {
        let text = self.encode_for_writing(vm, text)?;
        self.descriptor()?;
        // Another thread may change the string while this one waits.
        let text = if self.can_buffer(text.len()) || self.writes_at_once(vm) { text } else { text.frozen_copy() };
        self.write_bytes(vm, text.bytes()).map(|()| text.len())
    }
}

#[method(IO)]
pub fn write(vm: &mut Vm, io: RIo, values: &[Value]) -> Result<usize> {
    let (io, mut total) = (io.for_writing(), 0);
    if values.is_empty() {
        io.open(vm)?.check_writable()?;
    }
    for &value in values {
        let text = vm.to_s(value)?;
        if text.is_empty() && values.len() == 1 {
            return Ok(0);
        }
        io.open(vm)?.check_writable()?;
        total += io.state().write_string(vm, text)?;
    }
    if io.state().is(mode::SYNC | mode::TTY) {
        io.state().flush(vm)?;
    }
    Ok(total)
}

#[method(IO)]
pub fn flush(vm: &mut Vm, io: RIo) -> Result<RIo> {
    let stream = io.for_writing().open(vm)?;
    stream.flush(vm)?;
    stream.unread();
    Ok(io)
}

/// Flushes `$stdout` and `$stderr`, before another process writes where they do.
pub fn flush_standard_streams(vm: &mut Vm) -> Result<()> {
    for target in [super::stdout(), super::stderr()] {
        match target.cast::<RIo>() {
            Some(io) if io.state().is_closed() => {}
            Some(io) => io.for_writing().state().flush(vm)?,
            None => drop(vm.try_call(target, id!("flush"), &[])?),
        }
    }
    Ok(())
}

#[method(IO, "sync")]
fn is_sync(vm: &mut Vm, io: RIo) -> Result<bool> {
    Ok(io.for_writing().open(vm)?.is(mode::SYNC))
}

#[method(IO, "sync=")]
fn set_sync(vm: &mut Vm, io: RIo, wanted: Value) -> Result<Value> {
    io.for_writing().open(vm)?.set_mode(mode::SYNC, wanted.is_truthy());
    Ok(wanted)
}
