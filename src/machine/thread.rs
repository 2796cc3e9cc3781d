//! Native threads on stacks that their creator provides and gets back. glibc would keep only two of our size for reuse.

use std::ffi::c_void;
use std::io;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::null_mut;

use crate::StackMemory;

/// A thread and the stack that it runs on. Dropping this leaks both.
pub struct NativeThread {
    id: libc::pthread_t,
    /// After `fork`, the id is that of no thread.
    process: u32,
    stack: ManuallyDrop<StackMemory>,
}

/// Starts a thread, whose `body` is handed the means to reclaim it.
pub fn spawn<F: FnOnce(Running) + Send + 'static>(stack: StackMemory, body: F) -> io::Result<()> {
    extern "C" fn start<F: FnOnce(Running)>(launch: *mut c_void) -> *mut c_void {
        // SAFETY: `spawn` has given the box up.
        let (stack, body) = *unsafe { Box::from_raw(launch.cast::<(StackMemory, F)>()) };
        body(Running { stack: ManuallyDrop::new(stack), on_this_thread: std::marker::PhantomData });
        null_mut()
    }
    let bounds = stack.bounds();
    let launch = Box::into_raw(Box::new((stack, body)));
    let (mut attributes, mut id) = (MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are initialized first. The stack is the new thread's alone, and so is the box, if it starts.
    unsafe {
        libc::pthread_attr_init(attributes.as_mut_ptr());
        libc::pthread_attr_setstack(attributes.as_mut_ptr(), bounds.start as *mut c_void, bounds.len());
        let error = libc::pthread_create(&mut id, attributes.as_ptr(), start::<F>, launch.cast());
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        if error != 0 {
            drop(Box::from_raw(launch));
            return Err(io::Error::from_raw_os_error(error));
        }
    }
    Ok(())
}

/// The calling thread's own stack.
pub struct Running {
    stack: ManuallyDrop<StackMemory>,
    on_this_thread: std::marker::PhantomData<*const ()>,
}

impl Running {
    pub fn bounds(&self) -> std::ops::Range<usize> {
        self.stack.bounds()
    }

    /// For a thread that is about to end.
    pub fn finish(self) -> NativeThread {
        // SAFETY: it has no preconditions.
        NativeThread { id: unsafe { libc::pthread_self() }, process: std::process::id(), stack: self.stack }
    }
}

impl NativeThread {
    /// The stack, without most of its memory, once the thread is gone.
    pub fn reclaim(self) -> Result<StackMemory, Self> {
        /// What nearly every thread touches.
        const KEPT: usize = 64 << 10;
        // SAFETY: the thread is joinable, and a join that succeeds consumes the only record of it.
        if self.process == std::process::id() && unsafe { libc::pthread_tryjoin_np(self.id, null_mut()) } != 0 {
            return Err(self);
        }
        let bounds = self.stack.bounds();
        // SAFETY: nothing runs on the stack any more.
        unsafe { libc::madvise(bounds.start as *mut c_void, bounds.len().saturating_sub(KEPT), libc::MADV_DONTNEED) };
        Ok(ManuallyDrop::into_inner(self.stack))
    }
}
