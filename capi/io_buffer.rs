//! IO::Buffer.

use std::cell::Cell;

use balas_core::io::memory::{self, Memory, RBuffer};
use balas_vm::class::builtin::IOBuffer;

use crate::prelude::*;

/// `enum rb_io_buffer_flags`.
type BufferFlags = c_int;

#[unsafe(no_mangle)]
pub static RUBY_IO_BUFFER_PAGE_SIZE: usize = memory::PAGE_SIZE;
#[unsafe(no_mangle)]
pub static RUBY_IO_BUFFER_DEFAULT_SIZE: usize = memory::DEFAULT_SIZE;

fn checked(buffer: Value) -> RBuffer {
    from_c(|vm| buffer.to(vm))
}

/// A buffer over `start`, or over new memory if that is null.
#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_new(start: *mut c_void, size: usize, flags: c_int) -> Value {
    let buffer = Data::new(IOBuffer.get(), Memory::default());
    if start.is_null() {
        from_c(|vm| buffer.allocate(vm, size, flags));
    } else {
        // SAFETY: C vouches for the memory for as long as the buffer has it.
        unsafe { buffer.adopt(start.cast(), size, flags) };
    }
    buffer.value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_map(io: Value, size: usize, offset: c_long, flags: c_int) -> Value {
    forward_to_class(&IOBuffer, id!("map"), &[io, size.into(), offset.into(), flags.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_lock(buffer: Value) -> Value {
    from_c(|_| checked(buffer).lock().map(|()| buffer))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_unlock(buffer: Value) -> Value {
    from_c(|_| checked(buffer).unlock().map(|()| buffer))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_try_unlock(buffer: Value) -> c_int {
    checked(buffer).unlock().is_ok().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_free(buffer: Value) -> Value {
    value_from_c(|_| memory::free(checked(buffer)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_free_locked(buffer: Value) -> Value {
    rb_io_buffer_free(rb_io_buffer_unlock(buffer))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_transfer(buffer: Value) -> Value {
    value_from_c(|_| memory::transfer(checked(buffer)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_resize(buffer: Value, size: usize) {
    from_c(|vm| memory::resize(vm, checked(buffer), size.into()));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_clear(buffer: Value, byte: u8, offset: usize, length: usize) {
    forward(&IOBuffer, id!("clear"), buffer, &[i32::from(byte).into(), offset.into(), length.into()]);
}

fn describe(bytes: &[Cell<u8>], start: Out<*mut c_void>, size: Out<usize>) {
    start.set(if bytes.is_empty() { std::ptr::null_mut() } else { bytes.as_ptr().cast_mut().cast() });
    size.set(bytes.len());
}

/// Its flags, or 0 if it has no memory.
#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_get_bytes(buffer: Value, start: Out<*mut c_void>, size: Out<usize>) -> BufferFlags {
    let buffer = checked(buffer);
    let bytes = buffer.bytes().unwrap_or_default();
    describe(bytes, start, size);
    if bytes.is_empty() { 0 } else { buffer.flags() }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_get_bytes_for_reading(buffer: Value, start: Out<*const c_void>, size: Out<usize>) {
    describe(from_c(|_| checked(buffer).payload().bytes()), start.cast(), size)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_get_bytes_for_writing(buffer: Value, start: Out<*mut c_void>, size: Out<usize>) {
    describe(from_c(|_| memory::writable_bytes(checked(buffer))), start, size)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_read(buffer: Value, io: Value, length: usize, offset: usize) -> Value {
    forward(&IOBuffer, id!("read"), buffer, &[io, length.into(), offset.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_pread(
    buffer: Value,
    io: Value,
    position: c_long,
    length: usize,
    offset: usize,
) -> Value {
    forward(&IOBuffer, id!("pread"), buffer, &[io, position.into(), length.into(), offset.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_write(buffer: Value, io: Value, length: usize, offset: usize) -> Value {
    forward(&IOBuffer, id!("write"), buffer, &[io, length.into(), offset.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_buffer_pwrite(
    buffer: Value,
    io: Value,
    position: c_long,
    length: usize,
    offset: usize,
) -> Value {
    forward(&IOBuffer, id!("pwrite"), buffer, &[io, position.into(), length.into(), offset.into()])
}
