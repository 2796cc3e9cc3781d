//! `--jit-stress`: code that has few registers, and leaves through its exits at random.
//!
//! A program must give the same results under it, since an exit is valid whether or not its guard has failed.

use std::cell::Cell;

use balas_bytecode::Op;
use balas_vm::compiled::ExitKind;
use balas_vm::prelude::*;
use dynasmrt::{DynamicLabel, DynasmApi};

use super::assembler::*;
use super::{Emitter, MACHINE};
use crate::allocation::Machine;
use crate::ir::Exit;

/// Some of these registers survive a call to C, and some do not.
pub const CRAMPED_MACHINE: Machine = Machine { words: &[3, 6, 2], floats: &[16, 17, 18], ..MACHINE };

/// A linear congruential generator, so a run can be repeated.
static DICE: Locked<Cell<u32>> = Locked::new(Cell::new(1));
const ONE_IN: u32 = 64;

impl Emitter<'_> {
    /// Before an instruction that may exit.
    pub(super) fn force_exit(&mut self, exit: Exit) {
        // The interpreter would enter this loop again at once, with nothing done.
        let is_at_entry = matches!(&self.graph.states[exit.state as usize].scopes[..], [scope]
            if self.destination.replaces_frame && matches!(scope.code.bytecode.ops[scope.pc as usize], Op::Loop { .. }));
        if self.destination.is_stressed && !is_at_entry && exit.kind != ExitKind::Failed(crate::build::SLOW_PATH) {
            let (_, label) = self.exit(Exit { kind: ExitKind::Planned, ..exit });
            self.jump_at_random(label);
        }
    }

    pub(super) fn jump_at_random(&mut self, label: DynamicLabel) {
        asm!(self.out
            ; mov rcx, QWORD DICE.as_ptr() as i64
            ; push rax
            ; imul eax, DWORD [rcx], 1_664_525
            ; add eax, 1_013_904_223
            ; mov DWORD [rcx], eax
            ; cmp eax, (u32::MAX / ONE_IN) as i32
            ; pop rax
        );
        self.out.jump_if(Flag::BELOW, label);
    }
}
