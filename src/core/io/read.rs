//! Buffered reading of bytes and characters.

use balas_encoding::CharLen;
use balas_vm::convert::Nilable;
use balas_vm::prelude::*;

use super::buffer::CAPACITY;
use super::scheduled::Hook;
use super::text::Amount;
use super::wait::READABLE;
use super::{RIo, Stream, mode, sys};

const SCRATCH_SIZE: usize = 64 << 10;
static SCRATCH: Locked<std::cell::RefCell<Vec<u8>>> = Locked::new(std::cell::RefCell::new(Vec::new()));

#[cold]
pub fn end_of_file() -> Error {
    err!(EOFError, "end of file reached")
}

pub fn checked_length(length: i64) -> Result<usize> {
    usize::try_from(length).map_err(|_| err!(ArgumentError, "negative length {length} given"))
}

/// The caller's String made empty, or a new binary one.
pub fn output_buffer(vm: &mut Vm, given: Option<Nilable<RString>>) -> Result<RString> {
    let Some(Nilable(Some(buffer))) = given else { return Ok(RString::binary("")) };
    buffer.modify(vm)?.resize(0).map(|()| buffer)
}

/// One system call that appends at most `most` bytes to `into`.
pub fn read_into(fd: i32, into: RString, most: usize, offset: Option<i64>) -> std::io::Result<usize> {
    let (builder, no_memory) = (into.builder(), |_| std::io::Error::from_raw_os_error(sys::NO_ROOM_FOR_RESULT));
    if most > into.capacity() - into.len() && most <= SCRATCH_SIZE {
        // Often far less comes than was asked for, and the string should not keep the room.
        let mut scratch = SCRATCH.borrow_mut();
        scratch.reserve(SCRATCH_SIZE);
        let count = sys::read(fd, &mut scratch.spare_capacity_mut()[..most], offset)?;
        // SAFETY: the call has filled that much.
        return builder
            .append(unsafe { std::slice::from_raw_parts(scratch.as_ptr(), count) })
            .map_err(no_memory)
            .map(|()| count);
    }
    builder.reserve(most).map_err(no_memory)?;
    // SAFETY: that much room has been reserved, and the call fills as much of it as it says.
    unsafe {
        let count = sys::read(fd, std::slice::from_raw_parts_mut(into.as_ptr().add(into.len()).cast(), most), offset)?;
        builder.set_len(into.len() + count).map_err(no_memory).map(|()| count)
    }
}

impl RIo {
    /// The state of an IO that characters can be read from. Pending writes are flushed first.
    #[inline]
    pub fn readable<'a>(self, vm: &mut Vm) -> Result<&'a Stream> {
        let stream = self.open(vm)?;
        if !stream.is(mode::READABLE) {
            raise!(IOError, "not opened for reading");
        }
        let writing = self.for_writing().state();
        if !writing.write_buffer.is_empty() {
            writing.flush(vm)?;
        }
        Ok(stream)
    }

    #[inline]
    pub fn byte_readable<'a>(self, vm: &mut Vm) -> Result<&'a Stream> {
        let stream = self.readable(vm)?;
        if !stream.converted.is_empty() {
            raise!(IOError, "byte oriented read for character buffered IO");
        }
        Ok(stream)
    }
}

impl Stream {
    /// Adds to the read buffer. False at the end of the file.
    pub fn fill(&self, vm: &mut Vm) -> Result<bool> {
        let before = self.read_buffer.len();
        let read = match Hook::find(vm, id!("io_read"))? {
            Some(hook) => match self.retrying(vm, READABLE, |vm| self.read_through(vm, hook, CAPACITY, None))? {
                Ok(bytes) => Ok(self.read_buffer.append(&bytes).map(|()| bytes.len())?),
                Err(error) => Err(error),
            },
            None => self.transfer(vm, READABLE, |fd, _| match self.read_buffer.reserve(CAPACITY / 2) {
                // Another thread has filled it while this one waited.
                Ok(()) if self.read_buffer.len() > before => Ok(1),
                Ok(()) => self.read_buffer.read_from(fd),
                Err(_) => Err(std::io::Error::from_raw_os_error(sys::NO_ROOM_FOR_RESULT)),
            })?,
        };
        read.map(|count| count > 0).map_err(|error| {
            let path = self.path.get().cast::<RString>().map(|path| path.to_string()).unwrap_or_default();
            sys::error(vm, sys::errno_of(&error), "io_fillbuf", format!("fd:{} {path}", self.fd.get()))
        })
    }

