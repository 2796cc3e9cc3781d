//! Opening, copying, reopening and closing streams.

use balas_vm::convert::{Integer, Nilable};
use balas_vm::prelude::*;

use super::access::{Access, flags_of_mode, mode_of_flags, take_text_or_binary};
use super::sys::{self, OrRaise};
use super::{RIo, Stream, mode, wait};
use crate::file::{FilePath, Unsigned};

/// Opens a descriptor. Other threads run meanwhile, since a named pipe waits for its other end.
pub fn open_descriptor(vm: &mut Vm, path: FilePath, flags: i32, permissions: Value) -> Result<i32> {
    let permissions = permissions.to::<Nilable<Unsigned>>(vm)?.0.map_or(0o666, |given| given.0);
    let name = path.c();
    let attempt = |vm: &mut Vm| crate::thread::blocking(vm, || sys::open(name, flags, permissions));
    let opened = match attempt(vm)? {
        Err(error) if sys::made_room(&error) => attempt(vm)?,
        opened => opened,
    };
    opened.or_raise_in(vm, "rb_sysopen", path)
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
            let values = Values::joined(&[&[first.to::<FilePath>(vm)?.into()], &args.values()[1..]]);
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
        let shown = |bits: i32| {
            format!(
                "{}{}",
                match bits & mode::READ_WRITE {
                    _ if bits & mode::APPEND != 0 => "a",
                    mode::WRITABLE => "w",
                    _ => "r",
                },
                if bits & mode::READ_WRITE == mode::READ_WRITE { "+" } else { "" }
            )
        };
        let needed = if self.fd.get() == 0 { mode::READABLE } else { mode::WRITABLE };
        if self.is(mode::EXTERNAL) && (0..=2).contains(&self.fd.get()) && bits & needed == 0 {
            let path = self.path.get().cast::<RString>().map(|path| path.to_string()).unwrap_or_default();
            raise!(
                ArgumentError,
                "{path} can't change access mode from \"{}\" to \"{}\"",
                shown(self.mode.get()),
                shown(bits)
            );
        }
        Ok(())
    }

    /// Flushes and closes, and waits for the child if there is one. The descriptor is closed even if flushing fails.
    pub fn close(&self, vm: &mut Vm) -> Result<()> {
        if self.is_closed() {
            return Ok(());
        }
        self.finish_write_conversion();
        let flushed = self.flush(vm);
        wait::interrupt_waiters(vm, self)?;
        let closed = self.close_through_scheduler(vm);
        self.release_buffers();
        if let pid @ 1.. = self.pid.replace(0) {
            crate::process::status::reap(vm, pid)?;
        }
        flushed.and(closed).and_then(|closed| self.checked(vm, closed, "fptr_finalize_flush"))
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
        io.set_class(Some(other.class()));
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
