//! `rb_fdset_t`, and `select` over it.

use balas_core::io::wait::{self, PRIORITY, READABLE, WRITABLE};
use libc::{pollfd, timeval};

use crate::descriptor::{check_open, or_minus_one};
use crate::memory::{Allocation, ruby_xcalloc, ruby_xfree};
use crate::prelude::*;
use crate::thread::duration;

/// `rb_fdset_t`: a set that grows. `words` holds at least [`word_count`] of `limit` words, and every member is below `limit`.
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

    fn replace(&mut self, limit: c_int, is_member: impl Fn(c_int) -> bool) {
        self.words().fill(0);
        (0..limit).for_each(|fd| self.assign(fd, is_member(fd)));
        self.limit = limit.max(0);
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
    if set.contains(fd) {
        set.assign(fd, false)
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_isset(fd: c_int, set: &DescriptorSet) -> c_int {
    set.contains(fd).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_fd_dup(copy: &mut DescriptorSet, set: &DescriptorSet) {
    copy.replace(set.limit, |fd| set.contains(fd))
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
        if let Err(error) = check_open(&watched) {
            return Ok(or_minus_one(Err(error)));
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
    copy.replace(limit, is_member)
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
