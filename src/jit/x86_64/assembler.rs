//! Operands, and the instruction sequences that move them.
//!
//! `rax`, `rcx` and `xmm15` are never allocated, so any sequence may use them. Float registers are numbered from 16.

use std::ops::Range;

use balas_machine::code_memory::CodeMemory;
use balas_vm::heap::Map;
use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};

pub const RAX: u8 = 0;
pub const RCX: u8 = 1;
pub const RDX: u8 = 2;
pub const RSP: u8 = 4;
pub const RBP: u8 = 5;
pub const FIRST_FLOAT: u8 = 16;
pub const FLOAT_SCRATCH: u8 = 31;

/// The registers of a C function's word arguments.
pub const C_ARGUMENTS: [u8; 6] = [7, 6, 2, 1, 8, 9];
/// `rbx` and `r12` to `r15`, which a C function preserves, as bits.
const C_PRESERVED: u32 = 1 << 3 | 0xf << 12;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operand {
    Register(u8),
    /// An offset from `rbp`.
    Slot(i32),
    Constant(i64),
}

impl Operand {
    pub fn immediate(self) -> Option<i32> {
        if let Self::Constant(bits) = self { bits.try_into().ok() } else { None }
    }
}

/// A condition code, by its number in the instruction set.
#[derive(Clone, Copy)]
pub struct Flag(u8);

impl Flag {
    pub const OVERFLOW: Self = Self(0);
    pub const BELOW: Self = Self(2);
    pub const ABOVE_OR_EQUAL: Self = Self(3);
    pub const ZERO: Self = Self(4);
    pub const NOT_ZERO: Self = Self(5);
    pub const ABOVE: Self = Self(7);
    pub const PARITY: Self = Self(10);
    pub const LESS: Self = Self(12);
    pub const GREATER_OR_EQUAL: Self = Self(13);
    pub const LESS_OR_EQUAL: Self = Self(14);
    pub const GREATER: Self = Self(15);

    pub fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}

macro_rules! asm {
    ($assembler:expr; $($code:tt)*) => {{
        let code = &mut $assembler.code;
        dynasmrt::dynasm!(code; .arch x64; $($code)*);
    }};
}

/// `op register, operand`, for any operand.
macro_rules! alu {
    ($assembler:expr; $op:ident $register:expr, $operand:expr) => {{
        let (register, operand): (u8, Operand) = ($register, $operand);
        match (operand, operand.immediate()) {
            (_, Some(bits @ -128..=127)) => $assembler.with_byte(stringify!($op), register, bits as i8),
            (_, Some(bits)) => asm!($assembler; $op Rq(register), DWORD bits),
            (Operand::Register(other), _) => asm!($assembler; $op Rq(register), Rq(other)),
            (Operand::Slot(offset), _) => asm!($assembler; $op Rq(register), QWORD [rbp + offset]),
            (Operand::Constant(bits), _) => {
                let pooled = $assembler.pooled(bits);
                asm!($assembler; $op Rq(register), QWORD [=>pooled]);
            }
        }
    }};
}

/// `op float_register, operand`, for any operand.
macro_rules! sse {
    ($assembler:expr; $op:ident $register:expr, $operand:expr) => {{
        let register: u8 = $register - FIRST_FLOAT;
        match $operand {
            Operand::Register(other) => asm!($assembler; $op Rx(register), Rx(other - FIRST_FLOAT)),
            Operand::Slot(offset) => asm!($assembler; $op Rx(register), QWORD [rbp + offset]),
            Operand::Constant(bits) => {
                let pooled = $assembler.pooled(bits);
                asm!($assembler; $op Rx(register), QWORD [=>pooled]);
            }
        }
    }};
}

pub(super) use {alu, asm, sse};

/// Machine code that has no address yet.
pub struct Relocatable {
    bytes: Vec<u8>,
    absolute: Vec<(usize, usize)>,
}

impl Relocatable {
    /// `None` if there is no room, or something is out of reach from there.
    pub fn load(self, memory: &mut CodeMemory) -> Option<Range<usize>> {
        let Self { mut bytes, absolute } = self;
        memory.add(bytes.len(), |address| {
            for (end, target) in absolute {
                let displacement = i32::try_from(target as i64 - (address + end) as i64).ok()?;
                bytes[end - 4..end].copy_from_slice(&displacement.to_le_bytes());
            }
            Some(bytes)
        })
    }
}

