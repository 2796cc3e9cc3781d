//! IO. `rb_io_t` is the core's own [`Stream`], not a copy of it.

use balas_core::io::lines::{LineRule, next_line};
use balas_core::io::stream::C_ENCODING;
use balas_core::io::sys::{self, OrRaise};
use balas_core::io::wait::{PRIORITY, READABLE, WRITABLE};
use balas_core::io::{RIo, Stream, mode, print};
use balas_core::thread::Unblock;
use balas_vm::class::builtin::IO;

use crate::prelude::*;
use crate::unlocked::call_unlocked;

/// Lets a stream show C its encodings.
pub(crate) fn share_encodings() {
    C_ENCODING.set(|encoding| CEncoding::from(encoding).as_ptr());
}

/// `rb_io_t *`, which is null for an IO that is not initialized.
pub type StreamPointer = Option<&'static Stream>;

fn initialized(stream: StreamPointer) -> &'static Stream {
    from_c(|_| stream.ok_or_else(|| err!(IOError, "uninitialized stream")))
}

fn open(io: Value) -> &'static Stream {
    from_c(|vm| {
        let stream = io.to::<RIo>(vm)?.initialized()?;
        stream.descriptor().map(|_| stream)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_taint_check(io: Value) -> Value {
    from_c(|vm| io.check_frozen(vm));
    io
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_get_io(value: Value) -> RIo {
    from_c(|vm| value.to(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_check_io(value: Value) -> Value {
    value_from_c(|vm| value.try_convert::<RIo>(vm, "IO", id!("to_io")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_get_write_io(io: RIo) -> RIo {
    io.for_writing()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_set_write_io(io: RIo, writer: Value) -> Value {
    io.state().tied_for_writing.replace(writer.is_truthy().then(|| rb_io_get_io(writer))).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_check_initialized(stream: StreamPointer) {
    initialized(stream);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_check_closed(stream: StreamPointer) {
    from_c(|_| initialized(stream).descriptor());
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_check_writable(stream: StreamPointer) {
    rb_io_check_closed(stream);
    from_c(|_| initialized(stream).check_writable())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_check_readable(stream: StreamPointer) {
    from_c(|vm| initialized(stream).io().readable(vm));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_check_char_readable(stream: StreamPointer) {
    rb_io_check_readable(stream)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_check_byte_readable(stream: StreamPointer) {
    from_c(|vm| initialized(stream).io().byte_readable(vm));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_read_pending(stream: StreamPointer) -> c_int {
    stream.map_or(0, |stream| stream.read_buffer.len() + stream.converted.len()) as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_read_check(stream: StreamPointer) {
    if rb_io_read_pending(stream) == 0 {
        from_c(|vm| initialized(stream).wait_until_ready(vm, READABLE));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_synchronized(stream: StreamPointer) {
    initialized(stream).set_mode(mode::SYNC, true)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_set_nonblock(stream: StreamPointer) {
    from_c(|vm| sys::set_nonblocking(initialized(stream).fd.get(), true).or_raise(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_make_open_file(io: Value) -> StreamPointer {
    crate::object::rb_check_type(io, Type::File as c_int);
    let io = rb_io_get_io(io);
    if io.is_initialized() {
        rb_io_close(io.value());
    }
    Some(io.attach(-1, 0))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_stdio_file(stream: StreamPointer) -> *mut libc::FILE {
    let stream = initialized(stream);
    if stream.stdio_file.get().is_null() {
        let access = match (stream.is(mode::READABLE), stream.is(mode::WRITABLE), stream.is(mode::APPEND)) {
            (true, true, true) => c"a+",
            (true, true, false) => c"r+",
            (false, _, true) => c"a",
            (false, ..) => c"w",
            _ => c"r",
        };
        stream.stdio_file.set(rb_fdopen(stream.fd.get(), access.into()));
    }
    stream.stdio_file.get()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fdopen(fd: c_int, access: Text) -> *mut libc::FILE {
    // SAFETY: C vouches for the string.
    let file = unsafe { libc::fdopen(fd, access.as_ptr()) };
    if file.is_null() { crate::exception::rb_sys_fail(Text::NONE) } else { file }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_descriptor(io: Value) -> c_int {
    if io.is::<RIo>() {
        return open(io).fd.get();
    }
    from_c(|vm| match vm.try_call(io, id!("fileno"), &[])? {
        Some(fileno) => fileno.to(vm),
        None => raise!(TypeError, "expected IO or #fileno, {} given", io.class()),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_mode(io: Value) -> c_int {
    open(io).mode.get()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_path(io: RIo) -> Value {
    io.state().path.get().cast().map(RString::dup).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_timeout(io: RIo) -> Value {
    io.state().timeout.get()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_set_timeout(io: RIo, timeout: Value) -> Value {
    forward(&IO, id!("timeout="), io, &[timeout])
}

/// The events that came, or false if the time ran out.
#[unsafe(no_mangle)]
pub extern "C" fn rb_io_wait(io: Value, events: Value, timeout: Value) -> Value {
    let stream = open(io);
    let ready = from_c(|vm| {
        events.to::<i32>(vm).and_then(|events| {
            stream.wait(vm, events as i16 & (READABLE | PRIORITY | WRITABLE), timeout.defined().unwrap_or_default())
        })
    });
    if ready == 0 { Value::FALSE } else { i32::from(ready).into() }
}

/// Nil if `number` is no reason to try again.
#[unsafe(no_mangle)]
pub extern "C" fn rb_io_maybe_wait(number: c_int, io: Value, events: Value, timeout: Value) -> Value {
    open(io);
    crate::thread::rb_thread_check_ints();
    match number {
        libc::EINTR | libc::ERESTART => events,
        libc::EAGAIN => rb_io_wait(io, events, timeout),
        _ => Value::NIL,
    }
}

fn maybe_wait(number: c_int, io: Value, event: i16, timeout: Value, state: &str) -> c_int {
    match rb_io_maybe_wait(number, io, i32::from(event).into(), timeout) {
        Value::FALSE => fail(|_| Ok(err!(IOTimeoutError, "Timed out waiting for IO to become {state}!"))),
        ready => ready.as_fixnum().unwrap_or(0) as c_int,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_maybe_wait_readable(number: c_int, io: Value, timeout: Value) -> c_int {
    maybe_wait(number, io, READABLE, timeout, "readable")
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_maybe_wait_writable(number: c_int, io: Value, timeout: Value) -> c_int {
    maybe_wait(number, io, WRITABLE, timeout, "writable")
}

/// Runs a system call on the stream without the lock. Closing the IO meanwhile interrupts it.
#[unsafe(no_mangle)]
pub extern "C" fn rb_io_blocking_region(
    stream: StreamPointer,
    function: crate::unlocked::PointerFunction,
    data: *mut c_void,
) -> *mut c_void {
    rb_io_check_closed(stream);
    from_c(|vm| initialized(stream).as_waiter(|| call_unlocked(vm, function, data, Unblock::Signal, true)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_write(io: Value, text: Value) -> Value {
    send(io, id!("write"), &[text])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_bufwrite(io: Value, bytes: Chars<c_void>, size: usize) -> isize {
    let stream = open(io);
    from_c(|vm| stream.check_writable().and_then(|()| stream.write_bytes(vm, bytes.first(size))));
    size as isize
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_addstr(io: Value, value: Value) -> Value {
    from_c(|vm| print::append(vm, io, value))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_puts(argc: c_int, argv: Items<Value>, io: Value) -> Value {
    value_from_c(|vm| print::puts(vm, io, argv.first(argc)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_print(argc: c_int, argv: Items<Value>, io: Value) -> Value {
    value_from_c(|vm| print::print(vm, io, argv.first(argc)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_printf(argc: c_int, argv: Items<Value>, io: Value) -> Value {
    value_from_c(|vm| print::printf(vm, io, argv.first(argc)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_flush(io: Value) -> Value {
    if io.is::<RIo>() { forward(&IO, id!("flush"), io, &[]) } else { send(io, id!("flush"), &[]) }
}

/// Unlike `IO#gets`, it leaves `$_` alone.
#[unsafe(no_mangle)]
pub extern "C" fn rb_io_gets(io: Value) -> Value {
    value_from_c(|vm| {
        let rule = LineRule::parse(vm, &[balas_core::io::default_record_separator().value()], Keywords(None))?;
        io.to(vm).and_then(|io| next_line(vm, io, rule))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gets() -> Value {
    from_c(|vm| call_kernel(vm, id!("gets"), &[]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_ungetc(io: Value, character: Value) -> Value {
    forward(&IO, id!("ungetc"), io, &[character])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_ungetbyte(io: Value, byte: Value) -> Value {
    forward(&IO, id!("ungetbyte"), io, &[byte])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_getbyte(io: Value) -> Value {
    forward(&IO, id!("getbyte"), io, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_close(io: Value) -> Value {
    forward(&IO, id!("close"), io, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_closed_p(io: Value) -> Value {
    forward(&IO, id!("closed?"), io, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_eof(io: Value) -> Value {
    forward(&IO, id!("eof?"), io, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_binmode(io: Value) -> Value {
    open(io).stop_converting_newlines();
    io
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_ascii8bit_binmode(io: Value) -> Value {
    forward(&IO, id!("binmode"), io, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_write_error(text: Text) {
    write_error(text.bytes())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_write_error2(text: Chars<c_char>, length: c_long) {
    write_error(text.first(length))
}

fn write_error(text: &[u8]) {
    from_c(|vm| {
        print::write_error(vm, RString::binary(text));
        Ok(())
    })
}

/// Closes the stream without raising. Its memory stays with its IO.
#[unsafe(no_mangle)]
pub extern "C" fn rb_io_fptr_finalize(stream: StreamPointer) -> c_int {
    from_c(|vm| Ok(stream.map(|stream| stream.close(vm)).is_some())).into()
}
