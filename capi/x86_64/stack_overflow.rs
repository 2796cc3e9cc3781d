//! Turns endless recursion inside C, which checks no stack limit, into SystemStackError.
//!
//! The fault handler runs on a stack of its own. If the faulting code is a C method at the end of Ruby's stack, it
//! resumes just below the innermost landing point, in a function that raises. Any other fault goes to the handler that
//! was there before.

use std::mem::{self, MaybeUninit};
use std::ptr;
use std::sync::OnceLock;

use balas_vm::execution::CURRENT;
use libc::{REG_RIP, REG_RSP, SIGSEGV};

use crate::prelude::*;

const HANDLER_STACK_SIZE: usize = 64 << 10;
/// How far past the limit a fault may be and still count: the VM's reserve, and one large C frame.
const MAX_OVERSHOOT: usize = 16 << 20;

static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

/// A thread's stack for signal handlers.
struct HandlerStack(Box<[MaybeUninit<u8>]>);

impl HandlerStack {
    /// `None` if the host has given this thread one.
    fn install() -> Option<HandlerStack> {
        let mut current = libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: 0, ss_size: 0 };
        // SAFETY: it only fills in `current`.
        unsafe { libc::sigaltstack(ptr::null(), &mut current) };
        (current.ss_flags & libc::SS_DISABLE != 0).then(|| {
            let mut stack = HandlerStack(Box::new_uninit_slice(HANDLER_STACK_SIZE));
            stack.announce(0);
            stack
        })
    }

    fn announce(&mut self, flags: c_int) {
        let stack = libc::stack_t { ss_sp: self.0.as_mut_ptr().cast(), ss_flags: flags, ss_size: self.0.len() };
        // SAFETY: the memory stays until `drop` has withdrawn it.
        unsafe { libc::sigaltstack(&stack, ptr::null_mut()) };
    }
}

impl Drop for HandlerStack {
    fn drop(&mut self) {
        self.announce(libc::SS_DISABLE);
    }
}

/// Guards the calling thread.
#[primitive]
pub(crate) fn guard_c_stack() {
    if balas_core::signal::hosted::are_withheld() {
        return;
    }
    thread_local!(static STACK: Option<HandlerStack> = HandlerStack::install());
    STACK.with(|_| ());
    PREVIOUS.get_or_init(|| {
        // SAFETY: all zeros is a `sigaction`, and the handler has the signature that SA_SIGINFO asks for.
        unsafe {
            let (mut action, mut previous) = (mem::zeroed::<libc::sigaction>(), mem::zeroed());
            action.sa_sigaction = on_fault as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(SIGSEGV, &action, &mut previous);
            previous
        }
    });
}

extern "C" fn on_fault(_signal: c_int, info: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    let registers = &mut context.uc_mcontext.gregs;
    // SAFETY: a fault has an address.
    let (address, stack_pointer) = (unsafe { info.si_addr() } as usize, registers[REG_RSP as usize] as usize);
    let is_past_limit = |at: usize| (1..MAX_OVERSHOOT).contains(&CURRENT.stack_limit.get().wrapping_sub(at));
    // Only the lock's holder can be on the stack that `CURRENT` describes.
    if is_past_limit(address) && is_past_limit(stack_pointer) && is_in_c_call() {
        // As at the start of a function, the stack is one word short of aligned.
        registers[REG_RSP as usize] = ((CURRENT.landing.get() as usize - 128) & !15) as i64 - 8;
        registers[REG_RIP as usize] = raise_overflow as *const () as i64;
    } else if let Some(previous) = PREVIOUS.get() {
        // SAFETY: it was installed before. A fault happens again on return; a signal that was sent is sent again.
        unsafe {
            libc::sigaction(SIGSEGV, previous, ptr::null_mut());
            if info.si_code <= 0 {
                libc::raise(SIGSEGV);
            }
        }
    }
}

/// Whether no Ruby frame and no collection has begun since the innermost call into C.
fn is_in_c_call() -> bool {
    let (landing, frame) = (CURRENT.landing.get() as usize, CURRENT.frame.get() as usize);
    landing != 0 && (frame == 0 || landing < frame) && balas_gc::running().is_none()
}

extern "C" fn raise_overflow() -> ! {
    fail(|_| Ok(err!(SystemStackError, "stack level too deep")))
}
