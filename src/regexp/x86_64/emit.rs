//! The machine code for each op. Only caller-saved registers are used, so entering the code costs a few loads.
//!
//! To fail is to pop an entry and jump to its handler. The handlers that restore registers come last in the code,
//! which is how a cut tells them from choices.

use std::mem::offset_of;

use balas_encoding::CType;
use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler, dynasm};

use super::{Context, GAVE_UP, STACK_FULL, StackEntry, refuel, slow_op};
use crate::matcher::UNSET;
use crate::prefilter::Prefilter;
use crate::program::{END, Layout, Op, Pc, Program, Register, Set, TRY_FIRST, TRY_SECOND, Verdict};
use crate::tree::{Assertion, UNBOUNDED};

macro_rules! asm {
    ($emitter:expr; $($code:tt)*) => {
        dynasm!($emitter.code
            ; .arch x64
            ; .alias context, rdi
            ; .alias at, rsi
            ; .alias fuel, rdx
            ; .alias text, r8
            ; .alias len, r9
            ; .alias top, r10
            ; .alias registers, r11
            ; $($code)*
        )
    };
}

macro_rules! field {
    ($name:ident) => {
        offset_of!(Context, $name) as i32
    };
}

const ENTRY: i32 = size_of::<StackEntry>() as i32;
const VECTOR: i32 = 16;

/// 1 for the bytes of ASCII word characters; 2 for those that are not ASCII.
static WORD_BYTES: [u8; 256] = {
    let (mut table, mut byte) = ([2; 256], 0);
    while byte < 0x80 {
        table[byte] = CType::Word.matches_ascii(byte as u8) as u8;
        byte += 1;
    }
    table
};

/// Code that is kept out of the main line.
enum Stub {
    Resume(Pc),
    /// Gives back from the run at this op, by this table.
    Retreat(Pc, u32),
    SlowOp(Pc),
    SlowRun(Pc, DynamicLabel),
    Vector([u8; 16]),
    Verdicts(Box<[Verdict; 256]>),
}

struct Emitter<'a> {
    code: VecAssembler<X64Relocation>,
    program: &'a Program,
    ops: Vec<DynamicLabel>,
    stubs: Vec<(DynamicLabel, Stub)>,
    /// Handlers that restore this many registers from this one on.
    restorers: Vec<(DynamicLabel, Register, u32)>,
}

pub(super) fn assemble(program: &Program, prefilter: &Prefilter) -> Option<Vec<u8>> {
    let mut code = VecAssembler::new(0);
    let ops = program.ops.iter().map(|_| code.new_dynamic_label()).collect();
    let mut emitter = Emitter { code, program, ops, stubs: Vec::new(), restorers: Vec::new() };
    emitter.prologue(prefilter);
    for (pc, &op) in program.ops.iter().enumerate() {
        let label = emitter.ops[pc];
        asm!(emitter; =>label);
        emitter.op(pc as Pc, op);
    }
    emitter.shared_routines();
    emitter.out_of_line();
    emitter.code.finalize().ok()
}

fn slot(register: Register) -> i32 {
    register as i32 * 8
}

