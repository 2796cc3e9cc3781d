//! Reads and writes that are one system call each.

use std::io::ErrorKind;

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

use super::read::{checked_length, end_of_file, output_buffer};
use super::{RIo, Stream, sys};

#[init]
fn define(vm: &mut Vm) -> Result<()> {
    let (io, errno) = (classes::IO.get(), classes::Errno.get());
    for (direction, module) in [("Readable", &classes::WaitReadable), ("Writable", &classes::WaitWritable)] {
        for name in ["EAGAIN", "EINPROGRESS"] {
            let parent = errno.constant(vm, intern(name))?.to(vm)?;
            let class = io.define_class(&format!("{name}Wait{direction}"), parent);
            class.add_to_ancestry(module.get(), false);
            if name == "EAGAIN" {
                io.insert_constant(intern(&format!("EWOULDBLOCKWait{direction}")), class);
            }
        }
    }
    Ok(())
}

/// IO::EAGAINWaitReadable or one of its kin.
pub fn would_block(vm: &mut Vm, class: Id, message: &str) -> Error {
    let made = classes::IO.get().constant(vm, class).and_then(|class| vm.call(class, id!("new"), &[message.into()]));
    made.map_or_else(|error| error, Error::raised)
}

fn wants_exception(vm: &mut Vm, keywords: Keywords) -> Result<bool> {
    match keywords.only(vm, [id!("exception")])? {
        [None | Some(Value::TRUE)] => Ok(true),
        [Some(Value::FALSE)] => Ok(false),
        [Some(other)] => raise!(ArgumentError, "expected true or false as exception: {}", vm.inspect(other)?),
    }
}

fn read_once(vm: &mut Vm, stream: &Stream, length: usize, offset: Option<i64>, into: RString) -> Result<RString> {
    let read = stream.read_some(vm, into, length, offset)?;
    let function = if offset.is_some() { "rb_io_pread" } else { "rb_io_sysread" };
    if stream.checked(vm, read, function)? == 0 { Err(end_of_file()) } else { Ok(into) }
}

fn string_size(length: i64) -> Result<usize> {
    usize::try_from(length).map_err(|_| err!(ArgumentError, "negative string size (or size too big)"))
}

#[method(IO)]
fn sysread(vm: &mut Vm, io: RIo, length: i64, buffer: Option<Nilable<RString>>) -> Result<RString> {
    let length = string_size(length)?;
    if length == 0 {
        return Ok(buffer.and_then(|buffer| buffer.0).unwrap_or_else(|| RString::binary("")));
    }
    let stream = io.byte_readable(vm)?;
    if !stream.read_buffer.is_empty() {
        raise!(IOError, "sysread for buffered IO");
    }
    let into = output_buffer(vm, buffer)?;
    read_once(vm, stream, length, None, into)
}

#[method(IO)]
fn pread(vm: &mut Vm, io: RIo, length: i64, offset: i64, buffer: Option<Value>) -> Result<Value> {
    let length = string_size(length)?;
    let buffer = buffer.unwrap_or_default().to::<Nilable<RString>>(vm)?.0;
    if length == 0 {
        return Ok(buffer.unwrap_or_else(|| RString::binary("")).value());
    }
    let stream = io.byte_readable(vm)?;
    let read = read_once(vm, stream, length, Some(offset), RString::binary(""))?;
    let Some(buffer) = buffer else { return Ok(read.value()) };
    buffer.modify(vm)?.splice(0, buffer.len(), read.bytes()).map(|()| buffer.value())
}

#[method(IO, counts_required)]
fn read_nonblock(
    vm: &mut Vm,
    io: RIo,
    length: i64,
    buffer: Option<Nilable<RString>>,
    keywords: Keywords,
) -> Result<Value> {
    let (raises, length) = (wants_exception(vm, keywords)?, checked_length(length)?);
    let stream = io.byte_readable(vm)?;
    if length == 0 || !stream.read_buffer.is_empty() {
        let into = output_buffer(vm, buffer)?;
        return stream.take_buffered(into, length).map(|_| into.value());
    }
    stream.checked(vm, sys::set_nonblocking(stream.descriptor()?, true), "io_read_nonblock")?;
    // The buffer's old text stays until the read has succeeded, since having to wait is routine.
    let into = buffer.and_then(|buffer| buffer.0).unwrap_or_else(|| RString::binary(""));
    let old_len = into.modify(vm).map(|_| into.len())?;
    let read = stream.read_at_once(vm, into, length)?;
    if read.is_ok() && old_len > 0 {
        into.modify(vm)?.splice(0, old_len, b"")?;
    }
    match read {
        Err(error) if error.kind() == ErrorKind::WouldBlock => match raises {
            true => Err(would_block(vm, id!("EAGAINWaitReadable"), "read would block")),
            false => Ok(sym!("wait_readable")),
        },
        Ok(0) if raises => Err(end_of_file()),
        read => stream.checked(vm, read, "io_read_nonblock").map(|count| (count > 0).then_some(into).into()),
    }
}

fn writable<'a>(vm: &mut Vm, io: RIo) -> Result<&'a Stream> {
    let stream = io.for_writing().open(vm)?;
    stream.check_writable().map(|()| stream)
}

fn write_once(vm: &mut Vm, stream: &Stream, text: RString, offset: Option<i64>) -> Result<usize> {
    let text = text.frozen_copy();
    let written = stream.write_some(vm, text.bytes(), offset)?;
    stream.checked(vm, written, "rb_io_syswrite")
}

#[method(IO)]
fn syswrite(vm: &mut Vm, io: RIo, value: Value) -> Result<usize> {
    let (text, stream) = (vm.to_s(value)?, writable(vm, io)?);
    if !stream.write_buffer.is_empty() {
        vm.warn("syswrite for buffered IO")?;
    }
    write_once(vm, stream, text, None)
}

#[method(IO)]
fn pwrite(vm: &mut Vm, io: RIo, value: Value, offset: i64) -> Result<usize> {
    let (text, stream) = (vm.to_s(value)?, writable(vm, io)?);
    write_once(vm, stream, text, Some(offset))
}

#[method(IO, counts_required)]
fn write_nonblock(vm: &mut Vm, io: RIo, value: Value, keywords: Keywords) -> Result<Value> {
    let (raises, text, stream) = (wants_exception(vm, keywords)?, vm.to_s(value)?, writable(vm, io)?);
    stream.flush(vm)?;
    let fd = stream.descriptor()?;
    match sys::set_nonblocking(fd, true).and_then(|()| sys::write(fd, text.bytes(), None)) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => match raises {
            true => Err(would_block(vm, id!("EAGAINWaitWritable"), "write would block")),
            false => Ok(sym!("wait_writable")),
        },
        written => stream.checked(vm, written, "io_write_nonblock").map(Value::from),
    }
}
