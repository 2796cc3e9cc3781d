//! `IO.copy_stream`.

use balas_vm::convert::Nilable;
use balas_vm::prelude::*;

use super::RIo;
use super::access::Access;
use super::open::{ensuring, open_path};

const CHUNK: usize = 64 << 10;

/// One side of a copy.
#[derive(Clone, Copy)]
enum End {
    Stream(RIo),
    /// Opened here, and so to be closed here.
    File(RIo),
    /// Anything with the reading or writing methods.
    Object(Value),
}

impl End {
    fn new(vm: &mut Vm, value: Value, flags: i32) -> Result<Self> {
        if let Some(io) = value.cast() {
            return Ok(Self::Stream(io));
        }
        // A wrapper such as GzipReader has `to_io` too, but its own methods give the data.
        if value == super::argf::argf() || !value.is::<RString>() && !vm.responds_to(value, id!("to_path"), false)? {
            return Ok(Self::Object(value));
        }
        if let Some(io) = value.try_convert(vm, "IO", id!("to_io"))? {
            return Ok(Self::Stream(io));
        }
        let path = value.to(vm)?;
        open_path(vm, path, &Access::of_flags(flags | libc::O_NOCTTY)).map(Self::File)
    }

    fn finish(self, vm: &mut Vm) -> Result<()> {
        if let Self::File(io) = self { io.state().close(vm) } else { Ok(()) }
    }

    /// Replaces the contents of `buffer` with at most `most` bytes. False at the end.
    fn read(self, vm: &mut Vm, buffer: RString, most: usize, offset: Option<i64>) -> Result<bool> {
        match self {
            Self::Stream(io) | Self::File(io) => {
                let stream = io.byte_readable(vm)?;
                buffer.modify(vm)?.resize(0)?;
                if offset.is_some() || stream.take_buffered(buffer, most)? == 0 {
                    let read = stream.read_some(vm, buffer, most, offset)?;
                    stream.checked(vm, read, "")?;
                }
                Ok(!buffer.is_empty())
            }
            Self::Object(_) if offset.is_some() => raise!(ArgumentError, "cannot specify src_offset for non-IO"),
            Self::Object(source) => {
                let method =
                    if vm.responds_to(source, id!("readpartial"), false)? { id!("readpartial") } else { id!("read") };
                match vm.call(source, method, &[most.into(), buffer.value()]) {
                    Err(error) if error.is_a(classes::EOFError.get()) => Ok(false),
                    read => Ok(!read?.is_nil()),
                }
            }
        }
    }

    /// Nothing else may change `buffer` meanwhile.
    fn write(self, vm: &mut Vm, buffer: RString) -> Result<usize> {
        match self {
            Self::Stream(io) | Self::File(io) => {
                let stream = io.for_writing().state();
                stream.write_bytes(vm, buffer.bytes()).and_then(|()| stream.flush(vm)).map(|()| buffer.len())
            }
            Self::Object(target) => {
                vm.call(target, id!("write"), &[buffer.value()])?.to::<i64>(vm).map(|count| count.max(0) as usize)
            }
        }
    }
}

fn copy(vm: &mut Vm, source: End, target: End, length: usize, mut offset: Option<i64>) -> Result<usize> {
    if let End::Stream(io) = target {
        let stream = io.for_writing().open(vm)?;
        stream.check_writable().and_then(|()| stream.flush(vm))?;
        stream.make_binary();
    }
    let (buffer, mut left, mut written) = (RString::binary(""), length, 0);
    while left > 0 && source.read(vm, buffer, left.min(CHUNK), offset)? {
        left = left.saturating_sub(buffer.len());
        offset = offset.map(|offset| offset + buffer.len() as i64);
        // An object that has seen the buffer may have kept it.
        let is_exposed = matches!((source, target), (End::Object(_), End::Stream(_) | End::File(_)));
        written += target.write(vm, if is_exposed { buffer.frozen_copy() } else { buffer })?;
        vm.poll()?;
    }
    Ok(written)
}

#[method(IO, singleton)]
fn copy_stream(
    vm: &mut Vm,
    _: Value,
    source: Value,
    target: Value,
    length: Option<Nilable<i64>>,
    offset: Option<Nilable<i64>>,
) -> Result<usize> {
    let length = length.and_then(|length| usize::try_from(length.0?).ok()).unwrap_or(usize::MAX);
    let offset = offset.and_then(|offset| offset.0).filter(|offset| *offset >= 0);
    let source = End::new(vm, source, libc::O_RDONLY)?;
    if let End::Stream(io) = source {
        io.byte_readable(vm)?;
    }
    let outcome = End::new(vm, target, libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC).and_then(|target| {
        let outcome = copy(vm, source, target, length, offset);
        ensuring(vm, outcome, |vm| target.finish(vm))
    });
    ensuring(vm, outcome, |vm| source.finish(vm))
}
