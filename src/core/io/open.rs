//! Opening and closing streams.

use std::ffi::CStr;

use balas_vm::convert::{Integer, Nilable};
use balas_vm::prelude::*;

use super::access::{Access, mode_of_flags, take_text_or_binary};
use super::sys::{self, OrRaise};
use super::{RIo, Stream, mode, wait};
use crate::file::{FilePath, Unsigned};

/// Opens a descriptor. Other threads run meanwhile, since a named pipe waits for its other end.
pub fn try_open(vm: &mut Vm, path: &CStr, flags: i32, permissions: u32) -> Result<std::io::Result<i32>> {
    let attempt = |vm: &mut Vm| crate::thread::blocking(vm, || sys::open(path, flags, permissions));
    match attempt(vm)? {
        Err(error) if sys::made_room(&error) => attempt(vm),
        opened => Ok(opened),
    }
}

pub fn open_descriptor(vm: &mut Vm, path: FilePath, flags: i32, permissions: Value) -> Result<i32> {
    let permissions = permissions.to::<Nilable<Unsigned>>(vm)?.0.map_or(0o666, |given| given.0);
    try_open(vm, path.c(), flags, permissions)?.or_raise_in(vm, "rb_sysopen", path)
}

impl RIo {
    /// Initializes the object over a descriptor.
    pub fn adopt(self, vm: &mut Vm, fd: i32, access: &Access, path: Value) -> Result<Self> {
        let stream = self.attach(fd, access.mode);
        stream.path.set(path);
        stream.set_encodings(access.encodings);
        stream.note_if_terminal();
        if stream.is(mode::ENCODING_BY_BOM) {
            let marked = stream.obey_mark(vm).and_then(|_| stream.encodings().validate(&mut stream.mode.get()));
            marked.inspect_err(|_| drop(stream.close_descriptor()))?;
        }
        Ok(self)
    }

    pub fn open_file(self, vm: &mut Vm, path: FilePath, access: &Access) -> Result<Self> {
        let fd = open_descriptor(vm, path, access.flags, access.permissions)?;
        let is_nameless = access.flags & libc::O_TMPFILE == libc::O_TMPFILE;
        self.adopt(vm, fd, access, (!is_nameless).then_some(path).into())
    }
}

/// `File.new(path, mode)` for Rust callers.
pub fn open_path(vm: &mut Vm, path: FilePath, access: &Access) -> Result<RIo> {
    RIo::allocate(classes::File.get()).open_file(vm, path, access)
}

#[method(IO, private)]
pub fn initialize(vm: &mut Vm, io: RIo, fd: i32, given: Option<Value>, keywords: Keywords) -> Result<RIo> {
    let mut access = Access::parse(vm, given.unwrap_or_default(), Value::NIL, keywords)?;
    let actual = mode_of_flags(sys::fcntl(fd, libc::F_GETFL, 0).or_raise(vm)?);
    if !access.is_explicit {
        access.mode = access.mode & !mode::READ_WRITE | actual;
    } else if access.mode & !actual & mode::READ_WRITE != 0 {
        return Err(sys::error(vm, libc::EINVAL, "", Value::NIL));
    }
    if keywords.get(id!("autoclose")) == Some(Value::FALSE) {
        access.mode |= mode::EXTERNAL;
    }
    access.mode |= if fd == 2 { mode::SYNC } else { 0 };
    let path = keywords.get(id!("path")).unwrap_or_default().to::<Nilable<RString>>(vm)?.0;
    io.adopt(vm, fd, &access, path.map(RString::frozen_copy).into())
}

#[method(File, "initialize", private)]
fn initialize_file(
    vm: &mut Vm,
    io: RIo,
    file: Value,
    given: Option<Value>,
    permissions: Option<Value>,
    keywords: Keywords,
) -> Result<RIo> {
    if io.is_initialized() {
        raise!(RuntimeError, "reinitializing File");
    }
    if permissions.is_none()
        && !file.is::<RString>()
        && let Some(Integer(fd)) = file.try_convert(vm, "Integer", id!("to_int"))?
    {
        let fd = fd.to(vm)?;
        return initialize(vm, io, fd, given, keywords);
    }
    let path = file.to(vm)?;
    let access = Access::parse(vm, given.unwrap_or_default(), permissions.unwrap_or_default(), keywords)?;
    io.open_file(vm, path, &access)
}

