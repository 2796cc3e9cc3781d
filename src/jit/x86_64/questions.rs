//! Tests, as branches, guards and booleans.

use balas_vm::prelude::*;
use balas_vm::value::flags;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::Emitter;
use super::assembler::*;
use crate::ir::{Condition, Ref, Test, Ty};

#[derive(Clone, Copy)]
pub struct Targets {
    pub yes: DynamicLabel,
    pub no: DynamicLabel,
    /// The answer whose target comes next, and needs no jump.
    pub follows: Option<bool>,
}

impl Emitter<'_> {
    pub(super) fn guard(&mut self, test: Test, args: &[Ref], known: Ty, wanted: bool, exit: DynamicLabel) {
        let passed = self.out.label();
        let (yes, no) = if wanted { (passed, exit) } else { (exit, passed) };
        self.branch(test, args, known, Targets { yes, no, follows: Some(wanted) });
        self.out.bind(passed);
    }

    pub(super) fn answer(&mut self, test: Test, args: &[Ref], known: Ty, wanted: bool, result: u8) {
        let (otherwise, done) = (self.out.label(), self.out.label());
        self.guard(test, args, known, wanted, otherwise);
        asm!(self.out; mov Rd(result), Value::TRUE.bits() as i32; jmp BYTE =>done; =>otherwise; xor Rd(result), Rd(result); =>done);
    }

    pub(super) fn branch(&mut self, test: Test, args: &[Ref], known: Ty, targets: Targets) {
        let flag = self.set_flags(test, args, known, targets);
        if targets.follows == Some(true) {
            return self.out.jump_if(flag.negated(), targets.no);
        }
        self.out.jump_if(flag, targets.yes);
        if targets.follows.is_none() {
            self.out.jump(targets.no);
        }
    }

    /// Jumps to `no` unless the value is on the heap.
    pub(super) fn check_heap(&mut self, value: u8, known: Ty, no: DynamicLabel) {
        if !known.without(Ty::FALSE).is(Ty::HEAP) {
            asm!(self.out; test Rb(value), 7; jnz =>no);
        }
        if known.may_be(Ty::FALSE) {
            asm!(self.out; test Rq(value), Rq(value); jz =>no);
        }
    }

    pub(super) fn compare_flags(&mut self, object: u8, mask: u64, bits: u64) -> Flag {
        match (mask, bits) {
            (Test::SHAPE_MASK, _) => {
                asm!(self.out; cmp DWORD [BYTE Rq(object) + 4], (bits >> flags::SHAPE_SHIFT) as i32)
            }
            _ if bits == 0 || (bits == mask && mask.is_power_of_two()) => {
                asm!(self.out; test DWORD [BYTE Rq(object) + 0], mask as i32);
                return if bits == 0 { Flag::ZERO } else { Flag::NOT_ZERO };
            }
            _ => asm!(self.out; mov ecx, DWORD [BYTE Rq(object) + 0]; and ecx, mask as i32; cmp ecx, bits as i32),
        }
        Flag::ZERO
    }

    /// Returns the flag that means yes. On the way it may already jump to either target.
    fn set_flags(&mut self, test: Test, args: &[Ref], known: Ty, targets: Targets) -> Flag {
        let (first, last) = (self.operand(args[0]), self.operand(args[args.len() - 1]));
        match test {
            Test::Words(condition) => return self.compare_words(condition, first, last),
            Test::Overflows(op) => return self.compute_checked(op, first, last),
            // With the operands swapped, an unordered result reads as no.
            Test::Floats(condition) => {
                let right = self.out.in_register(last, FLOAT_SCRATCH);
                sse!(self.out; ucomisd right, first);
                return match condition {
                    Condition::Less | Condition::Below => Flag::ABOVE,
                    Condition::LessOrEqual => Flag::ABOVE_OR_EQUAL,
                    Condition::Equal => {
                        self.out.jump_if(Flag::PARITY, targets.no);
                        Flag::ZERO
                    }
                };
            }
            _ => {}
        }
        let value = self.out.in_register(first, RAX);
        match test {
            Test::Is(Ty::FIXNUM) => {
                asm!(self.out; test Rb(value), 1);
                return Flag::NOT_ZERO;
            }
            Test::Is(Ty::SYMBOL) => asm!(self.out; cmp Rb(value), Value::SYMBOL_TAG as i8),
            Test::Is(Ty::FALSY) => asm!(self.out; test Rq(value), !Value::NIL.bits() as i32),
            Test::Is(Ty::HEAP) => {
                asm!(self.out; test Rq(value), Rq(value); jz =>targets.no; test Rb(value), 7);
            }
            Test::Is(Ty::FLOAT) => {
                asm!(self.out; lea ecx, [BYTE Rq(value) - 2]; test cl, 3; jz =>targets.yes);
                self.check_heap(value, known, targets.no);
                return self.compare_flags(value, flags::TYPE, Type::Float as u64);
            }
            Test::Is(kind) => {
                let only = kind.singleton_value().expect("the other kinds have one value each");
                alu!(self.out; cmp value, Operand::Constant(only.bits() as i64));
            }
            Test::Class { class, .. } => {
                self.check_heap(value, known, targets.no);
                asm!(self.out; mov rcx, QWORD class.bits() as i64; cmp QWORD [BYTE Rq(value) + 8], rcx);
            }
            Test::Flags { mask, bits } => {
                self.check_heap(value, known, targets.no);
                return self.compare_flags(value, mask, bits);
            }
            _ => unreachable!("answered above"),
        }
        Flag::ZERO
    }

    fn compare_words(&mut self, condition: Condition, left: Operand, right: Operand) -> Flag {
        let is_swapped = !matches!(left, Operand::Register(_)) && matches!(right, Operand::Register(_));
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        let left = self.out.in_register(left, RAX);
        alu!(self.out; cmp left, right);
        match (condition, is_swapped) {
            (Condition::Equal, _) => Flag::ZERO,
            (Condition::Less, false) => Flag::LESS,
            (Condition::Less, true) => Flag::GREATER,
            (Condition::LessOrEqual, false) => Flag::LESS_OR_EQUAL,
            (Condition::LessOrEqual, true) => Flag::GREATER_OR_EQUAL,
            (Condition::Below, false) => Flag::BELOW,
            (Condition::Below, true) => Flag::ABOVE,
        }
    }
}
