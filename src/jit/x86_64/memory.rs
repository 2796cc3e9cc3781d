//! Loads, stores, the write barrier and allocation.

use std::mem::offset_of;

use balas_gc::{Bump, Kind, SizeClass};
use balas_vm::object::array::ArrayCell;
use balas_vm::value::flags;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::Emitter;
use super::assembler::*;
use crate::helpers;
use crate::ir::{Access, Ty};

impl Emitter<'_> {
    /// A base register and an offset, with an index register if one is still needed. It leaves `rcx` free if `frees_rcx`.
    fn address(&mut self, access: Access, operands: &[Operand], frees_rcx: bool) -> (u8, Option<u8>, i32) {
        let base = self.out.in_register(operands[0], RAX);
        let Some(index) = operands.get(1).filter(|_| access.scale != 0) else { return (base, None, access.offset) };
        let folded =
            index.immediate().and_then(|index| index.checked_mul(access.scale.into())?.checked_add(access.offset));
        if let Some(offset) = folded {
            return (base, None, offset);
        }
        let index = self.out.in_register(*index, RCX);
        if access.scale == Access::ELEMENT.scale && !(frees_rcx && index == RCX) {
            return (base, Some(index), access.offset);
        }
        match access.scale {
            1 => asm!(self.out; lea rax, [BYTE Rq(base) + Rq(index) + 0]),
            _ => asm!(self.out; lea rax, [BYTE Rq(base) + Rq(index) * 4 + 0]),
        }
        (RAX, None, access.offset)
    }

    pub(super) fn load(&mut self, access: Access, result: u8, operands: &[Operand]) {
        match (self.address(access, operands, false), access.width) {
            ((base, Some(index), offset), _) => {
                asm!(self.out; mov Rq(result), QWORD [BYTE Rq(base) + Rq(index) * 4 + offset as i8])
            }
            ((base, _, offset), 1) => asm!(self.out; movzx Rd(result), BYTE [Rq(base) + offset]),
            ((base, _, offset), 4) => asm!(self.out; mov Rd(result), DWORD [Rq(base) + offset]),
            ((base, _, offset), _) => self.out.load_from(result, base, offset),
        }
    }

    pub(super) fn store(&mut self, access: Access, operands: &[Operand]) {
        let value = operands[operands.len() - 1];
        let (base, index, offset) = self.address(access, operands, !matches!(value, Operand::Register(_)));
        if index.is_none() && access.width == 8 {
            return self.out.store(base, offset, value, RCX);
        }
        let value = self.out.in_register(value, RCX);
        match (index, access.width) {
            (Some(index), _) => asm!(self.out; mov QWORD [BYTE Rq(base) + Rq(index) * 4 + offset as i8], Rq(value)),
            (_, 1) => asm!(self.out; mov BYTE [Rq(base) + offset], Rb(value)),
            _ => asm!(self.out; mov DWORD [Rq(base) + offset], Rd(value)),
        }
    }

    pub(super) fn barrier(&mut self, owner: Operand, value: Operand, known: Ty) {
        let clean = flags::CLEAN as i8;
        let (slow, done) = self.defer(move |this, done| {
            let child = this.out.in_register(value, RCX);
            asm!(this.out; test Rq(child), Rq(child); jz =>done; test BYTE [BYTE Rq(child) + 0], clean; jnz =>done);
            this.out.call_keeping(helpers::barrier as *const () as usize, &[owner, value], &[], this.occupied());
        });
        if !known.is(Ty::HEAP) {
            let child = self.out.in_register(value, RCX);
            asm!(self.out; test Rb(child), 7);
            // A Float is nearly always immediate, so its other case stays out of line.
            if known.is(Ty::FLOAT) {
                return asm!(self.out; jz =>slow; =>done);
            }
            asm!(self.out; jnz BYTE =>done);
        }
        let owner = self.out.in_register(owner, RAX);
        asm!(self.out; test BYTE [BYTE Rq(owner) + 0], clean; jnz =>slow; =>done);
    }

    pub(super) fn allocate(&mut self, class: SizeClass, self_pointer: Option<u8>, result: u8, words: &[Operand]) {
        let (bump, size) = (balas_gc::bump(Kind::Object, class) as usize, class.size() as i32);
        let (refill, allocated) = self.defer(move |this, _| {
            this.out.call_keeping(
                helpers::allocate as *const () as usize,
                &[Operand::Constant(size.into())],
                &[],
                this.occupied(),
            );
        });
        asm!(self.out; mov rax, QWORD [rip + 0]);
        self.out.refer_to(bump + offset_of!(Bump, cursor));
        asm!(self.out; cmp rax, QWORD [rip + 0]);
        self.out.refer_to(bump + offset_of!(Bump, limit));
        asm!(self.out; je =>refill; lea rcx, [rax + size]; mov QWORD [rip + 0], rcx);
        self.out.refer_to(bump + offset_of!(Bump, cursor));
        self.out.bind(allocated);
        for (index, word) in words.iter().enumerate() {
            let word = match word.immediate().filter(|_| self_pointer.map(usize::from) == Some(index)) {
                Some(offset) => {
                    asm!(self.out; lea rcx, [BYTE rax + offset as i8]);
                    Operand::Register(RCX)
                }
                None => *word,
            };
            self.out.store(RAX, 8 * index as i32, word, RCX);
        }
        self.out.load(result, Operand::Register(RAX));
    }

    pub(super) fn reserve_element(&mut self, array: Operand, exit: DynamicLabel) {
        let (grow, done) = self.defer(move |this, _| {
            this.call_leaf(helpers::reserve_element as *const () as usize, &[array], &[], this.occupied());
            asm!(this.out; test eax, eax; jz =>exit);
        });
        let array = self.out.in_register(array, RAX);
        self.out.load_from(RCX, array, offset_of!(ArrayCell, len) as i32);
        asm!(self.out; cmp rcx, QWORD [BYTE Rq(array) + offset_of!(ArrayCell, capacity) as i8]; jae =>grow; =>done);
    }
}
