//! Walks one body's instructions in order, merging paths at jump targets and closing loops.

use std::collections::BTreeMap;

use balas_bytecode::{self as bytecode, Pc, Reg};
use balas_vm::compiled::ExitKind;
use balas_vm::prelude::*;

use super::flow::Edge;
use super::{Builder, Step};
use crate::helpers;
use crate::ir::{BlockId, End, Hoisting, LoopHead, Op, Ref, Test, Ty};
use crate::notes::{DISTRUSTED, assigned_in_loop};

/// The reason for the failure of a check that was moved in front of a loop.
pub const HOISTED: &str = "hoisted";

struct OpenLoop {
    head: Pc,
    block: BlockId,
    /// Each phi, with the index of its register in the frame's values.
    phis: Vec<(usize, Ref)>,
}

/// One pass over a body, from some instruction to its end.
#[derive(Default)]
struct Walk {
    ahead: BTreeMap<Pc, Vec<Edge>>,
    loops: Vec<OpenLoop>,
    /// Jumps back to loops that lie around the start. Each gets a pass of its own, so that no loop has two entries.
    behind: BTreeMap<Pc, Vec<Edge>>,
}

impl Builder<'_> {
    pub(super) fn build_body(&mut self, start: Pc) {
        let mut walk = Walk::default();
        let edge = self.leave(Some(Ref::NONE));
        walk.behind.insert(start, edge.into_iter().collect());
        while let Some((start, edges)) = walk.behind.pop_last() {
            walk.loops.clear();
            walk.ahead.insert(start, edges);
            while let Some((pc, edges)) = walk.ahead.pop_first() {
                self.scope_mut().pc = pc;
                self.merge(edges).and_then(|_| self.build_run(&mut walk));
            }
        }
    }

    /// Builds instructions until the path ends, or meets others.
    fn build_run(&mut self, walk: &mut Walk) -> Step<()> {
        loop {
            let pc = self.scope().pc;
            self.frame.state = None;
            self.build_instruction(self.code().bytecode.ops[pc as usize], walk)?;
            if walk.ahead.contains_key(&(pc + 1)) {
                let edge = self.leave(Some(Ref::NONE));
                self.jump(edge, pc + 1, walk);
                return None;
            }
            self.scope_mut().pc = pc + 1;
        }
    }

    fn forget_dead(&self, values: &mut [Ref], pc: Pc) {
        let (scope, variables) = (self.scope(), self.code().variable_count());
        let temporaries = values[scope.base..].iter_mut().enumerate().skip(variables);
        temporaries
            .filter(|(at, _)| !scope.notes.live_before(pc).contains(*at))
            .for_each(|(_, value)| *value = Ref::NONE);
    }

    fn jump(&mut self, edge: Option<Edge>, target: Pc, walk: &mut Walk) {
        let Some(mut edge) = edge else { return };
        edge.value = Ref::NONE;
        self.forget_dead(&mut edge.frame.values, target);
        if target > self.scope().pc {
            return walk.ahead.entry(target).or_default().push(edge);
        }
        let Some(open) = walk.loops.iter().find(|open| open.head == target) else {
            return walk.behind.entry(target).or_default().push(edge);
        };
        for (index, phi) in &open.phis {
            let value = self.latest(edge.frame.values[*index]);
            self.note_use(value);
            self.graph[*phi].args.push(value);
        }
        self.place(edge.block);
        self.graph.close(edge.block, End::Jump(open.block));
    }

    /// Jumps to `target` if `value` is of `kind`, or with `wanted` false if it is not.
    fn jump_if(&mut self, value: Reg, kind: Ty, wanted: bool, target: Pc, walk: &mut Walk) -> Step {
        let value = self.get(value);
        let [yes, no] = self.fork(Test::Is(kind), &[value]);
        let (taken, other) = if wanted { (yes, no) } else { (no, yes) };
        self.jump(taken, target, walk);
        Some(self.enter(other?))
    }

    fn open_loop(&mut self, walk: &mut Walk) {
        let (head, innermost) = (self.scope().pc, self.scopes.len() - 1);
        let mut values = std::mem::take(&mut self.frame.values);
        self.forget_dead(&mut values, head);
        self.frame.values = values;
        let hoisting = match self.failures() / DISTRUSTED {
            0 => Hoisting::All,
            1 => Hoisting::Unconditional,
            _ => Hoisting::Never,
        };
        let (entry, block) = (self.exit(ExitKind::Failed(HOISTED)), self.graph.new_block());
        self.graph[block].loop_head = Some(LoopHead { entry, hoisting });
        self.end(End::Jump(block));
        self.place(block);
        self.block = Some(block);

        let mut assigned = assigned_in_loop(&self.code().bytecode, head);
        assigned.add_all(&self.scope().notes.assigned_by_blocks);
        let changing = self.scopes.iter().enumerate().flat_map(|(index, scope)| {
            let registers = if index == innermost { &assigned } else { &scope.notes.assigned_by_blocks };
            registers.iter().map(|register| scope.base + register)
        });
        let changing: Vec<_> = changing.filter(|index| self.frame.values[*index] != Ref::NONE).collect();
        let phi_for = |index: usize| {
            self.frame.values[index] = self.new_phi(block, &[self.frame.values[index]], Ty::ANY);
            (index, self.frame.values[index])
        };
        walk.loops.push(OpenLoop { head, block, phis: changing.into_iter().map(phi_for).collect() });
        self.frame.state = None;
        self.frame.shapes.clear();
        self.fresh.forget_all();
        self.emit_with_exit(Op::Poll, &[], Ty::NOTHING, Some(ExitKind::Poll));
    }

    pub(super) fn row(&mut self, first: Reg, count: impl Into<usize>) -> Vec<Ref> {
        (0..count.into()).map(|index| self.get(first + index as Reg)).collect()
    }

    fn build_instruction(&mut self, op: bytecode::Op, walk: &mut Walk) -> Step<()> {
        use bytecode::Op::*;
        let code = self.code();
        let value = match op {
            Move { src, .. } => self.get(src),
            LoadNil { .. } => self.constant(Value::NIL),
            LoadBool { value, .. } => self.constant(value),
            LoadInt { value, .. } => self.constant(value),
            LoadLiteral { literal, .. } => self.literal(literal, |_, value| value)?,
            LoadCode { child, .. } => self.constant(code.children[child as usize]),
            LoadMethod { method, .. } => self.constant(code.methods[method as usize]),
            NewString { literal, chilled, .. } => self.literal(literal, |this, text| this.new_string(text, chilled))?,
            NewArray { first, count, .. } => {
                let elements = self.row(first, count);
                self.new_array(&elements)
            }
            NewHash { first, count, .. } => {
                let values = self.row(first, count);
                self.new_hash(&values)
            }
            NewProc { child, lambda, .. } => self.literal_block(child, lambda),
            Stringify { src, site, .. } => self.stringify(src, site)?,
            Interpolate { first, count, .. } => {
                let parts = self.row(first, count);
                self.call_on_row(helpers::interpolate as _, &parts)
            }

            GetOuter { depth, slot, .. } => self.get_variable(depth, slot),
            SetOuter { src, depth, slot } => {
                let value = self.get(src);
                self.set_variable(depth, slot, value);
                value
            }
            Destructure { src, first, before, rest, after } => {
                return self.destructure(src, first, [before, after], rest);
            }
            GetIvar { site, .. } => {
                let object = self.get(0);
                self.read_ivar(object, code.bytecode.ivar_sites[site as usize], &code.ivar_caches[site as usize])?
            }
            SetIvar { src, site } => {
                let (object, value) = (self.get(0), self.get(src));
                self.write_ivar(
                    object,
                    code.bytecode.ivar_sites[site as usize],
                    &code.ivar_caches[site as usize],
                    value,
                )?
            }
            GetConstant { site, .. } => self.get_constant(site)?,
            OwnBlock { .. } => self.scope().entry.block,
            HomeBlock { .. } => self.home_block(),
            Call { site, .. } => self.call_instruction(site)?,
            Binary { lhs, rhs, site, .. } => {
                let operands = [self.get(lhs), self.get(rhs)];
                self.call_operator(site, &operands)?
            }
            BinaryInt { lhs, rhs, site, .. } => {
                let operands = [self.get(lhs), self.constant(rhs)];
                self.call_operator(site, &operands)?
            }
            SetIndex { receiver, index, value, site } => {
                let operands = [self.get(receiver), self.get(index), self.get(value)];
                self.call_operator(site, &operands)?
            }
            Primitive { first, count, site, .. } => {
                let args = self.row(first, count);
                self.call_primitive(site, &args)?
            }
            Jump { target } => {
                let edge = self.leave(Some(Ref::NONE));
                self.jump(edge, target, walk);
                return None;
            }
            JumpIf { condition, target } => self.jump_if(condition, Ty::FALSY, false, target, walk)?,
            JumpUnless { condition, target } => self.jump_if(condition, Ty::FALSY, true, target, walk)?,
            JumpIfNil { value, target } => self.jump_if(value, Ty::NIL, true, target, walk)?,
            JumpIfGiven { parameter, target } => self.jump_if(parameter, Ty::UNDEF, false, target, walk)?,
            Loop { .. } => {
                self.open_loop(walk);
                Ref::NONE
            }
            Return { src } => {
                let value = self.get(src);
                self.return_from(self.scopes.len() - 1, value)?
            }
            ReturnFromBlock { src } => self.return_from_block(src)?,
            Break { src } => self.break_from_block(src)?,
            Rethrow { src } => self.rethrow(src)?,
        };
        op.destination().into_iter().for_each(|dst| self.set(dst, value));
        Some(())
    }

    /// Calls a helper that makes an object from a row of values.
    pub(super) fn call_on_row(&mut self, helper: *const (), values: &[Ref]) -> Ref {
        let count = self.word(values.len());
        let result = self.call_runtime(helper, &[count], values);
        self.graph[result].ty = Ty::OBJECT;
        result
    }

    /// Building a literal may raise, so one that is not built yet is left to the interpreter.
    fn literal(&mut self, index: u32, then: impl FnOnce(&mut Self, Ref) -> Ref) -> Step {
        let Some(value) = self.code().plain_literal(index) else {
            return self.end_with_exit(ExitKind::Failed(super::flow::UNREACHED));
        };
        let value = self.constant(value);
        Some(then(self, value))
    }
}
