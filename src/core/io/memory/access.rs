//! Reading and writing what an IO::Buffer holds.

use std::cell::Cell;
use std::ops::Range;

use balas_vm::prelude::*;

use super::{RBuffer, failure, quantity, writable_bytes};
use crate::io::scheduled::Hook;
use crate::io::wait::{READABLE, WRITABLE};
use crate::io::{RIo, sys};

/// Copies as many bytes as both have. They may overlap.
pub fn copy_bytes(from: &[Cell<u8>], to: &[Cell<u8>]) {
    // SAFETY: both are that long, and cells may be written through a shared reference.
    unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), from.len().min(to.len())) };
}

/// The cells must only be read.
fn cells(bytes: &[u8]) -> &[Cell<u8>] {
    // SAFETY: a cell has the layout of its contents, and nothing is written through these.
    unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) }
}

fn plain(cells: &[Cell<u8>]) -> Vec<u8> {
    cells.iter().map(Cell::get).collect()
}

fn optional(vm: &mut Vm, given: Option<Value>, role: &str) -> Result<Option<usize>> {
    given.and_then(Value::non_nil).map(|given| quantity(vm, given, role)).transpose()
}

fn within(size: usize, offset: usize, length: Option<usize>) -> Result<Range<usize>> {
    let rest = || {
        size.checked_sub(offset).ok_or_else(|| err!(ArgumentError, "The given offset is bigger than the buffer size!"))
    };
    match offset.checked_add(length.map_or_else(rest, Ok)?) {
        Some(end) if end <= size => Ok(offset..end),
        _ => raise!(ArgumentError, "Specified offset+length is bigger than the buffer size!"),
    }
}

/// The bytes that an optional offset and length select.
pub fn span(vm: &mut Vm, buffer: RBuffer, offset: Option<Value>, length: Option<Value>) -> Result<Range<usize>> {
    let (offset, length) = (optional(vm, offset, "Offset")?, optional(vm, length, "Length")?);
    within(buffer.size.get(), offset.unwrap_or(0), length)
}

#[method(IO::Buffer)]
fn get_string(
    vm: &mut Vm,
    buffer: RBuffer,
    offset: Option<Value>,
    length: Option<Value>,
    encoding: Option<Value>,
) -> Result<RString> {
    let encoding =
        encoding.and_then(Value::non_nil).map_or(Ok(Encoding::BINARY), |name| crate::encoding::find(vm, name))?;
    let range = span(vm, buffer, offset, length)?;
    Ok(RString::new(&plain(&buffer.bytes()?[range]), encoding))
}

/// `numbers` are the optional offset, length and offset in the source.
fn copy_from(vm: &mut Vm, buffer: RBuffer, source: &[Cell<u8>], numbers: [Option<Value>; 3]) -> Result<usize> {
    let (offset, length, start) =
        (optional(vm, numbers[0], "Offset")?, optional(vm, numbers[1], "Length")?, optional(vm, numbers[2], "Offset")?);
    let source = source
        .get(start.unwrap_or(0)..)
        .ok_or_else(|| err!(ArgumentError, "The given source offset is bigger than the buffer size!"))?;
    let target = writable_bytes(buffer)?;
    let range = within(target.len(), offset.unwrap_or(0), length.or(Some(source.len())))?;
    if range.len() > source.len() {
        raise!(ArgumentError, "Specified source offset+length is bigger than the buffer size!");
    }
    copy_bytes(source, &target[range.clone()]);
    Ok(range.len())
}

#[method(IO::Buffer)]
fn set_string(
    vm: &mut Vm,
    buffer: RBuffer,
    text: RString,
    offset: Option<Value>,
    length: Option<Value>,
    start: Option<Value>,
) -> Result<usize> {
    copy_from(vm, buffer, cells(text.bytes()), [offset, length, start])
}

#[method(IO::Buffer)]
fn copy(
    vm: &mut Vm,
    buffer: RBuffer,
    source: RBuffer,
    offset: Option<Value>,
    length: Option<Value>,
    start: Option<Value>,
) -> Result<usize> {
    // Only Integers are accepted for the numbers, so no Ruby code runs while the source is borrowed.
    copy_from(vm, buffer, source.bytes()?, [offset, length, start])
}

