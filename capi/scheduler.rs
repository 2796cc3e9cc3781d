//! The fiber scheduler's hooks. One that a scheduler need not have gives undefined when it does not.

use balas_core::io::RIo;
use balas_core::io::memory::{self, LOCKED, RBuffer, READONLY};
use balas_core::io::wait::{READABLE, WRITABLE};
use balas_core::thread::Thread;
use balas_core::{fiber, thread};

use crate::io_buffer::rb_io_buffer_new;
use crate::prelude::*;
use crate::thread::duration;

fn optional_hook(scheduler: Value, name: Id, values: &[Value]) -> Value {
    from_c(|vm| vm.try_call(scheduler, name, values)).unwrap_or(Value::UNDEF)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_get() -> Value {
    thread::current().scheduler.get()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_set(scheduler: Value) -> Value {
    from_c(|vm| fiber::scheduler::set_scheduler(vm, Value::NIL, scheduler))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_current() -> Value {
    value_from_c(|vm| Ok(fiber::scheduler::current(vm)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_current_for_thread(thread: Value) -> Value {
    rb_fiber_scheduler_current_for_threadptr(from_c(|vm| thread.to::<thread::RThread>(vm)).payload())
}

/// The pointer is the data of a Thread object.
#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_current_for_threadptr(thread: &Thread) -> Value {
    fiber::scheduler::current_in(thread).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_make_timeout(timeout: Option<&libc::timeval>) -> Value {
    timeout.map(|time| duration(*time).as_secs_f64()).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_kernel_sleep(scheduler: Value, timeout: Value) -> Value {
    send(scheduler, id!("kernel_sleep"), &[timeout])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_block(scheduler: Value, blocker: Value, timeout: Value) -> Value {
    send(scheduler, id!("block"), &[blocker, timeout])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_unblock(scheduler: Value, blocker: Value, target: Value) -> Value {
    send(scheduler, id!("unblock"), &[blocker, target])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_wait(scheduler: Value, io: Value, events: Value, timeout: Value) -> Value {
    send(scheduler, id!("io_wait"), &[io, events, timeout])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_address_resolve(scheduler: Value, host: Value) -> Value {
    optional_hook(scheduler, id!("address_resolve"), &[host])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_kernel_sleepv(scheduler: Value, argc: c_int, argv: Items<Value>) -> Value {
    send(scheduler, id!("kernel_sleep"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_yield(scheduler: Value) -> Value {
    optional_hook(scheduler, id!("yield"), &[])
        .defined()
        .unwrap_or_else(|| rb_fiber_scheduler_kernel_sleep(scheduler, Value::fixnum(0)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_close(scheduler: Value) -> Value {
    [id!("scheduler_close"), id!("close")]
        .into_iter()
        .find_map(|name| optional_hook(scheduler, name, &[]).defined())
        .into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_process_wait(scheduler: Value, pid: libc::pid_t, flags: c_int) -> Value {
    optional_hook(scheduler, id!("process_wait"), &[pid.into(), flags.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_fiber_interrupt(scheduler: Value, target: Value, exception: Value) -> Value {
    optional_hook(scheduler, id!("fiber_interrupt"), &[target, exception])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_fiber(
    scheduler: Value,
    argc: c_int,
    argv: Items<Value>,
    has_keywords: c_int,
) -> Value {
    crate::call::rb_funcall_passing_block_kw(scheduler, id!("fiber").into(), argc, argv, has_keywords)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_wait_readable(scheduler: Value, io: RIo) -> Value {
    rb_fiber_scheduler_io_wait(scheduler, io.value(), i32::from(READABLE).into(), io.state().timeout.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_wait_writable(scheduler: Value, io: RIo) -> Value {
    rb_fiber_scheduler_io_wait(scheduler, io.value(), i32::from(WRITABLE).into(), io.state().timeout.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_select(
    scheduler: Value,
    readers: Value,
    writers: Value,
    urgent: Value,
    timeout: Value,
) -> Value {
    optional_hook(scheduler, id!("io_select"), &[readers, writers, urgent, timeout])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_selectv(scheduler: Value, argc: c_int, argv: Items<Value>) -> Value {
    optional_hook(scheduler, id!("io_select"), argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_close(scheduler: Value, io: Value) -> Value {
    optional_hook(scheduler, id!("io_close"), &[io])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_read(
    scheduler: Value,
    io: Value,
    buffer: Value,
    length: usize,
    offset: usize,
) -> Value {
    optional_hook(scheduler, id!("io_read"), &[io, buffer, length.into(), offset.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_write(
    scheduler: Value,
    io: Value,
    buffer: Value,
    length: usize,
    offset: usize,
) -> Value {
    optional_hook(scheduler, id!("io_write"), &[io, buffer, length.into(), offset.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_pread(
    scheduler: Value,
    io: Value,
    position: c_long,
    buffer: Value,
    length: usize,
    offset: usize,
) -> Value {
    optional_hook(scheduler, id!("io_pread"), &[io, buffer, position.into(), length.into(), offset.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_pwrite(
    scheduler: Value,
    io: Value,
    position: c_long,
    buffer: Value,
    length: usize,
    offset: usize,
) -> Value {
    optional_hook(scheduler, id!("io_pwrite"), &[io, buffer, position.into(), length.into(), offset.into()])
}

/// Calls a hook with C's memory as an IO::Buffer, which is emptied afterwards however the hook ends.
fn lend(
    scheduler: Value,
    name: Id,
    io: Value,
    (start, size, flags): (*mut c_void, usize, c_int),
    numbers: &[Value],
) -> Value {
    let buffer = rb_io_buffer_new(start, size, LOCKED | flags);
    from_c(|vm| {
        let result = vm.try_call(scheduler, name, &Values::joined(&[&[io, buffer], numbers, &[Value::fixnum(0)]])?);
        let buffer: RBuffer = buffer.to(vm)?;
        buffer.unlock().and_then(|()| memory::free(buffer))?;
        Ok(result?.unwrap_or(Value::UNDEF))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_read_memory(
    scheduler: Value,
    io: Value,
    start: *mut c_void,
    size: usize,
    length: usize,
) -> Value {
    lend(scheduler, id!("io_read"), io, (start, size, 0), &[length.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_write_memory(
    scheduler: Value,
    io: Value,
    start: Chars<c_void>,
    size: usize,
    length: usize,
) -> Value {
    lend(scheduler, id!("io_write"), io, (start.at(0), size, READONLY), &[length.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_pread_memory(
    scheduler: Value,
    io: Value,
    position: c_long,
    start: *mut c_void,
    size: usize,
    length: usize,
) -> Value {
    lend(scheduler, id!("io_pread"), io, (start, size, 0), &[position.into(), length.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fiber_scheduler_io_pwrite_memory(
    scheduler: Value,
    io: Value,
    position: c_long,
    start: Chars<c_void>,
    size: usize,
    length: usize,
) -> Value {
    lend(scheduler, id!("io_pwrite"), io, (start.at(0), size, READONLY), &[position.into(), length.into()])
}
