//! A stream's position, attributes and descriptor.

use balas_vm::prelude::*;

use super::sys;
use super::{RIo, Stream, mode, wait};

/// A number, or one of `:SET`, `:CUR`, `:END`, `:DATA` and `:HOLE`.
pub struct Whence(pub i32);

impl FromValue for Whence {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        Ok(Self(match value.cast::<Symbol>().map(Symbol::bytes) {
            Some(b"SET") => libc::SEEK_SET,
            Some(b"CUR") => libc::SEEK_CUR,
            Some(b"END") => libc::SEEK_END,
            Some(b"DATA") => libc::SEEK_DATA,
            Some(b"HOLE") => libc::SEEK_HOLE,
            _ => value.to(vm)?,
        }))
    }
}

impl Stream {
    pub fn seek(&self, vm: &mut Vm, offset: i64, whence: i32) -> Result<i64> {
        self.flush(vm)?;
        self.unread();
        let position = self.checked(vm, sys::lseek(self.descriptor()?, offset, whence), "rb_io_seek")?;
        self.read_buffer.clear();
        self.converted.clear();
        self.read_converter.take();
        Ok(position)
    }
}

#[method(IO)]
pub fn seek(vm: &mut Vm, io: RIo, offset: i64, whence: Option<Whence>) -> Result<i32> {
    io.open(vm)?.seek(vm, offset, whence.map_or(libc::SEEK_SET, |whence| whence.0)).map(|_| 0)
}

#[method(IO, "pos=")]
fn set_position(vm: &mut Vm, io: RIo, offset: i64) -> Result<i64> {
    io.open(vm)?.seek(vm, offset, libc::SEEK_SET)
}

#[method(IO, "pos", "tell")]
fn position(vm: &mut Vm, io: RIo) -> Result<i64> {
    let stream = io.open(vm)?;
    stream.flush(vm)?;
    Ok(stream.checked(vm, sys::lseek(stream.descriptor()?, 0, libc::SEEK_CUR), "rb_io_tell")?
        - stream.read_buffer.len() as i64)
}

#[method(IO)]
fn rewind(vm: &mut Vm, io: RIo) -> Result<i32> {
    seek(vm, io, 0, None).inspect(|_| io.state().lineno.set(0))
}

#[method(IO)]
fn sysseek(vm: &mut Vm, io: RIo, offset: i64, whence: Option<Whence>) -> Result<i64> {
    let stream = io.open(vm)?;
    if stream.has_buffered_input() {
        raise!(IOError, "sysseek for buffered IO");
    }
    if !stream.write_buffer.is_empty() {
        vm.warn("sysseek for buffered IO")?;
    }
    let moved = sys::lseek(stream.descriptor()?, offset, whence.map_or(libc::SEEK_SET, |whence| whence.0));
    stream.checked(vm, moved, "rb_io_sysseek")
}

#[method(IO, "fileno", "to_i")]
pub fn fileno(io: RIo) -> Result<i32> {
    io.state().descriptor()
}

#[method(IO)]
fn to_io(io: Value) -> Value {
    io
}

#[method(IO, "path", "to_path")]
pub fn path(io: RIo) -> Option<RString> {
    io.state().path.get().cast().map(RString::dup)
}

#[method(IO)]
fn pid(vm: &mut Vm, io: RIo) -> Result<Option<i32>> {
    Ok(Some(io.open(vm)?.pid.get()).filter(|pid| *pid != 0))
}

#[method(IO, "isatty", "tty?")]
fn is_terminal(io: RIo) -> Result<bool> {
    fileno(io).map(sys::is_terminal)
}

#[method(IO)]
fn inspect(io: RIo) -> RString {
    if !io.is_initialized() {
        return io.default_string();
    }
    let (start, stream) = (format!("#<{}:", io.class()), io.state());
    match (path(io), stream.is_closed()) {
        (None, true) => RString::utf8(start + "(closed)>"),
        (None, false) => RString::utf8(format!("{start}fd {}>", stream.fd.get())),
        (Some(path), is_closed) => RString::new(
            &[start.as_bytes(), path.bytes(), if is_closed { b" (closed)>" } else { b">" }].concat(),
            path.encoding(),
        ),
    }
}

#[method(IO)]
pub fn timeout(io: RIo) -> Result<Value> {
    Ok(io.initialized()?.timeout.get())
}

#[method(IO, "timeout=")]
fn set_timeout(vm: &mut Vm, io: RIo, seconds: Value) -> Result<RIo> {
    wait::interval(vm, seconds)?;
    io.initialized()?.timeout.set(seconds);
    Ok(io)
}

#[method(IO, "autoclose?")]
fn closes_itself(io: RIo) -> Result<bool> {
    fileno(io).map(|_| !io.state().is(mode::EXTERNAL))
}

#[method(IO, "autoclose=")]
fn set_autoclose(vm: &mut Vm, io: RIo, wanted: Value) -> Result<Value> {
    io.open(vm)?.set_mode(mode::EXTERNAL, !wanted.is_truthy());
    Ok(wanted)
}