#[method(IO::Buffer)]
fn clear(vm: &mut Vm, buffer: RBuffer, byte: i32, offset: Option<Value>, length: Option<Value>) -> Result<RBuffer> {
    let range = span(vm, buffer, offset, length)?;
    writable_bytes(buffer)?[range].iter().for_each(|cell| cell.set(byte as u8));
    Ok(buffer)
}

#[method(IO::Buffer, "<=>")]
fn compare(buffer: RBuffer, other: RBuffer) -> Result<std::cmp::Ordering> {
    Ok(buffer.size.cmp(&other.size).then(buffer.bytes()?.cmp(other.bytes()?)))
}

/// A type such as `:U16`: its letter, which is a capital for big-endian, and its size in bytes.
#[derive(Clone, Copy)]
struct Number(u8, usize);

impl FromValue for Number {
    fn from_value(_: &mut Vm, value: Value) -> Result<Self> {
        let name = value.cast::<Symbol>().ok_or_else(|| balas_vm::error::wrong_type(value, "symbol"))?;
        Ok(match name.bytes() {
            [letter @ (b'U' | b'S'), b'8'] => Self(*letter, 1),
            [letter @ (b'u' | b'U' | b's' | b'S'), b'1', b'6'] => Self(*letter, 2),
            [letter @ (b'u' | b'U' | b's' | b'S' | b'f' | b'F'), b'3', b'2'] => Self(*letter, 4),
            [letter @ (b'u' | b'U' | b's' | b'S' | b'f' | b'F'), b'6', b'4'] => Self(*letter, 8),
            [letter @ (b'u' | b'U' | b's' | b'S'), b'1', b'2', b'8'] => Self(*letter, 16),
            _ => raise!(ArgumentError, "Invalid type name!"),
        })
    }
}

impl Number {
    /// Its bytes at `offset`, least significant first.
    fn place(self, bytes: &[Cell<u8>], offset: usize) -> Result<impl DoubleEndedIterator<Item = &Cell<u8>>> {
        let Some(bytes) = bytes.get(offset..offset + self.1) else {
            raise!(ArgumentError, "Type extends beyond end of buffer! (offset={offset} > size={})", bytes.len());
        };
        Ok((0..self.1).map(move |index| &bytes[if self.0.is_ascii_uppercase() { self.1 - 1 - index } else { index }]))
    }

    fn read(self, buffer: RBuffer, offset: usize) -> Result<Value> {
        let bits =
            self.place(buffer.bytes()?, offset)?.rev().fold(0u128, |bits, byte| bits << 8 | u128::from(byte.get()));
        let unused = 128 - 8 * self.1;
        Ok(match (self.0.to_ascii_lowercase(), self.1) {
            (b'f', 4) => f64::from(f32::from_bits(bits as u32)).into(),
            (b'f', _) => f64::from_bits(bits as u64).into(),
            (b's', _) => ((bits << unused) as i128 >> unused).into(),
            (_, ..=8) => (bits as u64).into(),
            _ => dashu_int::IBig::from(bits).into(),
        })
    }

    fn write(self, vm: &mut Vm, buffer: RBuffer, offset: usize, value: Value) -> Result<usize> {
        let bits = match (self.0.to_ascii_lowercase(), self.1) {
            (b'f', 4) => (value.to::<f64>(vm)? as f32).to_bits().into(),
            (b'f', _) => value.to::<f64>(vm)?.to_bits().into(),
            _ => {
                let number = value.to::<balas_vm::convert::Integer>(vm)?.0.as_integer().unwrap_or_default();
                let fits = if self.1 == 16 { 128 } else { 64 };
                if number >= dashu_int::IBig::ONE << fits || number < -(dashu_int::IBig::ONE << (fits - 1)) {
                    raise!(RangeError, "bignum too big to convert into 'unsigned long'");
                }
                u128::try_from(number & dashu_int::IBig::from(u128::MAX)).unwrap_or_default()
            }
        };
        self.place(writable_bytes(buffer)?, offset)?.zip(bits.to_le_bytes()).for_each(|(cell, byte)| cell.set(byte));
        Ok(offset + self.1)
    }
}

#[method(IO::Buffer, singleton)]
fn size_of(vm: &mut Vm, _: Value, types: Value) -> Result<usize> {
    types.cast().unwrap_or_else(|| RArray::from_slice(&[types])).iter().map(|name| Ok(name.to::<Number>(vm)?.1)).sum()
}

