//! Real calls: to compiled bodies, to Rust, and straight into C.

use std::mem::offset_of;

use balas_machine::Landing;
use balas_vm::code::{EntryPoint, LoadedCode};
use balas_vm::compiled::{EXIT_SLOT, PARAMETER_REGISTERS, PARAMETERS};
use balas_vm::execution::CURRENT;
use balas_vm::frame::{Frame, NATIVE, Native};
use balas_vm::heap::GC_PAYLOAD;
use balas_vm::prelude::*;
use dynasmrt::{DynasmApi, DynasmLabelApi};

use super::Emitter;
use super::assembler::*;
use crate::ir::{Callee, Node, OnFailure, Op, Ref};

/// The outgoing area holds a native frame, a landing point, and then the arguments.
const ARGS: i32 = offset_of!(Native, args) as i32;
const LANDING: i32 = size_of::<Native>() as i32;
const VALUES: i32 = LANDING + size_of::<Landing>() as i32;

const FIVE_BYTE_NOP: [u8; 5] = [0x0f, 0x1f, 0x44, 0, 0];

/// Where a call finds its callee's code.
const CODE_REGISTER: u8 = 12;

/// The bytes of outgoing area that a node needs, if it is a call.
pub fn outgoing_size(node: &Node) -> Option<u32> {
    match node.op {
        Op::Call(Callee::Body, _) => Some(0),
        Op::Call(..) => Some(VALUES as u32 + 8 * node.args.len() as u32),
        _ => None,
    }
}

fn in_registers(registers: impl IntoIterator<Item = u8>, values: &[Operand]) -> Vec<(Operand, Operand)> {
    registers.into_iter().map(Operand::Register).zip(values.iter().copied()).collect()
}