pub struct Assembler {
    pub code: VecAssembler<X64Relocation>,
    pool: Map<i64, DynamicLabel>,
    /// The ends of instructions whose last four bytes are a displacement to an absolute address.
    absolute: Vec<(usize, usize)>,
    /// Bytes to overwrite, where the assembler has no syntax for a computed opcode.
    opcodes: Vec<(usize, u8)>,
}

impl Assembler {
    pub fn new() -> Self {
        Self { code: VecAssembler::new(0), pool: Map::default(), absolute: Vec::new(), opcodes: Vec::new() }
    }

    pub fn offset(&self) -> usize {
        self.code.offset().0
    }

    pub fn label(&mut self) -> DynamicLabel {
        self.code.new_dynamic_label()
    }

    pub fn bind(&mut self, label: DynamicLabel) {
        asm!(self; =>label);
    }

    pub fn jump(&mut self, target: DynamicLabel) {
        asm!(self; jmp =>target);
    }

    pub fn jump_if(&mut self, flag: Flag, target: DynamicLabel) {
        self.opcodes.push((self.offset() + 1, 0x80 | flag.0));
        asm!(self; jo =>target);
    }

    /// `op register, byte`. The assembler would choose the long immediate for some of these.
    #[inline]
    pub fn with_byte(&mut self, op: &str, register: u8, byte: i8) {
        let group = ["add", "or", "adc", "sbb", "and", "sub", "xor", "cmp"].iter().position(|name| *name == op);
        let digit = group.expect("an arithmetic instruction") as u8;
        self.code.extend([0x48 | register >> 3, 0x83, 0xc0 | digit << 3 | register & 7, byte as u8]);
    }

    /// A constant in memory, after the code.
    pub fn pooled(&mut self, bits: i64) -> DynamicLabel {
        *self.pool.entry(bits).or_insert_with(|| self.code.new_dynamic_label())
    }

    /// Makes the instruction just emitted, which ends in a `rip`-relative displacement, refer to something in this library.
    pub fn refer_to(&mut self, address: usize) {
        self.absolute.push((self.offset(), address));
    }

    /// Calls a function of this library.
    pub fn call(&mut self, function: usize) {
        self.code.extend([0xe8, 0, 0, 0, 0]);
        self.refer_to(function);
    }

    pub fn jump_to(&mut self, address: usize) {
        self.code.extend([0xe9, 0, 0, 0, 0]);
        self.refer_to(address);
    }

    pub fn finish(mut self) -> Option<Relocatable> {
        asm!(self; .align 8);
        for (bits, label) in std::mem::take(&mut self.pool) {
            self.bind(label);
            self.code.push_i64(bits);
        }
        let mut bytes = self.code.finalize().ok()?;
        self.opcodes.into_iter().for_each(|(at, opcode)| bytes[at] = opcode);
        Some(Relocatable { bytes, absolute: self.absolute })
    }

    /// Loads a register of either kind. The flags are left as they are.
    pub fn load(&mut self, target: u8, source: Operand) {
        let float = target.wrapping_sub(FIRST_FLOAT);
        match (source, target >= FIRST_FLOAT) {
            (Operand::Register(same), _) if same == target => {}
            (Operand::Register(from @ FIRST_FLOAT..), true) => asm!(self; movaps Rx(float), Rx(from - FIRST_FLOAT)),
            (Operand::Register(from @ FIRST_FLOAT..), false) => asm!(self; movq Rq(target), Rx(from - FIRST_FLOAT)),
            (Operand::Register(from), true) => asm!(self; movq Rx(float), Rq(from)),
            (Operand::Register(from), false) => asm!(self; mov Rq(target), Rq(from)),
            (_, true) => sse!(self; movsd target, source),
            (Operand::Slot(offset), false) => self.load_from(target, RBP, offset),
            (Operand::Constant(bits), false) => match (u32::try_from(bits), source.immediate()) {
                (Ok(small), _) => asm!(self; mov Rd(target), small as i32),
                (_, Some(negative)) => asm!(self; mov Rq(target), DWORD negative),
                _ => asm!(self; mov Rq(target), QWORD bits),
            },
        }
    }