#[method(IO, singleton)]
fn new(vm: &mut Vm, class: RClass, args: Args) -> Result<Value> {
    if args.block.is_given() {
        vm.warn(&format!("{class}::new() does not take block; use {class}::open() instead"))?;
    }
    class.new_instance(vm, &args)
}

#[method(IO, singleton)]
fn for_fd(vm: &mut Vm, class: RClass, fd: i32, given: Option<Value>, keywords: Keywords) -> Result<RIo> {
    let io = class.allocate(vm)?.to(vm)?;
    initialize(vm, io, fd, given, keywords)
}

/// Calls `close` unless the object says it is closed, and lets it find that it is.
pub fn close_politely(vm: &mut Vm, io: Value) -> Result<()> {
    if vm.try_call(io, id!("closed?"), &[])?.is_some_and(Value::is_truthy) {
        return Ok(());
    }
    let is_closed = |error: Error| {
        error.value().ivar(id!("%message")).cast::<RString>().is_some_and(|it| it.bytes() == b"closed stream")
    };
    match vm.try_call(io, id!("close"), &[]) {
        Err(error) if error.is_a(classes::IOError.get()) && is_closed(error) => Ok(()),
        result => result.map(drop),
    }
}

/// Runs `cleanup` after `outcome` as `ensure` does: it sees the exception in `$!`, and its own failure wins.
pub fn ensuring<R>(vm: &mut Vm, outcome: Result<R>, cleanup: impl FnOnce(&mut Vm) -> Result<()>) -> Result<R> {
    let outer = vm.errinfo();
    vm.set_errinfo(outcome.as_ref().err().and_then(|error| error.exception()).unwrap_or(outer));
    let cleaned = cleanup(vm);
    vm.set_errinfo(outer);
    cleaned.and(outcome)
}

/// Yields `io` and then closes it; without a block, returns it.
pub fn lend(vm: &mut Vm, io: Value, block: Block) -> Result<Value> {
    let Some(block) = block.proc() else { return Ok(io) };
    let outcome = block.call(vm, &[io]);
    ensuring(vm, outcome, |vm| close_politely(vm, io))
}

#[method(IO, singleton)]
pub fn open(vm: &mut Vm, class: RClass, args: Args) -> Result<Value> {
    let io = class.new_instance(vm, &args.with_block(Block::NONE))?;
    lend(vm, io, args.block)
}

#[method(Kernel, "open", module_function)]
fn kernel_open(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    match args.values().first() {
        Some(&first) if vm.responds_to(first, id!("to_open"), false)? => {
            let io = vm.call_with(first, id!("to_open"), &args.skip(1).with_block(Block::NONE))?;
            lend(vm, io, args.block)
        }
        Some(&first) => {
            let values = Values::joined(&[&[first.to::<FilePath>(vm)?.into()], &args.values()[1..]])?;
            open(vm, classes::File.get(), args.with_values(&values))
        }
        None => open(vm, classes::File.get(), args),
    }
}

#[method(IO, singleton)]
fn sysopen(vm: &mut Vm, _: Value, path: FilePath, given: Option<Value>, permissions: Option<Value>) -> Result<i32> {
    let flags = Access::parse(vm, given.unwrap_or_default(), Value::NIL, Keywords(None))?.flags;
    open_descriptor(vm, path, flags, permissions.unwrap_or_default())
}

#[method(IO, singleton)]
fn try_convert(vm: &mut Vm, _: Value, value: Value) -> Result<Option<RIo>> {
    value.try_convert(vm, "IO", id!("to_io"))
}

