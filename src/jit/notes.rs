//! What the JIT keeps about each body: facts computed from its bytecode, and the speculations that have failed in it.

use std::cell::{Cell, RefCell};

use balas_bytecode::{Code, Op, Pc};
use balas_vm::code::RCode;
use balas_vm::heap::Map;
use balas_vm::interpreter::unwind::handlers_at;

use crate::bits::BitSet;

pub struct Notes {
    /// The temporaries that are live before each instruction.
    live: Vec<BitSet>,
    /// The locals that some block inside assigns.
    pub assigned_by_blocks: BitSet,
    failures: RefCell<Map<Pc, u8>>,
    /// Something captured this scope when compiled code had not expected it.
    pub needs_env: Cell<bool>,
    pub compilations: Cell<u32>,
}

/// From this much failure on, an instruction is compiled so that it cannot fail again.
pub const DISTRUSTED: u8 = 4;

fn note_outer_writes(code: RCode, depth: u16, assigned: &mut BitSet) {
    for child in code.children.iter().filter(|child| child.is_nested()) {
        for op in &child.bytecode.ops {
            match *op {
                Op::SetOuter { depth: target, slot, .. } if target == depth => _ = assigned.insert(slot.into()),
                _ => {}
            }
        }
        note_outer_writes(*child, depth + 1, assigned);
    }
}

impl Notes {
    /// The code must outlive the reference.
    pub fn of<'a>(code: RCode) -> &'a Self {
        let notes = code.payload().jit_notes.get_or_init(|| Box::new(Self::compute(code)));
        notes.downcast_ref().expect("only the JIT keeps notes")
    }

    fn compute(code: RCode) -> Self {
        let empty = BitSet::new(code.bytecode.register_count.into());
        let mut notes = Self {
            live: vec![empty.clone(); code.bytecode.ops.len() + 1],
            assigned_by_blocks: empty,
            failures: RefCell::default(),
            needs_env: Cell::new(false),
            compilations: Cell::new(0),
        };
        note_outer_writes(code, 1, &mut notes.assigned_by_blocks);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (pc, op) in code.bytecode.ops.iter().enumerate().rev() {
                let mut live = notes.live_during(code, pc as Pc);
                code.bytecode.each_read(*op, |register| _ = live.insert(register.into()));
                has_changed |= live != notes.live[pc];
                notes.live[pc] = live;
            }
        }
        notes
    }

    pub fn live_before(&self, pc: Pc) -> &BitSet {
        &self.live[pc as usize]
    }

    /// What must survive the instruction's call, whether it returns or raises.
    pub fn live_during(&self, code: RCode, pc: Pc) -> BitSet {
        let op = code.bytecode.ops[pc as usize];
        let mut live = BitSet::new(code.bytecode.register_count.into());
        op.successors(pc).for_each(|next| live.add_all(self.live_before(next)));
        op.written().for_each(|register| live.remove(register.into()));
        for handler in handlers_at(code, pc) {
            let mut in_handler = self.live_before(handler.target).clone();
            (handler.error..handler.error + 2).for_each(|register| in_handler.remove(register.into()));
            live.add_all(&in_handler);
        }
        live
    }

    pub fn failures_at(&self, pc: Pc) -> u8 {
        self.failures.borrow().get(&pc).copied().unwrap_or(0)
    }

    pub fn record_failure(&self, pc: Pc, weight: u8) {
        let total = self.failures_at(pc).saturating_add(weight);
        self.failures.borrow_mut().insert(pc, total);
    }
}

/// The registers that may be written between the head of a loop and a jump back to it.
pub fn assigned_in_loop(code: &Code, head: Pc) -> BitSet {
    let (head, mut end) = (head as usize, head as usize);
    for (pc, op) in code.ops.iter().enumerate().skip(head) {
        if op.jump_target().is_some_and(|target| (head..=end).contains(&(target as usize))) {
            end = pc;
        }
    }
    let mut assigned = BitSet::new(code.register_count.into());
    code.ops[head..=end].iter().flat_map(|op| op.written()).for_each(|register| _ = assigned.insert(register.into()));
    assigned
}