    /// Moves at most `most` buffered bytes to `into`, and returns their number.
    pub fn take_buffered(&self, into: RString, most: usize) -> Result<usize> {
        let count = self.read_buffer.len().min(most);
        self.read_buffer.with(|bytes| into.builder().append(&bytes[..count]))?;
        self.read_buffer.consume(count);
        Ok(count)
    }

    /// How many bytes a regular file has left.
    fn remaining(&self) -> Option<usize> {
        let status = sys::fstat(self.fd.get()).ok().filter(|status| sys::file_type(status) == libc::S_IFREG);
        self.is_regular.set(Some(status.is_some()));
        Some(status?.stx_size.saturating_sub(sys::lseek(self.fd.get(), 0, libc::SEEK_CUR).ok()? as u64) as usize)
    }

    /// Appends `length` bytes to `into`, or all that are left.
    pub fn read_bytes(&self, vm: &mut Vm, into: RString, length: usize) -> Result<()> {
        let is_buffering = !self.read_buffer.is_empty();
        let mut left = length - self.take_buffered(into, length)?;
        // Otherwise nothing is read ahead, so that the descriptor can be shared or used directly afterwards.
        while left > 0 && left < CAPACITY && is_buffering {
            left = if self.fill(vm)? { left - self.take_buffered(into, left)? } else { 0 };
        }
        let expected = if left > CAPACITY { self.remaining() } else { None };
        into.builder().reserve(expected.map_or(0, |expected| expected + 1).min(left))?;
        while left > 0 {
            let room = (into.capacity() - into.len()).max(SCRATCH_SIZE);
            let read = self.read_some(vm, into, room.min(left), None)?;
            match self.checked(vm, read, "io_fread")? {
                0 => break,
                count => left -= count,
            }
            vm.poll()?;
        }
        Ok(())
    }

    /// Appends the rest of the text to `into`, which takes the stream's encoding.
    pub fn read_all(&self, vm: &mut Vm, into: RString) -> Result<RString> {
        if self.converts_reads() {
            while !self.converted.is_empty() || self.fill_text(vm, Amount::Everything)? {
                self.converted.with(|bytes| into.builder().append(bytes))?;
                self.converted.clear();
            }
        } else {
            self.read_bytes(vm, into, usize::MAX)?;
        }
        into.builder().set_encoding(self.read_encoding()).map(|()| into)
    }

    pub fn read_character(&self, vm: &mut Vm) -> Result<Option<RString>> {
        let encoding = self.read_encoding();
        let is_partial =
            |bytes: &[u8]| bytes.is_empty() || matches!(encoding.precise_len(bytes), CharLen::Incomplete(_));
        while self.text().with(is_partial) && self.fill_text(vm, Amount::Character)? {}
        let character = self.text().with(|bytes| {
            let len = if is_partial(bytes) { bytes.len() } else { encoding.char_len(bytes) };
            (len > 0).then(|| RString::new(&bytes[..len], encoding))
        });
        self.text().consume(character.map_or(0, RString::len));
        Ok(character)
    }
}