impl Emitter<'_> {
    fn label(&self, pc: Pc) -> DynamicLabel {
        self.ops[pc as usize]
    }

    fn stub(&mut self, stub: Stub) -> DynamicLabel {
        let label = self.code.new_dynamic_label();
        self.stubs.push((label, stub));
        label
    }

    /// Sets up, and then leads from each failed attempt to the next position whose byte can start a match.
    fn prologue(&mut self, prefilter: &Prefilter) {
        asm!(self
            ; mov text, [context + field!(bytes)]
            ; mov len, [context + field!(len)]
            ; mov registers, [context + field!(registers)]
            ; mov top, [context + field!(stack)]
            ; mov fuel, [context + field!(fuel)]
            ; lea rax, [->mismatch]
            ; mov [top], rax
        );
        for register in 2..self.program.capture_registers {
            asm!(self; mov QWORD [registers + slot(register as Register)], UNSET as i32);
        }
        let attempts = prefilter.blind_attempts();
        asm!(self; mov QWORD [context + field!(attempts_left)], attempts.max(1) as i32);
        if attempts > 0 {
            asm!(self; cmp at, [context + field!(last)]; jb ->advance)
        }
        asm!(self; jmp ->attempt; ->mismatch:; mov at, [context + field!(start)]);
        if prefilter.anchor == Some(Assertion::TextStart) {
            asm!(self; jmp ->no_match);
        }
        asm!(self; cmp at, [context + field!(last)]; jae ->no_match; cmp at, len; jae ->no_match; inc at; ->advance:);
        // Without blind attempts, it is enough to reach the next character.
        let stops = if attempts > 0 { self.program.first } else { self.program.boundaries() };
        let skipped = std::array::from_fn(|byte| if stops.contains(byte) { Verdict::Out } else { Verdict::In });
        let (found, table) = (self.code.new_dynamic_label(), self.stub(Stub::Verdicts(Box::new(skipped))));
        if !stops.contains(END) {
            self.run_by_vectors(&skipped, found);
        }
        asm!(self
            ; lea rcx, [=>table]
            ; dec at
            ; again:
            ; inc at
            ; cmp at, len
            ; jae =>found
            ; movzx eax, BYTE [text + at]
            ; cmp BYTE [rcx + rax], Verdict::In as i8
            ; je <again
            ; =>found
            ; cmp at, [context + field!(last)]
            ; ja ->no_match
            ; ->attempt:
            ; mov [context + field!(start)], at
            ; dec QWORD [context + field!(attempts_left)]
            ; js ->give_up
            ; mov [registers], at
            ; add top, ENTRY
        );
    }

    fn shared_routines(&mut self) {
        asm!(self
            ; ->fail:
            ; dec fuel
            ; js >empty
            ; ->pop:
            ; sub top, ENTRY
            ; jmp QWORD [top]
            ; empty:
            ; mov rax, QWORD refuel as *const () as i64
            ; call ->call_rust
            ; jne ->pop
            ; ->give_up:
            ; mov rax, GAVE_UP as i32
            ; jmp ->leave
            ; ->stack_full:
            ; mov rax, STACK_FULL as i32
            ; jmp ->leave
            ; ->no_match:
            ; mov rax, UNSET as i32
            ; ->leave:
            ; mov [context + field!(fuel)], fuel
            ; ret

            // Calls rax with the context, the position and ecx, and compares the result with `UNSET`.
            ; ->call_rust:
            ; mov [context + field!(fuel)], fuel
            ; push context
            ; push at
            ; push top
            ; push registers
            ; mov edx, ecx
            ; call rax
            ; pop registers
            ; pop top
            ; pop at
            ; pop context
            ; mov text, [context + field!(bytes)]
            ; mov len, [context + field!(len)]
            ; mov fuel, [context + field!(fuel)]
            ; cmp rax, UNSET as i32
            ; ret

            ; .align 16
            ; ->low_nibbles:
            ; .bytes [0x0f; 16]
            ; ->row_bits:
            ; .bytes [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]
        );
    }

    fn out_of_line(&mut self) {
        for (label, stub) in std::mem::take(&mut self.stubs) {
            if let Stub::Vector(_) = stub {
                asm!(self; .align 16);
            }
            asm!(self; =>label);
            match stub {
                Stub::Resume(pc) => asm!(self; mov at, [top + 8]; jmp =>self.ops[pc as usize]),
                Stub::Retreat(pc, table) => self.retreat(pc, table),
                Stub::SlowOp(pc) => {
                    self.slow_op(pc);
                    asm!(self; jmp =>self.ops[pc as usize + 1]);
                }
                Stub::SlowRun(pc, done) => {
                    asm!(self; mov at, [top + 8]);
                    self.slow_op(pc);
                    asm!(self; mov rax, [context + field!(floor)]; jmp =>done);
                }
                Stub::Vector(bytes) => self.code.extend(bytes),
                Stub::Verdicts(verdicts) => self.code.extend(verdicts.map(|verdict| verdict as u8)),
            }
        }
        asm!(self; ->restorers:);
        for (label, first, count) in std::mem::take(&mut self.restorers) {
            asm!(self; =>label);
            for index in 0..count {
                asm!(self; mov rax, [top + slot(1 + index)]; mov [registers + slot(first + index)], rax);
            }
            asm!(self; sub top, ENTRY; jmp QWORD [top]);
        }
    }

    /// Completes the entry at `top`, whose two words are already written.
    fn push(&mut self, handler: DynamicLabel) {
        asm!(self; lea rcx, [=>handler]; mov [top], rcx; add top, ENTRY);
    }

    fn log(&mut self, first: Register, count: u32) {
        for index in 0..count {
            asm!(self; mov rax, [registers + slot(first + index)]; mov [top + slot(1 + index)], rax);
        }
        let handler = self.code.new_dynamic_label();
        self.restorers.push((handler, first, count));
        self.push(handler);
    }

    fn slow_op(&mut self, pc: Pc) {
        asm!(self
            ; mov ecx, pc as i32
            ; mov rax, QWORD slow_op as *const () as i64
            ; call ->call_rust
            ; je ->fail
            ; mov at, rax
        );
    }

    fn table_in_rcx<T>(&mut self, table: &[T]) {
        asm!(self; mov rcx, QWORD table.as_ptr() as i64);
    }

    fn op(&mut self, pc: Pc, op: Op) {
        let program = self.program;
        match op {
            Op::Match => {
                // `\K` in a look-ahead can put the start after the end.
                asm!(self
                    ; mov [registers + slot(1)], at
                    ; cmp at, [registers]
                    ; cmova at, [registers]
                    ; mov [registers], at
                    ; mov rax, [context + field!(start)]
                    ; mov [context + field!(fuel)], fuel
                    ; ret
                );
            }
            Op::Fail => asm!(self; jmp ->fail),
            Op::Byte(byte) => self.literal(&[byte]),
            Op::Literal(index) => self.literal(&program.literals[index as usize]),
            Op::Set(set) => self.set(pc, &program.sets[set as usize]),
            Op::Run { set, min, max, retreat } => self.run(pc, &program.sets[set as usize], (min, max), retreat),
            Op::Assert(assertion) => self.assertion(pc, assertion),
            Op::Back(chars) if program.layout != Layout::Utf8 => {
                asm!(self; mov eax, chars as i32; sub at, rax; jb ->fail);
            }
            Op::Jump(to) if to <= pc => asm!(self
                ; dec fuel
                ; cmp top, [context + field!(stack_limit)]
                ; jb =>self.ops[to as usize]
                ; jmp ->stack_full
            ),
            Op::Jump(to) => asm!(self; jmp =>self.ops[to as usize]),
            Op::Branch { first, second, table } => self.branch(pc, first, second, table),
            Op::Open { group, undo } => {
                if undo {
                    self.log(group * 2, 2);
                    asm!(self; mov QWORD [registers + slot(group * 2 + 1)], UNSET as i32);
                }
                asm!(self; mov [registers + slot(group * 2)], at);
            }
            Op::Close(group) => asm!(self; mov [registers + slot(group * 2 + 1)], at),
            Op::JumpIfUnset { group, to } => {
                asm!(self; cmp QWORD [registers + slot(group * 2 + 1)], UNSET as i32; je =>self.ops[to as usize]);
            }
            Op::SavePosition(register) => {
                self.log(register, 1);
                asm!(self; mov [registers + slot(register)], at);
            }
            Op::ExitIfEmpty { start, exit, .. } => {
                asm!(self; cmp at, [registers + slot(start)]; je =>self.ops[exit as usize]);
            }
            Op::ResetCount(count) => {
                self.log(count, 1);
                asm!(self; mov QWORD [registers + slot(count)], 0);
            }
            Op::Increment(count) => {
                self.log(count, 1);
                asm!(self; inc QWORD [registers + slot(count)]);
            }
            Op::JumpIfBelow { count, limit, to } => {
                asm!(self; cmp QWORD [registers + slot(count)], limit as i32; jb =>self.ops[to as usize]);
            }
            Op::Enter { mark, .. } => {
                asm!(self; mov [registers + slot(mark)], top; mov [registers + slot(mark + 1)], at)
            }
            Op::Cut { mark, rewind } => self.cut(pc, mark, rewind),
            _ => self.slow_op(pc),
        }
    }

    fn literal(&mut self, bytes: &[u8]) {
        asm!(self; lea rax, [at + bytes.len() as i32]; cmp rax, len; ja ->fail);
        let mut offset = 0;
        let (words, tail) = bytes.as_chunks::<4>();
        for &word in words {
            asm!(self; cmp DWORD [text + at + offset], i32::from_le_bytes(word); jne ->fail);
            offset += 4;
        }
        for &byte in tail {
            asm!(self; cmp BYTE [text + at + offset], byte as i8; jne ->fail);
            offset += 1;
        }
        asm!(self; mov at, rax);
    }

    fn set(&mut self, pc: Pc, set: &Set) {
        asm!(self; cmp at, len; jae ->fail; movzx eax, BYTE [text + at]);
        self.table_in_rcx(&set.verdicts);
        asm!(self; cmp BYTE [rcx + rax], Verdict::In as i8; jb ->fail);
        if !set.is_bytewise {
            let slow = self.stub(Stub::SlowOp(pc));
            asm!(self; ja =>slow);
        }
        asm!(self; inc at);
    }

    fn run(&mut self, pc: Pc, set: &Set, (min, max): (u32, u32), retreat: Option<u32>) {
        let (stopped, done) = (self.code.new_dynamic_label(), self.code.new_dynamic_label());
        // The free entry at `top` holds the start, and the end that the run may not pass.
        asm!(self; mov [top + 8], at);
        if max == UNBOUNDED {
            self.run_by_vectors(&set.verdicts, stopped);
        } else {
            asm!(self; lea rax, [at + max as i32]; cmp rax, len; cmova rax, len; mov [top + 16], rax);
        }
        self.table_in_rcx(&set.verdicts);
        asm!(self; dec at; again:; inc at);
        if max == UNBOUNDED {
            asm!(self; cmp at, len)
        } else {
            asm!(self; cmp at, [top + 16])
        }
        asm!(self
            ; jae =>stopped
            ; movzx eax, BYTE [text + at]
            ; cmp BYTE [rcx + rax], Verdict::In as i8
            ; je <again
        );
        if !set.is_bytewise {
            let slow = self.stub(Stub::SlowRun(pc, done));
            asm!(self; ja =>slow);
        }
        asm!(self; =>stopped; mov rax, [top + 8]; add fuel, rax; sub fuel, at);
        if min > 0 {
            asm!(self; add rax, min as i32; cmp at, rax; jb ->fail);
        }
        asm!(self; =>done);
        if let Some(table) = retreat {
            asm!(self; mov [top + 8], rax; mov [top + 16], at);
            let handler = self.stub(Stub::Retreat(pc, table));
            self.push(handler);
        }
    }

    /// Skips members sixteen at a time, which also spares a short run the mispredicted end of a loop. Jumps to `stopped`
    /// at a byte that is known to end the run; otherwise leaves the rest to the loop that follows.
    fn run_by_vectors(&mut self, verdicts: &[Verdict; 256], stopped: DynamicLabel) {
        // The lookup finds only ASCII bytes, so it looks for whichever side of the set has no others.
        let finds_members = verdicts[0x80..].iter().any(|&verdict| verdict != Verdict::In);
        let is_exact = !finds_members || verdicts[0x80..].iter().all(|&verdict| verdict == Verdict::Out);
        let mut columns = [0u8; 16];
        for byte in (0..0x80).filter(|&byte| (verdicts[byte] == Verdict::In) == finds_members) {
            columns[byte % 16] |= 1 << (byte / 16);
        }
        let columns = self.stub(Stub::Vector(columns));
        asm!(self
            ; sub at, VECTOR
            ; again:
            ; add at, VECTOR
            ; lea rax, [at + VECTOR]
            ; cmp rax, len
            ; ja >tail
            ; movdqu xmm0, [text + at]
            ; movdqa xmm1, [=>columns]
            ; pshufb xmm1, xmm0
            ; psrlw xmm0, 4
            ; pand xmm0, [->low_nibbles]
            ; movdqa xmm2, [->row_bits]
            ; pshufb xmm2, xmm0
            ; pand xmm1, xmm2
            ; pxor xmm2, xmm2
            ; pcmpeqb xmm1, xmm2
            ; pmovmskb eax, xmm1
        );
        if finds_members {
            asm!(self; test eax, eax)
        } else {
            asm!(self; xor eax, 0xffff)
        }
        asm!(self; jz <again; bsf eax, eax; add at, rax);
        if is_exact {
            asm!(self; jmp =>stopped);
        }
        asm!(self; tail:);
    }

    fn retreat(&mut self, pc: Pc, table: u32) {
        self.table_in_rcx(&self.program.tables[table as usize]);
        asm!(self
            ; mov at, [top + 16]
            ; again:
            ; cmp at, [top + 8]
            ; jbe ->fail
            ; dec at
            ; movzx eax, BYTE [text + at]
            ; cmp BYTE [rcx + rax], 0
            ; je <again
            ; mov [top + 16], at
            ; add top, ENTRY
            ; jmp =>self.ops[pc as usize + 1]
        );
    }

    fn branch(&mut self, pc: Pc, first: Pc, second: Pc, table: u32) {
        let table = &self.program.tables[table as usize];
        let (first_label, second_label) = (self.label(first), self.label(second));
        asm!(self; mov eax, END as i32; cmp at, len; jae >at_end; movzx eax, BYTE [text + at]; at_end:);
        self.table_in_rcx(table);
        // Where neither way can succeed, the second is left to fail by itself.
        asm!(self; movzx eax, BYTE [rcx + rax]; test al, TRY_FIRST as i8; jz =>second_label);
        if table.contains(&(TRY_FIRST | TRY_SECOND)) {
            asm!(self; test al, TRY_SECOND as i8; jz =>first_label; mov [top + 8], at);
            let handler = self.stub(Stub::Resume(second));
            self.push(handler);
        }
        if first != pc + 1 {
            asm!(self; jmp =>first_label);
        }
    }

    fn cut(&mut self, pc: Pc, mark: Register, rewind: bool) {
        let is_entry = |op: &&Op| matches!(op, Op::Enter { mark: entered, .. } if *entered == mark);
        let mut body = self.program.ops[..pc as usize].iter().rev().take_while(|op| !is_entry(op));
        if body.any(|op| matches!(op, Op::Open { undo: true, .. } | Op::SavePosition(_) | Op::ResetCount(_))) {
            asm!(self
                ; mov rcx, top
                ; mov top, [registers + slot(mark)]
                ; mov [context + field!(floor)], rcx
                ; lea rcx, [top - ENTRY]
                ; again:
                ; add rcx, ENTRY
                ; cmp rcx, [context + field!(floor)]
                ; jae >done
                ; lea rax, [->restorers]
                ; cmp rax, [rcx]
                ; ja <again
                ; movdqu xmm0, [rcx]
                ; mov rax, [rcx + 16]
                ; movdqu [top], xmm0
                ; mov [top + 16], rax
                ; add top, ENTRY
                ; jmp <again
                ; done:
            );
        } else {
            asm!(self; mov top, [registers + slot(mark)]);
        }
        if rewind {
            asm!(self; mov at, [registers + slot(mark + 1)]);
        }
    }

    fn assertion(&mut self, pc: Pc, assertion: Assertion) {
        let next = self.label(pc + 1);
        match assertion {
            Assertion::TextStart => asm!(self; test at, at; jnz ->fail),
            Assertion::TextEnd => asm!(self; cmp at, len; jne ->fail),
            Assertion::SearchStart => asm!(self; cmp at, [context + field!(search_start)]; jne ->fail),
            Assertion::LineStart => asm!(self
                ; test at, at
                ; jz =>next
                ; cmp at, len
                ; jae ->fail
                ; cmp BYTE [text + at - 1], b'\n' as i8
                ; jne ->fail
            ),
            Assertion::LineEnd | Assertion::LastLineEnd => {
                asm!(self; cmp at, len; jae =>next; cmp BYTE [text + at], b'\n' as i8; jne ->fail);
                if assertion == Assertion::LastLineEnd {
                    asm!(self; lea rax, [at + 1]; cmp rax, len; jne ->fail);
                }
            }
            Assertion::WordBoundary { negated, .. } => {
                let slow = self.stub(Stub::SlowOp(pc));
                self.table_in_rcx(&WORD_BYTES);
                // The two classes end up in two bits each of al.
                asm!(self
                    ; xor eax, eax
                    ; test at, at
                    ; jz >after
                    ; movzx eax, BYTE [text + at - 1]
                    ; movzx eax, BYTE [rcx + rax]
                    ; after:
                    ; cmp at, len
                    ; jae >compare
                    ; movd xmm0, eax
                    ; movzx eax, BYTE [text + at]
                    ; movzx ecx, BYTE [rcx + rax]
                    ; movd eax, xmm0
                    ; lea eax, [rax + rcx * 4]
                    ; compare:
                    ; test al, 0b1010
                    ; jnz =>slow
                    ; test al, al
                );
                // The parity is even when both or neither is a word character.
                if negated { asm!(self; jpo ->fail) } else { asm!(self; jpe ->fail) }
            }
        }
    }
}
