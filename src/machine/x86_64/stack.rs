//! The machine stack: its bounds, its registers, and space on it whose size is known only at run time.

use std::arch::{asm, naked_asm};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Range;

#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: reads a register.
    unsafe { asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// A number that no other living thread has: the address of its control block.
#[inline(always)]
pub fn thread_pointer() -> usize {
    let pointer;
    // SAFETY: the ABI keeps the block's own address in its first word.
    unsafe { asm!("mov {}, fs:0", out(reg) pointer, options(readonly, nostack, preserves_flags)) };
    pointer
}

/// The addresses of the calling thread's stack.
pub fn thread_stack() -> Range<usize> {
    let (mut attributes, mut low, mut size) = (MaybeUninit::uninit(), std::ptr::null_mut(), 0);
    // SAFETY: the attributes are initialized by the first call, which is checked, and destroyed by the last.
    unsafe {
        assert!(libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0, "no stack bounds");
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut low, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    low as usize..low as usize + size
}

/// As [`thread_stack`], but the stack that the process started on is first made `factor` times as large and then
/// `more` bytes larger, as far as there is room below it. The limit that child processes inherit does not change.
pub fn enlarged_thread_stack(factor: usize, more: usize) -> Range<usize> {
    let stack = thread_stack();
    let usual = Some(stack.len().saturating_mul(factor - 1)).filter(|extra| *extra <= 1 << 30);
    let enlarged = |extra| extend(&stack, extra);
    usual.and_then(|usual| enlarged(usual + more).or_else(|| enlarged(usual))).unwrap_or(stack)
}

fn extend(stack: &Range<usize>, extra: usize) -> Option<Range<usize>> {
    const GUARD: usize = 64 << 10;
    let guard = stack.start.checked_sub(extra + GUARD)?;
    let flags =
        libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK | libc::MAP_FIXED_NOREPLACE;
    // SAFETY: the far end of the stack is unused, and the flags forbid replacing an existing mapping.
    let is_enlarged = unsafe {
        // The kernel grows a stack only into free space, so it must reach its limit first. A system call that writes
        // there fails where a store would fault.
        libc::gettid() == libc::getpid()
            && libc::getrlimit(libc::RLIMIT_STACK, stack.start as *mut _) == 0
            && libc::mmap(guard as *mut _, GUARD + extra, libc::PROT_NONE, flags, -1, 0) as usize == guard
            && libc::mprotect((guard + GUARD) as *mut _, extra, libc::PROT_READ | libc::PROT_WRITE) == 0
    };
    is_enlarged.then_some(guard + GUARD..stack.end)
}

/// A closure and room for its result, in a form that assembly can call.
struct Thunk<F, R> {
    body: ManuallyDrop<F>,
    result: MaybeUninit<R>,
}

type Entry = unsafe extern "C" fn(*mut (), *mut usize);

#[inline(always)]
fn run_thunk<F: FnOnce(*mut usize) -> R, R>(body: F, trampoline: impl FnOnce(*mut (), Entry)) -> R {
    unsafe extern "C" fn enter<F: FnOnce(*mut usize) -> R, R>(thunk: *mut (), pointer: *mut usize) {
        // SAFETY: called once, with the thunk below.
        let thunk = unsafe { &mut *thunk.cast::<Thunk<F, R>>() };
        // SAFETY: as above.
        thunk.result.write(unsafe { ManuallyDrop::take(&mut thunk.body) }(pointer));
    }
    let mut thunk = Thunk { body: ManuallyDrop::new(body), result: MaybeUninit::uninit() };
    trampoline((&raw mut thunk).cast(), enter::<F, R>);
    // SAFETY: each trampoline calls its entry exactly once.
    unsafe { thunk.result.assume_init() }
}

/// Calls `body` with the address of `count` uninitialized words on the stack.
///
/// # Safety
/// The stack has room for them: nothing probes the pages in between.
#[inline(always)]
pub unsafe fn with_stack_words<R>(count: usize, body: impl FnOnce(*mut usize) -> R) -> R {
    #[unsafe(naked)]
    unsafe extern "C" fn reserve(thunk: *mut (), entry: Entry, bytes: usize) {
        naked_asm!(
            ".cfi_startproc",
            "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
            "mov rbp, rsp; .cfi_def_cfa_register rbp",
            "sub rsp, rdx; and rsp, -16",
            "mov rax, rsi; mov rsi, rsp; call rax",
            "leave; .cfi_def_cfa rsp, 8",
            "ret",
            ".cfi_endproc",
        )
    }
    // SAFETY: the caller promises the room.
    run_thunk(body, |thunk, entry| unsafe { reserve(thunk, entry, count * 8) })
}

/// Calls `body` on the stack below `top`, and gives it the address below which the calling stack is free.
///
/// # Safety
/// Nothing else uses the memory below `top` meanwhile, and there is enough of it.
#[inline(always)]
pub unsafe fn on_stack<R>(top: usize, body: impl FnOnce(usize) -> R) -> R {
    #[unsafe(naked)]
    unsafe extern "C" fn relocate(thunk: *mut (), entry: Entry, top: usize) {
        naked_asm!(
            ".cfi_startproc",
            "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
            "mov rbp, rsp; .cfi_def_cfa_register rbp",
            "and rdx, -16; mov rsp, rdx",
            "mov rax, rsi; mov rsi, rbp; call rax",
            "leave; .cfi_def_cfa rsp, 8",
            "ret",
            ".cfi_endproc",
        )
    }
    // SAFETY: the caller's promise.
    run_thunk(|left| body(left as usize), |thunk, entry| unsafe { relocate(thunk, entry, top) })
}

/// Calls `body` with an address from which the stack holds every value that the callers still need, registers included.
#[inline(always)]
pub fn with_spilled_registers<R>(body: impl FnOnce(*mut usize) -> R) -> R {
    #[unsafe(naked)]
    unsafe extern "C" fn spill(thunk: *mut (), entry: Entry) {
        naked_asm!(
            ".cfi_startproc",
            "push rbx; push rbp; push r12; push r13; push r14; push r15; push rdi; .cfi_adjust_cfa_offset 56",
            "mov rax, rsi; mov rsi, rsp; call rax",
            "add rsp, 56; .cfi_adjust_cfa_offset -56",
            "ret",
            ".cfi_endproc",
        )
    }
    // SAFETY: an ordinary call, with some words pushed around it.
    run_thunk(body, |thunk, entry| unsafe { spill(thunk, entry) })
}
