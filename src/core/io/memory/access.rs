//! Copying, comparing, showing and masking the bytes of an IO::Buffer.

use std::cell::Cell;
use std::ops::Range;

use balas_vm::prelude::*;

use super::{RBuffer, failure, quantity, writable_bytes};

/// Copies as many bytes as both have. They may overlap.
pub fn copy_bytes(from: &[Cell<u8>], to: &[Cell<u8>]) {
    // SAFETY: both are that long, and cells may be written through a shared reference.
    unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), from.len().min(to.len())) };
}

/// # Safety
/// The cells are only read.
unsafe fn cells(bytes: &[u8]) -> &[Cell<u8>] {
    // SAFETY: a cell has the layout of its contents, and the caller writes nothing through these.
    unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) }
}

fn plain(cells: &[Cell<u8>]) -> Vec<u8> {
    cells.iter().map(Cell::get).collect()
}

pub(super) fn optional(vm: &mut Vm, given: Option<Value>, role: &str) -> Result<Option<usize>> {
    given.and_then(Value::non_nil).map(|given| quantity(vm, given, role)).transpose()
}

pub(super) fn within(size: usize, offset: usize, length: Option<usize>) -> Result<Range<usize>> {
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
    // SAFETY: `copy_from` only reads its source.
    copy_from(vm, buffer, unsafe { cells(text.bytes()) }, [offset, length, start])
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
