//! Bare file descriptors: making them close on `exec`, and waiting for them.

use std::io;
use std::time::Duration;

use balas_core::io::sys::{self, OrRaise};
use balas_core::io::wait::{self, READABLE, WRITABLE};
use balas_core::io::{RIo, mode};
use libc::{F_DUPFD_CLOEXEC, F_SETFD, FD_CLOEXEC, O_CLOEXEC, pollfd, timeval};

use crate::prelude::*;
use crate::thread::duration;
use crate::util::rb_errno_set;

/// C's way of reporting a system call's outcome.
pub(crate) fn or_minus_one(result: io::Result<c_int>) -> c_int {
    result.unwrap_or_else(|error| {
        rb_errno_set(sys::errno_of(&error));
        -1
    })
}

/// The standard descriptors are the ones that children inherit.
fn fix_inheritance(fd: c_int) -> io::Result<c_int> {
    sys::fcntl(fd, F_SETFD, if fd <= 2 { 0 } else { FD_CLOEXEC }).map(|_| fd)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_fix_cloexec(fd: c_int) {
    from_c(|vm| fix_inheritance(fd).or_raise(vm));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_maygvl_fd_fix_cloexec(fd: c_int) {
    or_minus_one(fix_inheritance(fd));
}

/// Nothing here depends on the highest descriptor.
#[unsafe(no_mangle)]
pub extern "C" fn rb_update_max_fd(_fd: c_int) {}

/// Has `exec` close every descriptor from `lowest` on, but for the keys of `kept` that have a true value.
/// It allocates nothing, as it may run after a fork.
#[unsafe(no_mangle)]
pub extern "C" fn rb_close_before_exec(lowest: c_int, _highest: c_int, kept: Value) {
    let kept = || kept.cast::<RHash>().into_iter().flat_map(RHash::iter).filter(|(_, is_kept)| is_kept.is_truthy());
    let mut first = i64::from(lowest.max(0));
    while first <= c_int::MAX.into() {
        let next_kept = kept().filter_map(|(fd, _)| fd.as_fixnum()).filter(|fd| *fd >= first).min();
        let end = next_kept.unwrap_or(i64::MAX).min(1 << 31);
        if first < end {
            // SAFETY: only numbers are passed.
            unsafe { libc::syscall(libc::SYS_close_range, first, end - 1, libc::CLOSE_RANGE_CLOEXEC) };
        }
        first = end + 1;
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_fd_close(_fd: c_int) {
    from_c(|vm| vm.warn("rb_thread_fd_close is deprecated (and is now a no-op)."))
}

/// The runtime keeps no descriptor for itself.
#[unsafe(no_mangle)]
pub extern "C" fn rb_reserved_fd_p(_fd: c_int) -> c_int {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cloexec_open(path: Text, flags: c_int, mode: libc::mode_t) -> c_int {
    let path = std::ffi::CString::new(path.bytes()).unwrap_or_default();
    or_minus_one(
        sys::open(&path, flags | O_CLOEXEC, mode).and_then(|fd| if fd <= 2 { fix_inheritance(fd) } else { Ok(fd) }),
    )
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cloexec_fcntl_dupfd(fd: c_int, lowest: c_int) -> c_int {
    or_minus_one(sys::fcntl(fd, F_DUPFD_CLOEXEC, lowest.max(3)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cloexec_dup(fd: c_int) -> c_int {
    rb_cloexec_fcntl_dupfd(fd, 3)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cloexec_dup2(old: c_int, new: c_int) -> c_int {
    // SAFETY: it takes any numbers.
    or_minus_one(sys::check(unsafe { libc::dup2(old, new) }).and_then(fix_inheritance))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_cloexec_pipe(ends: Out<c_int>) -> c_int {
    or_minus_one(sys::pipe(O_CLOEXEC | libc::O_NONBLOCK).map(|pair| ends.fill(pair)).map(|_| 0))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_pipe(ends: Out<c_int>) -> c_int {
    rb_cloexec_pipe(ends)
}

/// Collects garbage if that may free a descriptor, and says whether the call is worth trying again.
#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_for_fd(number: c_int) -> c_int {
    sys::made_room(&io::Error::from_raw_os_error(number)).into()
}

/// The events that came, or -1 for a descriptor that is not open. Under a fiber scheduler, 1 if any came.
fn wait_for(fd: c_int, events: i16, timeout: Option<Duration>) -> c_int {
    from_c(|vm| {
        if fd < 0 {
            raise!(IOError, "closed stream");
        }
        if balas_core::fiber::scheduler::current(vm).is_some() {
            let io = RIo::over(classes::IO.get(), fd, mode::READABLE | mode::WRITABLE | mode::EXTERNAL);
            let ready = io.state().wait(vm, events, timeout.map(|limit| limit.as_secs_f64()).into())?;
            return Ok((ready != 0).into());
        }
        let mut watched = [pollfd { fd, events, revents: 0 }];
        wait::poll(vm, &mut watched, timeout)?;
        Ok(or_minus_one(check_open(&watched).map(|()| wait::ready_events(&watched[0]).into())))
    })
}

/// Fails as `select` would if a descriptor that was polled is not open.
pub(crate) fn check_open(polled: &[pollfd]) -> io::Result<()> {
    let is_closed = |one: &pollfd| one.revents & libc::POLLNVAL != 0;
    if polled.iter().any(is_closed) { Err(io::Error::from_raw_os_error(libc::EBADF)) } else { Ok(()) }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_wait_for_single_fd(fd: c_int, events: c_int, timeout: Option<&mut timeval>) -> c_int {
    wait_for(fd, events as i16, timeout.map(|time| duration(*time)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_wait_fd(fd: c_int) -> c_int {
    wait_for(fd, READABLE, None)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_fd_writable(fd: c_int) -> c_int {
    wait_for(fd, WRITABLE, None)
}

/// Whether the call that set `errno` should be tried again, having waited if it would have blocked.
fn wait_after_errno(fd: c_int, events: i16) -> c_int {
    match crate::util::rb_errno() {
        libc::EAGAIN => _ = wait_for(fd, events, None),
        _ if fd < 0 => fail(|_| Ok(err!(IOError, "closed stream"))),
        libc::EINTR | libc::ERESTART => crate::thread::rb_thread_check_ints(),
        _ => return 0,
    }
    1
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_wait_readable(fd: c_int) -> c_int {
    wait_after_errno(fd, READABLE)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_io_wait_writable(fd: c_int) -> c_int {
    wait_after_errno(fd, WRITABLE)
}