#[method(IO::Buffer)]
fn get_value(vm: &mut Vm, buffer: RBuffer, field: Number, offset: Value) -> Result<Value> {
    field.read(buffer, quantity(vm, offset, "Offset")?)
}

#[method(IO::Buffer)]
fn set_value(vm: &mut Vm, buffer: RBuffer, field: Number, offset: Value, value: Value) -> Result<usize> {
    let offset = quantity(vm, offset, "Offset")?;
    field.write(vm, buffer, offset, value)
}

fn list(value: Value, role: &str) -> Result<RArray> {
    value.cast().ok_or_else(|| err!(ArgumentError, "Argument {role} should be an array!"))
}

#[method(IO::Buffer)]
fn get_values(vm: &mut Vm, buffer: RBuffer, types: Value, offset: Value) -> Result<RArray> {
    let mut offset = quantity(vm, offset, "Offset")?;
    list(types, "buffer_types")?
        .iter()
        .map(|name| {
            let field = name.to::<Number>(vm)?;
            field.read(buffer, offset).inspect(|_| offset += field.1)
        })
        .collect()
}

#[method(IO::Buffer)]
fn set_values(vm: &mut Vm, buffer: RBuffer, types: Value, offset: Value, values: Value) -> Result<usize> {
    let (types, values) = (list(types, "buffer_types")?, list(values, "values")?);
    if types.len() != values.len() {
        raise!(ArgumentError, "Argument buffer_types and values should have equal length!");
    }
    types.iter().zip(values.iter()).try_fold(quantity(vm, offset, "Offset")?, |offset, (name, value)| {
        name.to::<Number>(vm)?.write(vm, buffer, offset, value)
    })
}

/// The start and the count of fields in a row, which by default is all that fit.
fn extent(
    vm: &mut Vm,
    buffer: RBuffer,
    field: Number,
    start: Option<Value>,
    count: Option<Value>,
) -> Result<(usize, usize)> {
    let start = optional(vm, start, "Offset")?.unwrap_or(0);
    Ok((start, optional(vm, count, "Count")?.unwrap_or(buffer.size.get().saturating_sub(start) / field.1)))
}

#[method(IO::Buffer)]
fn values(vm: &mut Vm, buffer: RBuffer, field: Number, start: Option<Value>, count: Option<Value>) -> Result<RArray> {
    let (start, count) = extent(vm, buffer, field, start, count)?;
    (start..).step_by(field.1).take(count).map(|offset| field.read(buffer, offset)).collect()
}

/// The first offset, the step and the count of what `each` visits.
#[primitive]
fn buffer_walk(vm: &mut Vm, buffer: RBuffer, field: Number, start: Value, count: Value) -> Result<RArray> {
    let (start, count) = extent(vm, buffer, field, start.defined(), count.defined())?;
    Ok([start, field.1, count].into_iter().collect())
}

#[primitive]
fn buffer_value(buffer: RBuffer, field: Number, offset: i64) -> Result<Value> {
    field.read(buffer, offset as usize)
}

fn dump(bytes: &[Cell<u8>], range: Range<usize>, width: usize) -> String {
    let line = |(index, row): (usize, &[Cell<u8>])| {
        let hex: String = row.iter().map(|byte| format!(" {:02x}", byte.get())).collect();
        let text: String =
            row.iter().map(|byte| if (32..127).contains(&byte.get()) { byte.get() as char } else { '.' }).collect();
        format!("{:#010x} {hex}{} {text}", range.start + index * width, "   ".repeat(width - row.len()))
    };
    bytes[range.start.min(bytes.len())..range.end.min(bytes.len())]
        .chunks(width)
        .enumerate()
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}

#[method(IO::Buffer)]
fn hexdump(
    vm: &mut Vm,
    buffer: RBuffer,
    offset: Option<Value>,
    length: Option<Value>,
    width: Option<Value>,
) -> Result<Option<String>> {
    let (offset, length) =
        (optional(vm, offset, "Offset")?.unwrap_or(0), optional(vm, length, "Length")?.unwrap_or(usize::MAX));
    let width = match optional(vm, width, "Width")?.unwrap_or(16) {
        0 => raise!(ArgumentError, "Width must be at least 1!"),
        1025.. => raise!(ArgumentError, "Width must be at most 1024!"),
        width => width,
    };
    Ok(buffer
        .bytes()
        .ok()
        .filter(|_| !super::is_null(buffer))
        .map(|bytes| dump(bytes, offset..offset.saturating_add(length), width)))
}

