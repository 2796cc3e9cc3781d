//! The calling convention of compiled code.
//!
//! `rdi` is `self`, `rsi` the block, `rax` the context, `rcx` the Proc of a block, and [`PARAMETER_REGISTERS`] the first
//! parameters. `rbp` is the caller's frame. The result is an `Outcome` in `rax`, and only `rbp` survives the call.

use std::arch::naked_asm;

use balas_bytecode::CodeKind;

use super::{PARAMETERS, interpret_call};
use crate::execution::CURRENT;
use crate::frame::Frame;
use crate::{Block, Context, Outcome, RProc, Value};

/// `rdx`, `r8`, `r9`, `r10`, `r11` and `rbx`, by their numbers.
pub const PARAMETER_REGISTERS: [u8; 6] = [2, 8, 9, 10, 11, 3];

/// # Safety
/// `entry` is compiled code that suits the arguments and the contents of `PARAMETERS`.
#[inline(always)]
pub(super) unsafe fn enter(
    receiver: Value,
    block: Block,
    context: Context,
    closure: Option<RProc>,
    entry: usize,
    caller: *const Frame,
) -> Outcome {
    #[unsafe(naked)]
    unsafe extern "C" fn trampoline(
        _: Value,
        _: Block,
        _: Context,
        _: Option<RProc>,
        _: usize,
        _: *const Frame,
    ) -> Outcome {
        naked_asm!(
            "push rbp; push rbx; push r12; push r13; push r14; push r15; push rax",
            "mov rbp, r9; mov r12, r8; mov rax, rdx",
            "mov rbx, [rip + {parameters}@GOTPCREL]",
            "mov rdx, [rbx]; mov r8, [rbx + 8]; mov r9, [rbx + 16]",
            "mov r10, [rbx + 24]; mov r11, [rbx + 32]; mov rbx, [rbx + 40]",
            "call r12",
            "pop rcx; pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp",
            "ret",
            parameters = sym PARAMETERS,
        )
    }
    // SAFETY: the caller's promise.
    unsafe { trampoline(receiver, block, context, closure, entry, caller) }
}

/// The entry of a body of this kind while it is not compiled.
pub fn interpreter_entry(kind: CodeKind) -> usize {
    #[unsafe(naked)]
    unsafe extern "C" fn block() {
        naked_asm!(
            "mov r12, [rip + {parameters}@GOTPCREL]",
            "mov [r12], rdx; mov [r12 + 8], r8; mov [r12 + 16], r9",
            "mov [r12 + 24], r10; mov [r12 + 32], r11; mov [r12 + 40], rbx",
            "mov r12, [rip + {current}@GOTPCREL]; mov [r12 + {frame}], rbp",
            "mov rdx, rax; jmp {interpret}@PLT",
            parameters = sym PARAMETERS,
            current = sym CURRENT,
            frame = const std::mem::offset_of!(crate::execution::Execution, frame),
            interpret = sym interpret_call,
        )
    }
    #[unsafe(naked)]
    unsafe extern "C" fn method() {
        naked_asm!("xor ecx, ecx; jmp {block}@PLT", block = sym block)
    }
    (if kind == CodeKind::Method { method as *const () } else { block as *const () }) as usize
}
