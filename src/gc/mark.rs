//! Marking and the write barrier. Both only add to the gray list, which a collection drains.

use crate::heap::heap;
use crate::page::{self, Kind, Page};
use crate::{CLEAN, UNPROTECTED, watch};

const PREFETCH_DISTANCE: usize = 16;
/// As much as three cache lines always cover.
const PREFETCHED_BYTES: usize = 128;

/// So that a collection needs little memory, however wide an Array is.
const MAX_GRAY: usize = 1 << 21;

/// Lists a live, marked object for tracing. One that does not fit is found again by its lack of `CLEAN`.
#[inline(always)]
fn make_gray(object: usize) {
    #[cold]
    fn grow_or_overflow(object: usize) {
        if heap().gray.len() < MAX_GRAY {
            return heap().gray.push(object);
        }
        // SAFETY: a live object starts with its flags.
        unsafe { *(object as *mut u64) &= !CLEAN };
        heap().gray_has_overflowed = true;
    }
    let gray = &mut heap().gray;
    if gray.len() < gray.capacity() { gray.push(object) } else { grow_or_overflow(object) }
}

/// Marks an object. Outside a collection, this keeps it and what it refers to until the next major one.
///
/// # Safety
/// `object` is a live object.
#[inline(always)]
pub unsafe fn mark(object: usize) {
    // SAFETY: objects lie in chunks.
    let page = unsafe { Page::containing(object) };
    debug_assert!(page.header().allocated.get(page.index_of(object)), "a freed object is still referred to");
    if watch::is_listing() {
        watch::list(object);
    } else if page.header().marked.insert(page.index_of(object)) {
        make_gray(object);
    }
}

/// # Safety
/// `object` was a live object when the collection began.
#[inline]
pub unsafe fn is_marked(object: usize) -> bool {
    // SAFETY: objects lie in chunks.
    let page = unsafe { Page::containing(object) };
    page.header().marked.get(page.index_of(object))
}

/// Marks the buffer around `address`, if there is one, but nothing that it refers to.
#[inline]
pub fn mark_buffer(address: usize) {
    if let Some((page, index)) = Page::find(address) {
        if page.header().kind != Kind::Object {
            heap().buffers_marked += usize::from(page.header().marked.insert(index));
        }
    } else if let Some((_, buffer)) = heap().large.find(address) {
        let is_fresh = !std::mem::replace(&mut buffer.marked, true);
        heap().buffers_marked += usize::from(is_fresh);
    }
}

/// Marks whatever any of these words may point into.
///
/// # Safety
/// The range is readable.
pub unsafe fn mark_conservatively(start: *const usize, end: *const usize) {
    let (mut pending, is_listing) = (Vec::new(), watch::is_listing());
    let mut range = start as usize..end as usize;
    loop {
        for at in range.step_by(size_of::<usize>()) {
            // SAFETY: the caller's range, or a live buffer. Volatile, because the compiler may think it uninitialized.
            let word = unsafe { (at as *const usize).read_volatile() };
            if is_listing {
                object_around(word).into_iter().for_each(watch::list);
            } else if page::is_in_chunk(word) {
                if let Some((page, index)) = Page::find(word)
                    && page.header().marked.insert(index)
                {
                    match page.header().kind {
                        Kind::Object => make_gray(page.cell(index)),
                        Kind::Words => pending.push(page.cell(index)..page.cell(index + 1)),
                        Kind::Bytes => {}
                    }
                }
            } else if let Some((start, buffer)) = heap().large.find(word)
                && !std::mem::replace(&mut buffer.marked, true)
                && buffer.kind == Kind::Words
            {
                pending.push(start..start + buffer.size);
            }
        }
        match pending.pop() {
            Some(next) => range = next,
            None => return,
        }
    }
}

/// Traces everything marked so far. The client may call it while pruning, after it has marked more.
pub fn drain() {
    drain_list();
    while std::mem::take(&mut heap().gray_has_overflowed) {
        for page in heap().all_pages.clone().into_iter().filter(|page| page.header().kind == Kind::Object) {
            let marked = page.header().marked;
            marked.for_each(|index| {
                // SAFETY: marked objects are live, and start with their flags.
                if unsafe { *(page.cell(index) as *const u64) } & CLEAN == 0 {
                    make_gray(page.cell(index));
                }
            });
            drain_list();
        }
        // These are never clean, so they have been traced again.
        heap().unprotected.sort_unstable();
        heap().unprotected.dedup();
    }
}

fn drain_list() {
    let Some(client) = heap().client else { return };
    // Objects wait in a short queue, so that their memory arrives while others are traced.
    let mut queue = std::collections::VecDeque::with_capacity(PREFETCH_DISTANCE);
    loop {
        while queue.len() < PREFETCH_DISTANCE
            && let Some(object) = heap().gray.pop()
        {
            // SAFETY: objects lie in chunks.
            let size = unsafe { Page::containing(object) }.header().cell_size as usize;
            let last = object + size.min(PREFETCHED_BYTES) - 1;
            [object, object.midpoint(last), last].into_iter().for_each(balas_machine::prefetch);
            queue.push_back(object);
        }
        let Some(object) = queue.pop_front() else { return };
        let flags = object as *mut u64;
        // SAFETY: gray objects are live, and start with their flags.
        unsafe {
            if *flags & UNPROTECTED == 0 {
                *flags |= CLEAN;
            } else {
                heap().unprotected.push(object);
            }
        }
        (client.trace)(object);
    }
}

/// Has the next collection trace `object` again.
///
/// # Safety
/// `object` is a live object.
#[inline(always)]
pub unsafe fn remember(object: usize) {
    let flags = object as *mut u64;
    // SAFETY: an object starts with its flags.
    unsafe {
        if *flags & CLEAN != 0 {
            *flags &= !CLEAN;
            make_gray(object);
        }
    }
}

/// The object that `address` points into.
#[inline]
pub fn object_around(address: usize) -> Option<usize> {
    Page::find(address).filter(|(page, _)| page.header().kind == Kind::Object).map(|(page, index)| page.cell(index))
}