#[method(IO, singleton)]
fn pipe(
    vm: &mut Vm,
    class: RClass,
    external: Option<Value>,
    internal: Option<Value>,
    keywords: Keywords,
    block: Block,
) -> Result<Value> {
    let [reading, writing] = sys::with_room(|| sys::pipe(libc::O_NONBLOCK)).or_raise(vm)?;
    let mut wrap = |fd: i32, flags: i32| {
        let made = class.new_instance(vm, &Args::new(&[fd.into(), flags.into()])).and_then(|io| io.to::<RIo>(vm));
        made.inspect_err(|_| drop(sys::close(fd)))
    };
    let reader = wrap(reading, libc::O_RDONLY).inspect_err(|_| drop(sys::close(writing)))?;
    let writer = wrap(writing, libc::O_WRONLY)?;
    writer.state().set_mode(mode::SYNC, true);
    writer.state().set_encodings(Default::default());
    super::text::set_encoding(vm, reader, external.unwrap_or_default(), internal, keywords)?;
    let mut bits = 0;
    take_text_or_binary(keywords, &mut bits)?;
    if bits & mode::BINARY != 0 && external.is_none_or(Value::is_nil) {
        [reader, writer].iter().for_each(|io| io.state().make_binary());
    }
    [reader, writer].iter().for_each(|io| io.state().set_mode(bits, true));
    let pair = Value::from((reader, writer));
    let Some(block) = block.proc() else { return Ok(pair) };
    let outcome = block.call(vm, &[pair]);
    ensuring(vm, outcome, |vm| close_politely(vm, reader.value()).and(close_politely(vm, writer.value())))
}

impl Stream {
    /// Flushes and closes, and waits for the child if there is one. The descriptor is closed even if flushing fails.
    pub fn close(&self, vm: &mut Vm) -> Result<()> {
        if self.is_closed() {
            return Ok(());
        }
        self.finish_write_conversion();
        let flushed = self.flush_in(vm, "fptr_finalize_flush");
        wait::interrupt_waiters(vm, self)?;
        // Whoever runs meanwhile finds the stream closed.
        let fd = self.fd.replace(-1);
        let waited = wait::await_departures(vm, self);
        self.fd.set(fd);
        let closed = self.close_through_scheduler(vm);
        self.release_buffers();
        if let pid @ 1.. = self.pid.replace(0) {
            crate::process::status::reap(vm, pid)?;
        }
        flushed.and(waited).and(closed).and_then(|closed| self.checked(vm, closed, "fptr_finalize_flush"))
    }
}

#[method(IO)]
pub fn close(vm: &mut Vm, io: RIo) -> Result<()> {
    let stream = io.initialized()?;
    let tied = stream.tied_for_writing.get().map_or(Ok(()), |tied| tied.state().close(vm));
    stream.close(vm).and(tied)
}

#[method(IO, "closed?")]
pub fn is_closed(io: RIo) -> Result<bool> {
    Ok(io.initialized()?.is_closed() && io.for_writing().state().is_closed())
}

#[method(IO)]
fn close_read(vm: &mut Vm, io: RIo) -> Result<()> {
    let stream = io.initialized()?;
    if stream.is_closed() {
        return Ok(());
    }
    if let Some(writer) = stream.tied_for_writing.take().map(RIo::state) {
        // This object becomes the writing end, and keeps the child.
        writer.flush(vm)?;
        wait::interrupt_waiters(vm, stream)?;
        stream.fd.swap(&writer.fd);
        stream.mode.swap(&writer.mode);
        stream.read_buffer.clear();
        return writer.close(vm);
    }
    if stream.is(mode::WRITABLE) && !stream.is(mode::DUPLEX) {
        raise!(IOError, "closing non-duplex IO for reading");
    }
    stream.close(vm)
}

#[method(IO)]
fn close_write(vm: &mut Vm, io: RIo) -> Result<()> {
    io.initialized()?;
    let stream = io.for_writing().state();
    if !stream.is_closed() && stream.is(mode::READABLE) {
        if !stream.is(mode::DUPLEX) {
            raise!(IOError, "closing non-duplex IO for writing");
        }
        if !stream.is(mode::WRITABLE) {
            return Ok(());
        }
    }
    if io.state().tied_for_writing.take().is_some() {
        io.state().set_mode(mode::WRITABLE, false);
    }
    stream.close(vm)
}
