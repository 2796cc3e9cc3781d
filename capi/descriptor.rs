//! Bare file descriptors: making them close on `exec`, and waiting for them.

use std::io;
use std::time::Duration;

use balas_core::io::sys::{self, OrRaise};
use balas_core::io::wait::{self, PRIORITY, READABLE, WRITABLE};
use libc::{F_DUPFD_CLOEXEC, F_SETFD, FD_CLOEXEC, O_CLOEXEC, pollfd, timeval};

use crate::memory::{Allocation, ruby_xcalloc, ruby_xfree};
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

/// Closes the stream without raising. Its memory stays with its IO.
#[unsafe(no_mangle)]
pub extern "C" fn rb_io_fptr_finalize(stream: crate::io::StreamPointer) -> c_int {
    from_c(|vm| Ok(stream.map(|stream| stream.close(vm)).is_some())).into()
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

fn wait_for(fd: c_int, events: i16, timeout: Option<Duration>) -> c_int {
    let mut watched = [pollfd { fd, events, revents: 0 }];
    from_c(|vm| if fd < 0 { raise!(IOError, "closed stream") } else { wait::poll(vm, &mut watched, timeout) });
    wait::ready_events(&watched[0]).into()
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

/// `rb_fdset_t`: a set that grows. `words` holds [`word_count`] of `limit` words, and every member is below `limit`.
#[repr(C)]
pub struct DescriptorSet {
    limit: c_int,
    words: *mut u64,
}

/// Never less than an `fd_set`, which C may take it for.
fn word_count(limit: c_int) -> usize {
    (limit.max(0) as usize).max(libc::FD_SETSIZE).div_ceil(64)
}

impl DescriptorSet {
    fn words(&mut self) -> &mut [u64] {
        if self.words.is_null() {
            return &mut [];
        }
        // SAFETY: the type's invariant; the pointer is null only after `rb_fd_term`.
        unsafe { std::slice::from_raw_parts_mut(self.words, word_count(self.limit)) }
    }

    fn contains(&self, fd: c_int) -> bool {
        // SAFETY: the type's invariant.
        (0..self.limit).contains(&fd) && unsafe { self.words.add(fd as usize / 64).read() } >> (fd % 64) & 1 != 0
    }

    fn assign(&mut self, fd: c_int, is_member: bool) {
        if word_count(fd + 1) > self.words().len() {
            let mut grown = DescriptorSet { limit: fd + 1, words: ruby_xcalloc(word_count(fd + 1), 8).cast() };
            grown.words()[..self.words().len()].copy_from_slice(self.words());
            rb_fd_term(&mut std::mem::replace(self, grown));
        }
        self.limit = self.limit.max(fd + 1);
        if let Some(word) = self.words().get_mut(fd as usize / 64) {
            *word = *word & !(1 << (fd % 64)) | u64::from(is_member) << (fd % 64);
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_init(set: Out<DescriptorSet>) {
    set.set(DescriptorSet { limit: 0, words: ruby_xcalloc(word_count(0), 8).cast() })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_term(set: &mut DescriptorSet) {
    // SAFETY: the words are null or from `ruby_xcalloc`.
    ruby_xfree(unsafe { Allocation::from_raw(std::mem::take(&mut set.words).cast()) });
    set.limit = 0;
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_zero(set: &mut DescriptorSet) {
    set.words().fill(0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_set(fd: c_int, set: &mut DescriptorSet) {
    set.assign(fd, true)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_clr(fd: c_int, set: &mut DescriptorSet) {
    set.assign(fd, false)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_isset(fd: c_int, set: &DescriptorSet) -> c_int {
    set.contains(fd).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_dup(copy: &mut DescriptorSet, set: &DescriptorSet) {
    rb_fd_zero(copy);
    (0..set.limit).for_each(|fd| copy.assign(fd, set.contains(fd)));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_thread_fd_select(
    limit: c_int,
    readers: Option<&mut DescriptorSet>,
    writers: Option<&mut DescriptorSet>,
    urgent: Option<&mut DescriptorSet>,
    timeout: Option<&mut timeval>,
) -> c_int {
    let mut sets = [(readers, READABLE), (writers, WRITABLE), (urgent, PRIORITY)];
    from_c(|vm| {
        let wanted = |fd| {
            sets.iter()
                .filter(|(set, _)| set.as_ref().is_some_and(|set| set.contains(fd)))
                .map(|(_, event)| event)
                .sum()
        };
        let mut watched: Vec<_> =
            (0..limit).map(|fd| pollfd { fd, events: wanted(fd), revents: 0 }).filter(|one| one.events != 0).collect();
        wait::poll(vm, &mut watched, timeout.map(|time| duration(*time)))?;
        if watched.iter().any(|one| one.revents & libc::POLLNVAL != 0) {
            return Ok(or_minus_one(Err(io::Error::from_raw_os_error(libc::EBADF))));
        }
        for (set, event) in &mut sets {
            set.iter_mut().for_each(|set| {
                watched.iter().for_each(|one| set.assign(one.fd, wait::ready_events(one) & *event != 0))
            });
        }
        Ok(watched.iter().map(|one| wait::ready_events(one).count_ones() as c_int).sum())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_copy(copy: &mut DescriptorSet, set: Items<libc::fd_set>, limit: c_int) {
    // SAFETY: C vouches for `limit` bits.
    let is_member =
        |fd: c_int| unsafe { set.as_ptr().cast::<u64>().add(fd as usize / 64).read() } >> (fd % 64) & 1 != 0;
    rb_fd_zero(copy);
    (0..limit).for_each(|fd| copy.assign(fd, is_member(fd)));
    copy.limit = limit.max(0);
}

/// `select` itself, which keeps the lock.
#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_select(
    limit: c_int,
    readers: Option<&mut DescriptorSet>,
    writers: Option<&mut DescriptorSet>,
    urgent: Option<&mut DescriptorSet>,
    timeout: Out<timeval>,
) -> c_int {
    let [readers, writers, urgent] = [readers, writers, urgent].map(|set| {
        set.map_or(std::ptr::null_mut(), |set| {
            if limit > set.limit {
                set.assign(limit - 1, false);
            }
            set.words.cast()
        })
    });
    // SAFETY: each set is null or has just been given `limit` bits.
    unsafe { libc::select(limit, readers, writers, urgent, timeout.as_ptr()) }
}
