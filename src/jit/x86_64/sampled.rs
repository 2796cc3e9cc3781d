//! What code does, and only while a profiler samples it, to keep the invariant of `balas_vm::sampling`.

use balas_vm::compiled::EXIT_SLOT;
use balas_vm::execution::CURRENT;
use balas_vm::sampling::LEAF_CALLER;
use dynasmrt::DynasmApi;

use super::Emitter;
use super::assembler::*;
use crate::ir::Ref;

/// An inlined scope, and a line of it.
pub type Position = (usize, i32);

impl Emitter<'_> {
    /// Puts the frame on record at the node's exit, unless it is there already at the same line.
    pub(super) fn publish_position(&mut self, node: Ref, published: &mut Option<Position>) {
        let Some(exit) = self.graph[node].exit.filter(|_| self.destination.is_sampled) else { return };
        let scope = self.graph.states[exit.state as usize].scopes.last();
        let position = scope.map(|scope| (scope.id as usize, scope.code.line_at(Some(scope.pc))));
        if std::mem::replace(published, position) != position {
            let (index, _) = self.exit(exit);
            self.out.store(RBP, EXIT_SLOT, Operand::Constant(self.exits[index].0.into()), RAX);
            self.publish_frame(RBP);
        }
    }

    /// Puts the caller's frame on record, before a return.
    pub(super) fn withdraw_frame(&mut self) {
        if self.destination.is_sampled {
            self.out.load_from(RCX, RBP, 0);
            self.publish_frame(RCX);
        }
    }

    /// As [`Assembler::call_keeping`], for a helper that may clear the frame on record.
    pub(super) fn call_leaf(&mut self, function: usize, words: &[Operand], floats: &[Operand], live: u32) {
        if !self.destination.is_sampled {
            return self.out.call_keeping(function, words, floats, live);
        }
        let (frame, kept) = (CURRENT.frame.as_ptr() as usize, LEAF_CALLER.as_ptr() as usize);
        self.load_static(frame);
        self.store_static(kept);
        self.out.call_keeping(function, words, floats, live);
        self.load_static(kept);
        self.store_static(frame);
        self.out.load(RCX, Operand::Constant(0));
        self.store_static(kept);
    }

    fn load_static(&mut self, address: usize) {
        asm!(self.out; mov rcx, QWORD [rip + 0]);
        self.out.refer_to(address);
    }

    fn store_static(&mut self, address: usize) {
        asm!(self.out; mov QWORD [rip + 0], rcx);
        self.out.refer_to(address);
    }
}