#[method(IO::Buffer)]
fn inspect(buffer: RBuffer) -> String {
    const SHOWN: usize = 512;
    match buffer.bytes().unwrap_or_default() {
        [] => super::to_s(buffer),
        bytes if bytes.len() <= SHOWN => format!("{}\n{}", super::to_s(buffer), dump(bytes, 0..SHOWN, 16)),
        bytes => format!(
            "{}\n{}\n(and {} more bytes not printed)",
            super::to_s(buffer),
            dump(bytes, 0..SHOWN, 16),
            bytes.len() - SHOWN
        ),
    }
}

/// Combines each byte with the mask, which repeats.
fn combine(buffer: RBuffer, mask: RBuffer, operation: fn(u8, u8) -> u8) -> Result<RBuffer> {
    let (target, mask) = (writable_bytes(buffer)?, mask.payload().bytes()?);
    if mask.is_empty() {
        return Err(failure(id!("MaskError"), "Zero-length mask given!"));
    }
    if mask.as_ptr_range().start < target.as_ptr_range().end && target.as_ptr_range().start < mask.as_ptr_range().end {
        return Err(failure(id!("MaskError"), "Mask overlaps source buffer!"));
    }
    target.iter().zip(mask.iter().cycle()).for_each(|(byte, mask)| byte.set(operation(byte.get(), mask.get())));
    Ok(buffer)
}

fn duplicate(vm: &mut Vm, buffer: RBuffer) -> Result<RBuffer> {
    let copy = super::new(classes::IOBuffer.get());
    super::initialize_copy(vm, copy, buffer).map(|()| copy)
}

macro_rules! masks {
    ($($new:ident $operator:literal $in_place:ident $name:literal $operation:expr;)*) => {$(
        #[method(IO::Buffer, $name)]
        fn $in_place(buffer: RBuffer, mask: RBuffer) -> Result<RBuffer> {
            combine(buffer, mask, $operation)
        }

        #[method(IO::Buffer, $operator)]
        fn $new(vm: &mut Vm, buffer: RBuffer, mask: RBuffer) -> Result<RBuffer> {
            $in_place(duplicate(vm, buffer)?, mask)
        }
    )*};
}

masks! {
    and "&" and_in_place "and!" |byte, mask| byte & mask;
    or "|" or_in_place "or!" |byte, mask| byte | mask;
    xor "^" xor_in_place "xor!" |byte, mask| byte ^ mask;
}

#[method(IO::Buffer, "not!")]
fn invert_in_place(buffer: RBuffer) -> Result<RBuffer> {
    writable_bytes(buffer)?.iter().for_each(|byte| byte.set(!byte.get()));
    Ok(buffer)
}

#[method(IO::Buffer, "~")]
fn invert(vm: &mut Vm, buffer: RBuffer) -> Result<RBuffer> {
    invert_in_place(duplicate(vm, buffer)?)
}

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
        let values = Values::joined(&[&ends, &position, &[range.len().into(), range.start.into()]]);
        return stream.call_hook(vm, scheduler, name, &values)?.to(vm);
    }
    loop {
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
                Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => Ok(Err(error)),
                other => other.map(Ok),
            }
        })?;
        match moved.flatten() {
            Err(error) => return Ok((-sys::errno_of(&error)).into()),
            Ok(count) if count == 0 || done + count >= range.len() => return Ok((done + count) as i64),
            Ok(count) => done += count,
        }
    }
}

#[method(IO::Buffer)]
pub fn read(vm: &mut Vm, buffer: RBuffer, io: RIo, length: Option<Value>, offset: Option<Value>) -> Result<i64> {
    exchange(vm, buffer, io, READABLE, None, length, offset)
}

#[method(IO::Buffer)]
pub fn pread(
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
pub fn write(vm: &mut Vm, buffer: RBuffer, io: RIo, length: Option<Value>, offset: Option<Value>) -> Result<i64> {
    exchange(vm, buffer, io, WRITABLE, None, length, offset)
}

#[method(IO::Buffer)]
pub fn pwrite(
    vm: &mut Vm,
    buffer: RBuffer,
    io: RIo,
    position: i64,
    length: Option<Value>,
    offset: Option<Value>,
) -> Result<i64> {
    exchange(vm, buffer, io, WRITABLE, Some(position), length, offset)
}
