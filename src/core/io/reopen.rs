//! `dup` and `reopen`, which make a stream stand for another.

use balas_vm::prelude::*;

use super::access::{Access, flags_of_mode};
use super::open::open_path;
use super::sys::{self, OrRaise};
use super::{RIo, Stream, mode, wait};
use crate::file::FilePath;

/// The mode string that errors show for these bits.
fn mode_name(bits: i32) -> &'static str {
    match (bits & mode::READ_WRITE, bits & mode::APPEND != 0) {
        (mode::READ_WRITE, true) => "a+",
        (mode::READ_WRITE, false) => "r+",
        (_, true) => "a",
        (mode::WRITABLE, false) => "w",
        _ => "r",
    }
}

impl Stream {
    /// Takes everything but the descriptor and the buffers from `other`.
    fn imitate(&self, other: &Stream) {
        self.mode.set(other.mode.get() & !mode::EXTERNAL | self.mode.get() & mode::EXTERNAL);
        self.set_encodings(other.encodings());
        self.pid.set(other.pid.get());
        self.lineno.set(other.lineno.get());
        self.timeout.set(other.timeout.get());
        self.is_regular.set(None);
    }

    /// Makes this stream's descriptor another name of `fd`.
    fn redirect(&self, vm: &mut Vm, fd: i32) -> Result<()> {
        let own = self.descriptor()?;
        wait::interrupt_waiters(vm, self)?;
        self.checked(vm, sys::dup2(fd, own), "rb_io_reopen")?;
        self.is_regular.set(None);
        self.checked(vm, sys::fcntl(own, libc::F_SETFD, if own > 2 { libc::FD_CLOEXEC } else { 0 }), "rb_io_reopen")
            .map(drop)
    }

    /// A standard stream must go on working in its direction.
    fn check_new_access(&self, bits: i32) -> Result<()> {
        let needed = if self.fd.get() == 0 { mode::READABLE } else { mode::WRITABLE };
        if self.is(mode::EXTERNAL) && (0..=2).contains(&self.fd.get()) && bits & needed == 0 {
            let path = self.path.get().cast::<RString>().map(|path| path.to_string()).unwrap_or_default();
            let (old, new) = (mode_name(self.mode.get()), mode_name(bits));
            raise!(ArgumentError, "{path} can't change access mode from \"{old}\" to \"{new}\"");
        }
        Ok(())
    }
}

#[method(IO, private)]
fn initialize_copy(vm: &mut Vm, copy: RIo, original: RIo) -> Result<RIo> {
    if copy != original {
        super::write::flush(vm, original)?;
        let source = original.open(vm)?;
        let fd = sys::with_room(|| sys::duplicate(source.fd.get())).or_raise(vm)?;
        let stream = copy.attach(fd, 0);
        stream.imitate(source);
        stream.path.set(source.path.get());
        if let Some(tied) = source.tied_for_writing.get() {
            stream.tied_for_writing.set(vm.call(tied, id!("dup"), &[])?.cast());
        }
    }
    Ok(copy)
}

fn reopen_like(vm: &mut Vm, io: RIo, other: RIo) -> Result<RIo> {
    let (stream, source) = (io.open(vm)?, other.open(vm)?);
    if io != other {
        stream.check_new_access(source.mode.get())?;
        for side in [stream, source] {
            side.flush(vm)?;
            side.unread();
        }
        stream.read_buffer.clear();
        stream.imitate(source);
        if !source.path.get().is_nil() || !stream.is(mode::EXTERNAL) {
            stream.path.set(source.path.get());
        }
        if stream.fd.get() != source.descriptor()? {
            stream.redirect(vm, source.fd.get())?;
        }
        io.change_class(other.class());
    }
    Ok(io)
}

#[method(IO)]
fn reopen(vm: &mut Vm, io: RIo, target: Value, given: Option<Value>, keywords: Keywords) -> Result<RIo> {
    if given.is_none()
        && keywords.0.is_none()
        && let Some(other) = target.try_convert(vm, "IO", id!("to_io"))?
    {
        return reopen_like(vm, io, other);
    }
    let (path, stream) = (target.to::<FilePath>(vm)?, io.state());
    io.check_frozen(vm)?;
    let mut access = Access { encodings: stream.encodings(), ..Access::of_flags(flags_of_mode(stream.mode.get())) };
    access.mode = if io.is_initialized() && stream.is(mode::READ_WRITE) { stream.mode.get() } else { mode::READABLE };
    if given.is_some_and(|given| !given.is_nil()) || keywords.0.is_some() {
        access = Access::parse(vm, given.unwrap_or_default(), Value::NIL, keywords)?;
        stream.check_new_access(access.mode)?;
    } else if stream.is(mode::EXTERNAL) && !stream.is(mode::READABLE) && !stream.is(mode::APPEND) {
        access.flags |= libc::O_CREAT | libc::O_TRUNC;
    }
    if stream.is_closed() {
        return io.open_file(vm, path, &access);
    }
    stream.flush(vm)?;
    let opened = open_path(vm, path, &Access { mode: access.mode & !mode::EXTERNAL, ..access })?;
    opened.state().unread();
    let redirected = stream.redirect(vm, opened.state().fd.get());
    opened.state().close(vm).and(redirected)?;
    stream.read_buffer.clear();
    stream.mode.set(
        access.mode & !mode::TTY
            | stream.mode.get() & mode::EXTERNAL
            | if stream.fd.get() == 2 { mode::SYNC } else { 0 },
    );
    stream.note_if_terminal();
    stream.set_encodings(opened.state().encodings());
    stream.path.set(path.into());
    Ok(io)
}