#[method(IO)]
pub fn read(
    vm: &mut Vm,
    io: RIo,
    length: Option<Nilable<i64>>,
    buffer: Option<Nilable<RString>>,
) -> Result<Option<RString>> {
    let Some(Nilable(Some(length))) = length else {
        let (stream, into) = (io.readable(vm)?, output_buffer(vm, buffer)?);
        return stream.read_all(vm, into).map(Some);
    };
    let (length, stream, into) = (checked_length(length)?, io.byte_readable(vm)?, output_buffer(vm, buffer)?);
    stream.read_bytes(vm, into, length)?;
    Ok(Some(into).filter(|into| length == 0 || !into.is_empty()))
}

#[method(IO)]
pub fn readpartial(vm: &mut Vm, io: RIo, length: i64, buffer: Option<Nilable<RString>>) -> Result<RString> {
    let (length, stream, into) = (checked_length(length)?, io.byte_readable(vm)?, output_buffer(vm, buffer)?);
    if length > 0 && stream.take_buffered(into, length)? == 0 {
        let read = stream.read_some(vm, into, length, None)?;
        if stream.checked(vm, read, "io_getpartial")? == 0 {
            return Err(end_of_file());
        }
    }
    Ok(into)
}

#[method(IO)]
pub fn getbyte(vm: &mut Vm, io: RIo) -> Result<Option<u32>> {
    let stream = io.byte_readable(vm)?;
    if stream.read_buffer.is_empty() {
        stream.fill(vm)?;
    }
    let byte = stream.read_buffer.with(|bytes| bytes.first().map(|byte| u32::from(*byte)));
    stream.read_buffer.consume(1);
    Ok(byte)
}

#[method(IO)]
fn readbyte(vm: &mut Vm, io: RIo) -> Result<u32> {
    getbyte(vm, io)?.ok_or_else(end_of_file)
}

#[method(IO)]
pub fn getc(vm: &mut Vm, io: RIo) -> Result<Option<RString>> {
    io.readable(vm)?.read_character(vm)
}

#[method(IO)]
fn readchar(vm: &mut Vm, io: RIo) -> Result<RString> {
    getc(vm, io)?.ok_or_else(end_of_file)
}

#[primitive]
fn io_next_byte(vm: &mut Vm, io: RIo) -> Result<Option<u32>> {
    getbyte(vm, io)
}

#[primitive]
fn io_next_character(vm: &mut Vm, io: RIo) -> Result<Option<RString>> {
    getc(vm, io)
}

#[primitive]
fn io_next_codepoint(vm: &mut Vm, io: RIo) -> Result<Option<u32>> {
    let Some(character) = getc(vm, io)? else { return Ok(None) };
    match character.encoding().decode(character.bytes()) {
        Some((code, _)) => Ok(Some(code)),
        None => raise!(ArgumentError, "invalid byte sequence in {}", character.encoding().name()),
    }
}

#[method(IO)]
pub fn ungetbyte(vm: &mut Vm, io: RIo, byte: Value) -> Result<()> {
    let stream = io.byte_readable(vm)?;
    if byte.is::<balas_vm::convert::Integer>() {
        let low = vm.call(byte, id!("&"), &[255.into()])?.to::<i64>(vm)?;
        return stream.read_buffer.prepend(&[low as u8]);
    }
    byte.non_nil().map_or(Ok(()), |text| stream.read_buffer.prepend(text.to::<RString>(vm)?.bytes()))
}

#[method(IO)]
pub fn ungetc(vm: &mut Vm, io: RIo, character: Value) -> Result<()> {
    let stream = io.readable(vm)?;
    let text = match character.is::<balas_vm::convert::Integer>() {
        true => vm.call(character, id!("chr"), &[crate::encoding::object(stream.read_encoding())])?,
        false => character,
    };
    let text: RString = text.to(vm)?;
    stream.text().prepend(text.bytes())
}

#[method(IO, "eof?", "eof")]
pub fn is_at_end(vm: &mut Vm, io: RIo) -> Result<bool> {
    let stream = io.readable(vm)?;
    Ok(!stream.has_buffered_input() && !stream.fill(vm)?)
}