    pub fn load_from(&mut self, target: u8, base: u8, offset: i32) {
        match i8::try_from(offset) {
            Ok(near) => asm!(self; mov Rq(target), QWORD [BYTE Rq(base) + near]),
            Err(_) => asm!(self; mov Rq(target), QWORD [Rq(base) + offset]),
        }
    }

    /// The operand's register, which is `scratch` if it was in none.
    pub fn in_register(&mut self, operand: Operand, scratch: u8) -> u8 {
        let register = if let Operand::Register(register) = operand { register } else { scratch };
        self.load(register, operand);
        register
    }

    pub fn store(&mut self, base: u8, offset: i32, source: Operand, scratch: u8) {
        match (source, source.immediate(), i8::try_from(offset)) {
            (Operand::Register(from @ FIRST_FLOAT..), ..) => {
                asm!(self; movsd QWORD [Rq(base) + offset], Rx(from - FIRST_FLOAT))
            }
            (_, Some(bits), Ok(near)) => asm!(self; mov QWORD [BYTE Rq(base) + near], bits),
            (_, Some(bits), _) => asm!(self; mov QWORD [Rq(base) + offset], bits),
            (.., near) => match (self.in_register(source, scratch), near) {
                (from, Ok(near)) => asm!(self; mov QWORD [BYTE Rq(base) + near], Rq(from)),
                (from, _) => asm!(self; mov QWORD [Rq(base) + offset], Rq(from)),
            },
        }
    }

    /// Makes all the moves, each a target and a source, as if at once. It uses `rax` only to fill a slot.
    pub fn move_all(&mut self, mut moves: Vec<(Operand, Operand)>) {
        moves.retain(|(target, source)| target != source);
        while let Some(&(first_target, _)) = moves.first() {
            let is_read = |place: Operand| moves.iter().any(|(_, source)| *source == place);
            let Some(ready) = moves.iter().position(|(target, _)| !is_read(*target)) else {
                self.load(FLOAT_SCRATCH, first_target);
                moves
                    .iter_mut()
                    .filter(|(_, source)| *source == first_target)
                    .for_each(|(_, source)| *source = Operand::Register(FLOAT_SCRATCH));
                continue;
            };
            match moves.remove(ready) {
                (Operand::Register(target), source) => self.load(target, source),
                (Operand::Slot(offset), source) => self.store(RBP, offset, source, RAX),
                (Operand::Constant(_), _) => unreachable!("a move has a place as its target"),
            }
        }
    }

    /// Calls a function of this library, keeping the registers in the bit set `live`. The result is left in `rax`,
    /// or in `xmm15` if it is a float. The collector finds the kept values on the stack.
    pub fn call_keeping(&mut self, function: usize, words: &[Operand], floats: &[Operand], live: u32) {
        let saved: Vec<_> = (0..32).filter(|register| (live & !C_PRESERVED) >> register & 1 != 0).collect();
        let room = (8 * saved.len()).next_multiple_of(16) as i64;
        if room > 0 {
            alu!(self; sub RSP, Operand::Constant(room));
        }
        saved
            .iter()
            .zip((0..).step_by(8))
            .for_each(|(register, at)| self.store(RSP, at, Operand::Register(*register), RAX));
        let in_words = C_ARGUMENTS.into_iter().zip(words);
        let moves = in_words
            .chain((FIRST_FLOAT..).zip(floats))
            .map(|(register, source)| (Operand::Register(register), *source));
        self.move_all(moves.collect());
        self.call(function);
        if !floats.is_empty() {
            self.load(FLOAT_SCRATCH, Operand::Register(FIRST_FLOAT));
        }
        for (register, at) in saved.into_iter().zip((0..).step_by(8)) {
            match register.checked_sub(FIRST_FLOAT) {
                Some(float) => asm!(self; movsd Rx(float), QWORD [rsp + at]),
                None => self.load_from(register, RSP, at),
            }
        }
        if room > 0 {
            alu!(self; add RSP, Operand::Constant(room));
        }
    }
}
