//! `ruby_xmalloc` and its kin. The memory is libc's, and these work without the lock until they fail.

use std::cell::RefCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use balas_vm::error::no_memory;

use crate::prelude::*;
use crate::string::Variable;

/// Bytes allocated since the collector was last told. Threads may race on it: it only paces collections.
static UNREPORTED: AtomicUsize = AtomicUsize::new(0);

#[inline]
fn count(bytes: usize) {
    UNREPORTED.store(UNREPORTED.load(Relaxed).wrapping_add(bytes), Relaxed);
}

/// Lets C's allocations bring the next collection nearer. Called where C makes an object that may own them.
#[inline]
pub(crate) fn report_allocations() {
    let bytes = UNREPORTED.load(Relaxed);
    if bytes > 1 << 16 {
        UNREPORTED.store(0, Relaxed);
        balas_gc::note_external(bytes.min(1 << 40));
        balas_gc::collect_if_due();
    }
}

/// As in CRuby, an allocation that fails is tried again after a collection.
#[inline]
fn checked(allocate: impl Fn() -> *mut c_void, size: usize) -> *mut c_void {
    let mut memory = allocate();
    if memory.is_null() && balas_core::thread::has_lock() {
        balas_gc::make_room();
        memory = allocate();
    }
    if memory.is_null() {
        rb_memerror();
    }
    count(size);
    memory
}

fn array_size(count: usize, size: usize) -> usize {
    let overflow = || fail(|_| Ok(err!(ArgumentError, "integer overflow: {count} * {size} > {}", usize::MAX)));
    count.checked_mul(size).unwrap_or_else(overflow)
}

/// `void *` from `malloc`, or null.
#[repr(transparent)]
pub struct Allocation(*mut c_void);

impl Allocation {
    /// # Safety
    /// `memory` is null, or from `malloc` and not yet freed.
    pub(crate) unsafe fn from_raw(memory: *mut c_void) -> Self {
        Self(memory)
    }
}

unsafe extern "C" {
    safe fn malloc(size: usize) -> *mut c_void;
    safe fn calloc(count: usize, size: usize) -> *mut c_void;
    safe fn realloc(memory: Allocation, size: usize) -> *mut c_void;
    safe fn free(memory: Allocation);
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_xmalloc(size: usize) -> *mut c_void {
    checked(|| malloc(size.max(1)), size)
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_xmalloc2(count: usize, size: usize) -> *mut c_void {
    ruby_xmalloc(array_size(count, size))
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_xcalloc(count: usize, size: usize) -> *mut c_void {
    let size = array_size(count, size);
    checked(|| calloc(1, size.max(1)), size)
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_xrealloc(memory: Allocation, size: usize) -> *mut c_void {
    // A `realloc` that fails leaves the allocation as it was.
    checked(|| realloc(Allocation(memory.0), size.max(1)), size / 2)
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_xrealloc2(memory: Allocation, count: usize, size: usize) -> *mut c_void {
    ruby_xrealloc(memory, array_size(count, size))
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_xfree(memory: Allocation) {
    free(memory)
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_strdup(text: Text) -> *mut c_char {
    duplicate(text.bytes())
}

/// A C string that the caller frees.
pub(crate) fn duplicate(text: &[u8]) -> *mut c_char {
    let copy = ruby_xmalloc(text.len() + 1).cast();
    // SAFETY: it was just allocated with this size.
    unsafe { Out::<c_char>::from_raw(copy) }.copy_terminated(text, text.len() + 1);
    copy
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memerror() -> ! {
    if !balas_core::thread::has_lock() {
        balas_vm::heap::out_of_memory();
    }
    fail(|_| Ok(no_memory()))
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_malloc_size_overflow(count: usize, size: usize) -> ! {
    fail(|_| Ok(err!(ArgumentError, "malloc: possible integer overflow ({count}*{size})")))
}

#[unsafe(no_mangle)]
pub extern "C" fn ruby_malloc_add_size_overflow(left: usize, right: usize) -> ! {
    fail(|_| Ok(err!(ArgumentError, "malloc: possible integer overflow ({left}+{right})")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_gc_adjust_memory_usage(change: isize) {
    count(change.max(0) as usize)
}

/// The memory of `ALLOCV`, which may hold VALUEs.
#[derive(Trace)]
struct TemporaryBuffer(RefCell<Vec<Opaque>>);

data_type!(TemporaryBuffer, "tmpbuf", unprotected);

#[unsafe(no_mangle)]
pub extern "C" fn rb_alloc_tmp_buffer(owner: Variable, size: c_long) -> *mut c_void {
    from_c(|_| {
        let Ok(size) = usize::try_from(size) else { raise!(ArgumentError, "negative buffer size (or size too big)") };
        count(size);
        report_allocations();
        let (mut words, length) = (Vec::new(), size.div_ceil(8).max(1));
        words.try_reserve_exact(length).map_err(|_| no_memory())?;
        words.resize(length, Opaque(0));
        let start = words.as_mut_ptr().cast();
        let buffer = Data::new(classes::BasicObject.get(), TemporaryBuffer(RefCell::new(words))).value();
        buffer.set_class(None);
        owner.set(buffer);
        Ok(start)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_alloc_tmp_buffer_with_count(owner: Variable, size: usize, _words: usize) -> *mut c_void {
    rb_alloc_tmp_buffer(owner, size as c_long)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_free_tmp_buffer(owner: Variable) {
    if let Some(buffer) = owner.get().and_then(Value::cast::<Data<TemporaryBuffer>>) {
        buffer.0.take();
    }
    owner.set(Value::FALSE);
}
