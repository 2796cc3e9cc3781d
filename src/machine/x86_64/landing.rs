//! Calls into C that the callee can leave at once, skipping its own frames.
//!
//! A landing point is two words on the stack: the previous landing point, and the address to resume at. The code
//! there finds everything else from the stack pointer, so compiled code can make one with two stores.

use std::arch::naked_asm;

/// The most arguments that [`call_with_landing`] passes.
pub const MAX_C_ARGUMENTS: usize = 16;

#[repr(C)]
pub struct Landing {
    pub previous: *const Landing,
    pub resume: usize,
}

/// Calls `function` with `count` word arguments, with `*chain` pointing to a new landing point meanwhile.
/// Returns its result, or the word given to [`land`].
///
/// # Safety
/// `function` takes those arguments. `arguments` has at least six readable words, and `count` is at most 16.
#[unsafe(naked)]
pub unsafe extern "C" fn call_with_landing(
    function: *const (),
    arguments: *const usize,
    count: usize,
    chain: *mut *const Landing,
) -> usize {
    naked_asm!(
        ".cfi_startproc",
        "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
        "mov rbp, rsp; .cfi_def_cfa_register rbp",
        "push rbx; push r12; push r13; push r14; push r15",
        ".cfi_offset rbx, -24; .cfi_offset r12, -32; .cfi_offset r13, -40; .cfi_offset r14, -48; .cfi_offset r15, -56",
        "push rcx; lea rax, [rip + 4f]; push rax; push qword ptr [rcx]",
        "mov [rcx], rsp",
        "mov r11, rdi; mov r10, rsi",
        "cmp rdx, 6; ja 5f",
        "2: mov rdi, [r10]; mov rsi, [r10 + 8]; mov rdx, [r10 + 16]",
        "mov rcx, [r10 + 24]; mov r8, [r10 + 32]; mov r9, [r10 + 40]",
        "xor eax, eax; call r11",
        "3: mov rcx, [rbp - 48]; mov rdx, [rbp - 64]; mov [rcx], rdx",
        ".cfi_remember_state",
        "leave; .cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_restore_state",
        // Landed: the skipped frames did not restore the registers that they saved.
        "4: lea rbp, [rsp + 64]",
        "mov rbx, [rbp - 8]; mov r12, [rbp - 16]; mov r13, [rbp - 24]; mov r14, [rbp - 32]; mov r15, [rbp - 40]",
        "jmp 3b",
        // Arguments past the sixth go on the stack, which must stay aligned.
        "5: test dl, 1; jz 6f; push rax",
        "6: push qword ptr [r10 + 8 * rdx - 8]; dec rdx; cmp rdx, 6; ja 6b",
        "jmp 2b",
        ".cfi_endproc",
    )
}

/// Makes the call that recorded `landing` return `result`.
///
/// # Safety
/// That call is in progress on this stack, and no frame in between has anything to drop.
#[unsafe(naked)]
pub unsafe extern "C" fn land(landing: *const Landing, result: usize) -> ! {
    naked_asm!("mov rsp, rdi; mov rax, rsi; jmp qword ptr [rsp + 8]")
}