impl Emitter<'_> {
    pub(super) fn call(&mut self, node: Ref, callee: Callee, on_failure: OnFailure, result: u8, operands: &[Operand]) {
        let (index, exit) = self.exit(self.graph[node].exit.expect("a call has an exit"));
        let number = self.exits[index].0;
        self.out.store(RBP, EXIT_SLOT, Operand::Constant(number.into()), RAX);
        match callee {
            Callee::Body => self.call_body(operands),
            Callee::Runtime { function, in_registers: count } => {
                let (fixed, row) = operands.split_at(count.into());
                self.store_row(row);
                self.publish_frame(RBP);
                self.out.move_all(in_registers(C_ARGUMENTS, fixed));
                asm!(self.out; lea Rq(C_ARGUMENTS[fixed.len()]), [rsp + VALUES]);
                self.out.call(function);
            }
            Callee::Primitive(function) => {
                self.store_args(operands, Operand::Constant(Value::NIL.bits() as i64), false);
                self.publish_frame(RBP);
                asm!(self.out; mov edi, Value::NIL.bits() as i32; lea rsi, [rsp + ARGS]);
                self.out.call(function);
            }
            Callee::Native { function, has_keywords } => {
                self.push_native_frame(operands, has_keywords);
                self.out.load(C_ARGUMENTS[0], operands[1]);
                asm!(self.out; lea rsi, [rsp + ARGS]);
                self.out.call(function);
            }
            Callee::C { function, arity, has_keywords } => self.call_c(function, arity, has_keywords, operands),
        }
        self.call_checks.push((self.out.offset(), index));
        match on_failure {
            OnFailure::Exit => {
                alu!(self.out; cmp RAX, Operand::Constant(Outcome::FAILED.bits() as i64));
                self.out.jump_if(Flag::ZERO, exit);
            }
            // Room for the patch that retires the unit.
            OnFailure::Continue => asm!(self.out; .bytes FIVE_BYTE_NOP),
        }
        if self.destination.is_stressed {
            self.jump_at_random(exit);
        }
        if self.destination.is_sampled {
            self.publish_frame(RBP);
        }
        self.out.load(result, Operand::Register(RAX));
    }

    fn call_body(&mut self, operands: &[Operand]) {
        let (header, parameters) = operands.split_at(5);
        for (slot, parameter) in PARAMETERS.iter().zip(parameters).skip(PARAMETER_REGISTERS.len()) {
            let value = self.out.in_register(*parameter, RAX);
            asm!(self.out; mov QWORD [rip + 0], Rq(value));
            self.out.refer_to(slot.as_ptr() as usize);
        }
        let mut moves = in_registers([CODE_REGISTER, C_ARGUMENTS[0], C_ARGUMENTS[1], RAX, RCX], header);
        moves.extend(in_registers(PARAMETER_REGISTERS, parameters));
        self.out.move_all(moves);
        let entry = (GC_PAYLOAD + offset_of!(LoadedCode, entry) + offset_of!(EntryPoint, address)) as i32;
        asm!(self.out; call QWORD [Rq(CODE_REGISTER) + entry]);
    }

    pub(super) fn publish_frame(&mut self, frame: u8) {
        asm!(self.out; mov QWORD [rip + 0], Rq(frame));
        self.out.refer_to(CURRENT.frame.as_ptr() as usize);
    }

    fn store_row(&mut self, values: &[Operand]) {
        values.iter().zip((VALUES..).step_by(8)).for_each(|(value, at)| self.out.store(RSP, at, *value, RAX));
    }

    fn store_args(&mut self, values: &[Operand], block: Operand, has_keywords: bool) {
        self.store_row(values);
        asm!(self.out; lea rcx, [rsp + VALUES]);
        let fields = [
            Operand::Register(RCX),
            Operand::Constant(values.len() as i64),
            block,
            Operand::Constant(has_keywords.into()),
        ];
        const _: () = assert!(offset_of!(Args, block) == 16 && offset_of!(Args, has_keywords) == 24);
        fields.into_iter().zip((ARGS..).step_by(8)).for_each(|(field, at)| self.out.store(RSP, at, field, RAX));
    }

    /// `operands` are the context, the receiver, the block and the arguments.
    fn push_native_frame(&mut self, operands: &[Operand], has_keywords: bool) {
        self.store_args(&operands[3..], operands[2], has_keywords);
        let fields = [
            (offset_of!(Frame, caller), Operand::Register(RBP)),
            (offset_of!(Frame, kind), Operand::Constant(NATIVE as i64)),
            (offset_of!(Native, context), operands[0]),
            (offset_of!(Native, receiver), operands[1]),
        ];
        fields.into_iter().for_each(|(at, field)| self.out.store(RSP, at as i32, field, RAX));
        self.publish_frame(RSP);
    }

    fn call_c(&mut self, function: usize, arity: i8, has_keywords: bool, operands: &[Operand]) {
        self.push_native_frame(operands, has_keywords);
        let (chain, size) = (CURRENT.landing.as_ptr() as usize, self.frame_size);
        let (landed, returned) =
            self.defer(move |this, _| asm!(this.out; lea rbp, [rsp + size - LANDING]; sub rsp, LANDING));
        asm!(self.out; mov rax, QWORD [rip + 0]);
        self.out.refer_to(chain);
        asm!(self.out
            ; mov QWORD [rsp + LANDING + offset_of!(Landing, previous) as i32], rax
            ; lea rax, [=>landed]
            ; mov QWORD [rsp + LANDING + offset_of!(Landing, resume) as i32], rax
            ; lea rax, [rsp + LANDING]
            ; mov QWORD [rip + 0], rax
        );
        self.out.refer_to(chain);
        let (receiver, values) = (operands[1], &operands[3..]);
        if arity < 0 {
            self.out.load(C_ARGUMENTS[2], receiver);
            asm!(self.out; mov edi, values.len() as i32; lea rsi, [rsp + VALUES]);
        } else {
            self.out.move_all(in_registers(C_ARGUMENTS, &[&[receiver], values].concat()));
        }
        asm!(self.out
            ; mov r11, QWORD function as i64
            ; xor eax, eax
            ; call r11
            ; =>returned
            ; mov rcx, QWORD [rsp + LANDING + offset_of!(Landing, previous) as i32]
            ; mov QWORD [rip + 0], rcx
        );
        self.out.refer_to(chain);
    }
}