#[method(IO, "close_on_exec?")]
fn closes_on_exec(vm: &mut Vm, io: RIo) -> Result<bool> {
    [io, io.for_writing()].into_iter().try_fold(true, |all, side| {
        let flags = sys::fcntl(fileno(side)?, libc::F_GETFD, 0);
        Ok(side.state().checked(vm, flags, "rb_io_close_on_exec_p")? & libc::FD_CLOEXEC != 0 && all)
    })
}

#[method(IO, "close_on_exec=")]
fn set_close_on_exec(vm: &mut Vm, io: RIo, wanted: bool) -> Result<()> {
    [io, io.for_writing()].into_iter().try_for_each(|side| {
        let set = sys::fcntl(fileno(side)?, libc::F_SETFD, if wanted { libc::FD_CLOEXEC } else { 0 });
        side.state().checked(vm, set, "rb_io_set_close_on_exec").map(drop)
    })
}

fn synchronize(vm: &mut Vm, io: RIo, call: fn(i32) -> std::io::Result<i32>) -> Result<i32> {
    let stream = io.for_writing().open(vm)?;
    stream.flush(vm)?;
    let fd = stream.descriptor()?;
    let result = crate::thread::blocking(vm, || call(fd))?;
    stream.checked(vm, result, "rb_io_fsync")
}

#[method(IO)]
fn fsync(vm: &mut Vm, io: RIo) -> Result<i32> {
    synchronize(vm, io, sys::fsync)
}

#[method(IO)]
fn fdatasync(vm: &mut Vm, io: RIo) -> Result<i32> {
    synchronize(vm, io, sys::fdatasync)
}

#[method(IO)]
fn advise(vm: &mut Vm, io: RIo, advice: Value, offset: Option<Value>, length: Option<Value>) -> Result<()> {
    let name = advice.cast::<Symbol>().ok_or_else(|| balas_vm::error::wrong_type(advice, "Symbol"))?;
    let advice = match name.bytes() {
        b"normal" => libc::POSIX_FADV_NORMAL,
        b"sequential" => libc::POSIX_FADV_SEQUENTIAL,
        b"random" => libc::POSIX_FADV_RANDOM,
        b"willneed" => libc::POSIX_FADV_WILLNEED,
        b"dontneed" => libc::POSIX_FADV_DONTNEED,
        b"noreuse" => libc::POSIX_FADV_NOREUSE,
        _ => raise!(NotImplementedError, "Unsupported advice: {}", vm.inspect(advice)?),
    };
    let mut number = |given: Option<Value>| given.and_then(Value::non_nil).map_or(Ok(0), |given| given.to::<i64>(vm));
    let (offset, length) = (number(offset)?, number(length)?);
    // This call returns its error number.
    match sys::posix_fadvise(fileno(io.for_writing())?, offset, length, advice).unwrap_or(0) {
        0 | libc::ENOSYS => Ok(()),
        errno => {
            let path = path(io).map(|path| path.to_string()).unwrap_or_default();
            Err(sys::error(vm, errno, "", format!("{path} ({offset}, {length}, {name})")))
        }
    }
}

/// Calls `fcntl` or `ioctl`, whose argument is a number or a String that the call may read and fill.
fn control(
    vm: &mut Vm,
    io: RIo,
    argument: Option<Value>,
    room: usize,
    call: impl Fn(i32, usize) -> i32,
) -> Result<i32> {
    let (argument, mut copy) = (argument.unwrap_or_default(), Vec::new());
    let text = argument.try_string(vm)?;
    let word = match text {
        Some(text) => {
            text.check_modifiable(vm)?;
            copy = text.bytes().to_vec();
            copy.resize(text.len().max(room), 0);
            copy.as_mut_ptr() as usize
        }
        None if matches!(argument, Value::NIL | Value::FALSE | Value::TRUE) => usize::from(argument.is_truthy()),
        None => argument.to::<i64>(vm)? as usize,
    };
    let fd = fileno(io)?;
    let result = crate::thread::blocking(vm, || sys::check(call(fd, word)))?;
    if let Some(text) = text {
        text.modify(vm)?.splice(0, text.len(), &copy)?;
    }
    io.state().checked(vm, result, "")
}

/// Enough for any struct whose size a request does not state.
const CONTROL_ROOM: usize = 256;

#[method(IO)]
fn fcntl(vm: &mut Vm, io: RIo, command: i32, argument: Option<Value>) -> Result<i32> {
    let command = if command == libc::F_DUPFD { libc::F_DUPFD_CLOEXEC } else { command };
    let is_lock = matches!(command, libc::F_GETLK | libc::F_SETLK | libc::F_SETLKW);
    let room = if is_lock { size_of::<libc::flock>() } else { CONTROL_ROOM };
    // SAFETY: a String has room for what any command uses. The program answers for a number that is an address.
    control(vm, io, argument, room, |fd, word| unsafe { libc::fcntl(fd, command, word) })
}

#[method(IO)]
fn ioctl(vm: &mut Vm, io: RIo, request: i64, argument: Option<Value>) -> Result<i32> {
    let room = (request as usize >> 16 & 0x3fff).max(CONTROL_ROOM);
    // SAFETY: a String has the room that the request states. The program answers for a number that is an address.
    control(vm, io, argument, room, |fd, word| unsafe { libc::ioctl(fd, request as _, word) })
}
