//! Arithmetic on tagged integers and on floats. Nothing writes its result before its last exit.

use std::mem::offset_of;

use balas_vm::compiled::UNBOXED_NIL;
use balas_vm::object::number::FloatCell;
use balas_vm::prelude::*;
use balas_vm::value::flags;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::Emitter;
use super::assembler::*;
use crate::helpers;
use crate::ir::{FloatOp, IntOp, Ref, Ty};

const FLONUM_ZERO: i64 = Value::FLONUM_ZERO as i64;

impl Emitter<'_> {
    pub(super) fn untag(&mut self, target: u8, tagged: Operand) {
        if let Operand::Constant(bits) = tagged {
            return self.out.load(target, Operand::Constant(bits >> 1));
        }
        self.out.load(target, tagged);
        asm!(self.out; sar Rq(target), 1);
    }

    /// Twice the integer: the tagged value without its tag.
    fn doubled(&mut self, tagged: Operand, scratch: u8) -> Operand {
        if let Operand::Constant(bits) = tagged {
            return Operand::Constant(bits - 1);
        }
        let from = self.out.in_register(tagged, scratch);
        asm!(self.out; lea Rq(scratch), [BYTE Rq(from) - 1]);
        Operand::Register(scratch)
    }

    fn add(&mut self, is_addition: bool, target: u8, doubled: Operand) {
        if is_addition { alu!(self.out; add target, doubled) } else { alu!(self.out; sub target, doubled) }
    }

    /// Returns the flag that means overflow. For `Mul`, `rax` is left with the doubled result; for `Shl`, `rcx` with
    /// the count and `rax` with the left operand.
    pub(super) fn compute_checked(&mut self, op: IntOp, left: Operand, right: Operand) -> Flag {
        match op {
            IntOp::Shl => {
                self.untag(RCX, right);
                self.out.load(RAX, left);
                asm!(self.out; dec rax; shl rax, cl; sar rax, cl; inc rax);
                alu!(self.out; cmp RAX, left);
                return Flag::NOT_ZERO;
            }
            IntOp::Mul => {
                let (left, right) = if left.immediate().is_some() { (right, left) } else { (left, right) };
                let doubled = self.doubled(left, RAX);
                self.out.load(RAX, doubled);
                if let Some(factor) = right.immediate() {
                    asm!(self.out; imul rax, rax, factor >> 1);
                } else {
                    self.untag(RCX, right);
                    asm!(self.out; imul rax, rcx);
                }
            }
            _ => {
                let doubled = self.doubled(right, RAX);
                self.out.load(RCX, left);
                self.add(op == IntOp::Add, RCX, doubled);
            }
        }
        Flag::OVERFLOW
    }

    pub(super) fn int(&mut self, op: IntOp, result: u8, left: Operand, right: Operand, exit: Option<DynamicLabel>) {
        let commutes = matches!(op, IntOp::Add | IntOp::And | IntOp::Or | IntOp::Xor);
        let is_swapped = commutes && (right == Operand::Register(result) || matches!(left, Operand::Constant(_)));
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        match op {
            IntOp::Add | IntOp::Sub => self.add_or_subtract(op == IntOp::Add, result, left, right, exit),
            IntOp::Mul | IntOp::Shl => {
                let overflow = self.compute_checked(op, left, right);
                exit.into_iter().for_each(|exit| self.out.jump_if(overflow, exit));
                if op == IntOp::Shl {
                    asm!(self.out; dec rax; shl rax, cl);
                }
                asm!(self.out; lea Rq(result), [BYTE rax + 1]);
            }
            IntOp::Div | IntOp::Mod => self.divide(op == IntOp::Div, result, left, right),
            IntOp::Shr => {
                if let Some(count) = right.immediate() {
                    self.out.load(result, left);
                    asm!(self.out; sar Rq(result), (count >> 1 & 63) as i8);
                } else {
                    self.untag(RCX, right);
                    self.out.load(result, left);
                    asm!(self.out; sar Rq(result), cl);
                }
                asm!(self.out; or Rq(result), BYTE 1);
            }
            IntOp::And | IntOp::Or | IntOp::Xor => {
                let right = if op == IntOp::Xor { self.doubled(right, RCX) } else { right };
                self.out.load(result, left);
                match op {
                    IntOp::And => alu!(self.out; and result, right),
                    IntOp::Or => alu!(self.out; or result, right),
                    _ => alu!(self.out; xor result, right),
                }
            }
        }
    }

    fn add_or_subtract(
        &mut self,
        is_addition: bool,
        result: u8,
        left: Operand,
        right: Operand,
        exit: Option<DynamicLabel>,
    ) {
        let doubled = self.doubled(right, RCX);
        let is_in_place = left == Operand::Register(result);
        let is_spare = exit.is_none() || self.placement.registers[usize::from(result)] == Ref::NONE;
        let work = if is_in_place || is_spare { result } else { RAX };
        self.out.load(work, left);
        self.add(is_addition, work, doubled);
        match exit {
            Some(exit) if is_in_place => {
                let (undo, back) = self.defer(move |this, _| {
                    this.add(!is_addition, work, doubled);
                    this.out.jump(exit);
                });
                self.out.jump_if(Flag::OVERFLOW, undo);
                self.out.bind(back);
            }
            Some(exit) => self.out.jump_if(Flag::OVERFLOW, exit),
            None => {}
        }
        self.out.load(result, Operand::Register(work));
    }

    /// The divisor is positive.
    fn divide(&mut self, wants_quotient: bool, result: u8, left: Operand, right: Operand) {
        let divisor =
            right.immediate().map(|tagged| tagged as u32 >> 1).filter(|divisor| (2..1 << 30).contains(divisor));
        if let Some(divisor) = divisor.filter(|divisor| divisor.is_power_of_two()) {
            self.out.load(result, left);
            return match wants_quotient {
                true => asm!(self.out; sar Rq(result), divisor.trailing_zeros() as i8; or Rq(result), BYTE 1),
                false => asm!(self.out; and Rq(result), (2 * divisor - 1) as i32),
            };
        }
        let keeps_rdx = self.placement.survivors >> RDX & 1 != 0 && result != RDX;
        self.untag(RAX, left);
        self.untag(RCX, right);
        if keeps_rdx {
            self.out.load(FLOAT_SCRATCH, Operand::Register(RDX));
        }
        // Operands that fit 32 bits divide several times faster, and need no rounding toward minus infinity.
        let (wide, done) =
            self.defer(|this, done| asm!(this.out; cqo; idiv rcx; test rdx, rdx; jns =>done; dec rax; add rdx, rcx));
        asm!(self.out; mov rdx, rax; or rdx, rcx; shr rdx, 32; jnz =>wide);
        match divisor {
            // The high half of the product with 2^64 / divisor, rounded up, is exact for 32-bit operands.
            Some(divisor) => {
                asm!(self.out; mov rcx, rax; mov rax, QWORD (u64::MAX / u64::from(divisor) + 1) as i64; mul rcx; mov rax, rdx);
                if !wants_quotient {
                    asm!(self.out; imul rdx, rdx, -(divisor as i32); add rdx, rcx);
                }
            }
            None => asm!(self.out; div ecx),
        }
        let raw = if wants_quotient { RAX } else { RDX };
        asm!(self.out; =>done; lea Rq(result), [BYTE Rq(raw) + Rq(raw) + 1]);
        if keeps_rdx {
            self.out.load(RDX, Operand::Register(FLOAT_SCRATCH));
        }
    }

    pub(super) fn float(&mut self, op: FloatOp, result: u8, operands: &[Operand]) {
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        let clobbers_right = right == Operand::Register(result) && left != right;
        let (left, right, work) = match op {
            FloatOp::Add | FloatOp::Mul if clobbers_right => (right, left, result),
            _ => (left, right, if clobbers_right { FLOAT_SCRATCH } else { result }),
        };
        self.out.load(work, left);
        match op {
            FloatOp::Add => sse!(self.out; addsd work, right),
            FloatOp::Sub => sse!(self.out; subsd work, right),
            FloatOp::Mul => sse!(self.out; mulsd work, right),
            FloatOp::Div => sse!(self.out; divsd work, right),
            FloatOp::Sqrt => sse!(self.out; sqrtsd work, Operand::Register(work)),
            FloatOp::Negate => {
                self.out.load(FLOAT_SCRATCH, Operand::Constant(i64::MIN));
                asm!(self.out; xorpd Rx(work - FIRST_FLOAT), xmm15);
            }
            FloatOp::Abs => {
                self.out.load(FLOAT_SCRATCH, Operand::Constant(i64::MAX));
                asm!(self.out; andpd Rx(work - FIRST_FLOAT), xmm15);
            }
        }
        self.out.load(result, Operand::Register(work));
    }

    /// A flonum is the float rotated left by three, plus its own top bit; only the right magnitudes then end in `10`.
    pub(super) fn box_float(&mut self, result: u8, float: Operand) {
        let (slow, done) = self.defer(move |this, done| {
            this.out.load(RCX, float);
            asm!(this.out; mov rax, QWORD FLONUM_ZERO; test rcx, rcx; jz =>done);
            this.out.call_keeping(helpers::box_float as *const () as usize, &[], &[float], this.occupied());
        });
        self.out.load(RAX, float);
        asm!(self.out; rol rax, 3);
        // One compare finds the float that would collide with zero, and puts the inverted top bit in the carry.
        alu!(self.out; cmp RAX, Operand::Constant(FLONUM_ZERO - 1));
        asm!(self.out; je =>slow; sbb rax, BYTE -1; lea ecx, [BYTE rax - 2]; test cl, 3; jnz =>slow; =>done);
        self.out.load(result, Operand::Register(RAX));
    }

    pub(super) fn unbox_float(&mut self, result: u8, value: Operand, exit: Option<DynamicLabel>) {
        let (on_heap, done) = self.defer(move |this, done| {
            if let Some(exit) = exit {
                this.check_heap(RAX, Ty::ANY, exit);
                let is_float = this.compare_flags(RAX, flags::TYPE, Type::Float as u64);
                this.out.jump_if(is_float.negated(), exit);
            }
            this.out.load_from(RAX, RAX, offset_of!(FloatCell, float) as i32);
            // The NaN that stands for nil becomes another.
            asm!(this.out; lea rcx, [BYTE rax + rax + 0]);
            alu!(this.out; cmp RCX, Operand::Constant((UNBOXED_NIL << 1) as i64));
            asm!(this.out; jne =>done; inc rax);
        });
        let (zero, zeroed) = self.defer(|this, _| asm!(this.out; xor eax, eax));
        self.out.load(RAX, value);
        asm!(self.out; lea ecx, [BYTE rax - 2]; test cl, 3; jnz =>on_heap);
        alu!(self.out; cmp RAX, Operand::Constant(FLONUM_ZERO));
        asm!(self.out; je =>zero; adc rax, BYTE -1; ror rax, 3; =>done; =>zeroed);
        self.out.load(result, Operand::Register(RAX));
    }

    pub(super) fn fixnum_to_float(&mut self, result: u8, fixnum: Operand) {
        let float = result - FIRST_FLOAT;
        self.untag(RAX, fixnum);
        asm!(self.out; xorps Rx(float), Rx(float); cvtsi2sd Rx(float), rax);
    }

    pub(super) fn float_to_fixnum(&mut self, result: u8, float: Operand, exit: DynamicLabel) {
        let float = self.out.in_register(float, FLOAT_SCRATCH) - FIRST_FLOAT;
        asm!(self.out; cvttsd2si rax, Rx(float); add rax, rax; jo =>exit; lea Rq(result), [BYTE rax + 1]);
    }
}
