//! Variadic functions under the x86-64 System V calling convention.
//!
//! Stable Rust cannot define one. So a variadic export is a naked function whose last parameter is an [`Ellipsis`], and
//! whose body, [`variadic!`], calls an ordinary function that takes `&mut VaList` in that place.

const INTEGER_AREA: u32 = 6 * 8;
const WHOLE_AREA: u32 = INTEGER_AREA + 8 * 16;

/// Stands for C's `...`; the header generator writes it so.
#[repr(transparent)]
pub struct Ellipsis(usize);

/// C's `va_list`. Only C and [`variadic!`] make one, so holding one proves that it describes a call in progress.
/// As in C, what the other arguments say about the list (a count, a format) is taken on trust.
#[repr(C)]
pub struct VaList {
    next_integer: u32,
    next_float: u32,
    on_stack: *const usize,
    registers: *const u8,
}

impl VaList {
    /// The next integer or pointer. The bits above a type narrower than a word are junk.
    #[inline]
    pub(crate) fn word(&mut self) -> usize {
        Self::take(&mut self.next_integer, INTEGER_AREA, 8, self.registers, &mut self.on_stack)
    }

    pub(crate) fn double(&mut self) -> f64 {
        f64::from_bits(Self::take(&mut self.next_float, WHOLE_AREA, 16, self.registers, &mut self.on_stack) as u64)
    }

    #[inline]
    fn take(offset: &mut u32, limit: u32, step: u32, registers: *const u8, on_stack: &mut *const usize) -> usize {
        let place = if *offset < limit {
            *offset += step;
            registers.wrapping_add((*offset - step) as usize).cast()
        } else {
            std::mem::replace(on_stack, on_stack.wrapping_add(1))
        };
        // SAFETY: the calling convention puts the next argument there, and the caller said that there is one.
        unsafe { place.read() }
    }
}

/// The body of a variadic export with so many fixed parameters, all integers or pointers.
macro_rules! variadic {
    (1, $body:path) => { variadic!(@ 8, "rsi", $body) };
    (2, $body:path) => { variadic!(@ 16, "rdx", $body) };
    (3, $body:path) => { variadic!(@ 24, "rcx", $body) };
    (4, $body:path) => { variadic!(@ 32, "r8", $body) };
    (5, $body:path) => { variadic!(@ 40, "r9", $body) };
    (@ $used:literal, $list:literal, $body:path) => {
        std::arch::naked_asm!(
            ".cfi_startproc",
            "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
            "mov rbp, rsp; .cfi_def_cfa_register rbp",
            "sub rsp, 208",
            "mov [rsp + 8], rsi; mov [rsp + 16], rdx; mov [rsp + 24], rcx; mov [rsp + 32], r8; mov [rsp + 40], r9",
            // `al` is the number of vector registers that hold arguments.
            "test al, al; jz 2f",
            "movaps [rsp + 48], xmm0; movaps [rsp + 64], xmm1; movaps [rsp + 80], xmm2; movaps [rsp + 96], xmm3",
            "movaps [rsp + 112], xmm4; movaps [rsp + 128], xmm5; movaps [rsp + 144], xmm6; movaps [rsp + 160], xmm7",
            "2: mov dword ptr [rsp + 176], {used}; mov dword ptr [rsp + 180], 48",
            "lea rax, [rbp + 16]; mov [rsp + 184], rax; mov [rsp + 192], rsp",
            concat!("lea ", $list, ", [rsp + 176]"),
            "call {body}",
            "leave; .cfi_def_cfa rsp, 8",
            "ret",
            ".cfi_endproc",
            used = const $used,
            body = sym $body,
        )
    };
}
pub(crate) use variadic;
