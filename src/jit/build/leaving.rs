//! `return` and `break` out of inlined scopes, through the `ensure` clauses on the way.
//!
//! Each jump builds its own copy of those clauses. They hold the jump as an object that only exits ever make.
//! A jump from a block that was not inlined arrives as the failure of a call, which is checked if one has come before.

use balas_bytecode::{CodeKind, Handler, HandlerKind, Pc, Reg};
use balas_gc::SizeClass;
use balas_vm::code::RCode;
use balas_vm::compiled::ExitKind;
use balas_vm::error::BlockJump;
use balas_vm::execution::CURRENT;
use balas_vm::interpreter::unwind::handlers_at;
use balas_vm::prelude::*;

use super::flow::Edge;
use super::scopes::IS_LAMBDA;
use super::{Builder, Step};
use crate::helpers;
use crate::ir::{Access, Callee, Condition, End, OnFailure, Op, Ref, Regions, Test, Ty};

/// The `ensure` clause that is being built for a jump.
pub struct Clause {
    jump: Ref,
    /// The paths that reach its end, and the instruction there.
    finished: Vec<(Pc, Edge)>,
}

#[derive(Clone, Copy)]
struct Jump {
    /// The scope to return from, or for `break` the one whose call ends.
    scope: usize,
    is_break: bool,
    value: Ref,
}

/// Where a jump from outside the unit may end: the scope, and for `break` its block.
pub type Landing = (usize, Option<RCode>);

impl Jump {
    /// The outermost scope that it leaves.
    fn last_left(self) -> usize {
        self.scope + usize::from(self.is_break)
    }
}

impl Builder<'_> {
    pub(super) fn return_from(&mut self, scope: usize, value: Ref) -> Step {
        self.arrive(Jump { scope, is_break: false, value })
    }

    pub(super) fn return_from_block(&mut self, src: Reg) -> Step {
        self.leave_block(src, self.scope_at(u16::MAX).0, helpers::return_from_block as _)
    }

    /// Returns from `scope` if it is a method or a lambda. From any other block, `start` makes the jump.
    fn leave_block(&mut self, src: Reg, scope: usize, start: *const ()) -> Step {
        let (jump, entry) = (Jump { scope, is_break: false, value: self.get(src) }, self.scopes[scope].entry);
        let leave_unit = |this: &mut Self, proc| {
            let never = this.call_runtime(start, &[proc, jump.value], &[]);
            this.end(End::Return(never))
        };
        match entry.closure {
            Some(proc) => self.either(IS_LAMBDA, &[proc], |this, _| this.start_jump(jump), leave_unit),
            None if entry.code.bytecode.kind == CodeKind::Method => self.start_jump(jump),
            None => self.end_with_exit(ExitKind::Planned),
        }
    }

    pub(super) fn break_from_block(&mut self, src: Reg) -> Step {
        let Some(parent) = self.scope().entry.parent else {
            return self.leave_block(src, self.scopes.len() - 1, helpers::break_from_block as _);
        };
        if self.scopes[parent].passed_block() != Some(self.code()) {
            return self.end_with_exit(ExitKind::Planned);
        }
        let value = self.get(src);
        self.start_jump(Jump { scope: parent, is_break: true, value })
    }

    pub(super) fn rethrow(&mut self, src: Reg) -> Step {
        let (thrown, pc) = (self.get(src), self.scope().pc);
        if self.clause.as_ref().is_none_or(|clause| clause.jump != thrown) {
            return self.end_with_exit(ExitKind::Planned);
        }
        let edge = self.leave(Some(Ref::NONE))?;
        self.clause.as_mut()?.finished.push((pc, edge));
        None
    }

    /// The scopes that are passing a block out of which the program has jumped, unless an `ensure` lies between.
    pub(super) fn landings(&self) -> Vec<Landing> {
        let mut landings = Vec::new();
        for (index, scope) in self.scopes.iter().enumerate().filter(|(_, scope)| scope.env.is_some()) {
            let Some(block) = scope.passed_block() else { continue };
            landings.extend(block.has_broken.get().then_some((index, Some(block))));
            landings.extend(scope.entry.code.was_returned_from.get().then_some((index, None)));
        }
        let jump = |(scope, block): Landing| Jump { scope, is_break: block.is_some(), value: Ref::NONE };
        landings.retain(|landing| self.next_ensure(jump(*landing)).is_none());
        landings
    }

    /// Deals with the failure of a call, and continues with its result.
    pub(super) fn catch_jumps(&mut self, result: Ref, landings: &[Landing]) -> Ref {
        if landings.is_empty() {
            return result;
        }
        let failure = self.word(Outcome::FAILED.bits() as usize);
        let [failed, returned] = self.fork(Test::Words(Condition::Equal), &[result, failure]);
        let both = "a call's result is unknown";
        self.enter(failed.expect(both));
        for &(scope, block) in landings {
            let args = [self.scopes[scope].env.expect("jumps name an environment"), self.constant(block)];
            let value = self.writing_leaf(helpers::take_jump as _, Regions::GLOBALS, &args, Ty::ANY);
            let [other, ours] = self.fork(Test::Is(Ty::UNDEF), &[value]);
            let value = self.enter(ours.expect(both));
            self.arrive(Jump { scope, is_break: block.is_some(), value });
            self.enter(other.expect(both));
        }
        let fail = Callee::Runtime { function: helpers::fail_again as *const () as usize, in_registers: 0 };
        let never = self.emit_with_exit(Op::Call(fail, OnFailure::Exit), &[], Ty::ANY, Some(ExitKind::AfterCall));
        self.end(End::Return(never));
        self.enter(returned.expect(both))
    }

    /// The innermost `ensure` in the way, with its scope.
    fn next_ensure(&self, jump: Jump) -> Option<(usize, Handler)> {
        (jump.last_left()..self.scopes.len()).rev().find_map(|index| {
            let scope = &self.scopes[index];
            handlers_at(scope.entry.code, scope.pc)
                .find(|handler| handler.kind == HandlerKind::Ensure)
                .map(|handler| (index, handler))
        })
    }

    fn start_jump(&mut self, jump: Jump) -> Step {
        if self.next_ensure(jump).is_none() {
            return self.arrive(jump);
        }
        // A clause may run on into the rest of its body and meet this jump again, so copies must not nest.
        match self.clause.is_none().then(|| self.jump_object(jump)).flatten() {
            Some(object) => self.unwind(jump, object),
            None => self.end_with_exit(ExitKind::Planned),
        }
    }

    /// A [`BlockJump`], unless the jump starts in the scope that it leaves.
    fn jump_object(&mut self, jump: Jump) -> Option<Ref> {
        let mut outward = std::iter::successors(self.scopes.last(), |scope| Some(&self.scopes[scope.entry.parent?]));
        let block = outward.find(|scope| scope.entry.parent == Some(jump.scope))?.entry.code;
        let target = &self.scopes[jump.scope];
        let child = target.entry.code.children.iter().position(|child| *child == block)? as u32;
        let block = self.graph.new_node(Op::VirtualBlock { scope: target.id, child }, &[], Ty::OBJECT, None);
        self.note_use(jump.value);
        let [flags, cell_type] = Gc::<BlockJump>::header_words().map(|word| self.word(word));
        let words = [flags, cell_type, block, jump.value, self.constant(jump.is_break)];
        let allocate = Op::Allocate { class: SizeClass::holding(8 * words.len()), self_pointer: None };
        Some(self.graph.append(self.block?, allocate, &words, Ty::OBJECT, None))
    }

    /// Builds each clause in the way, innermost first, and leaves the scopes as it found them.
    fn unwind(&mut self, jump: Jump, object: Ref) -> Step {
        let Some((index, handler)) = self.next_ensure(jump) else { return self.arrive(jump) };
        let inner = self.scopes.split_off(index + 1);
        inner.iter().take(1).for_each(|first| self.frame.values.truncate(first.base));
        let suspended = self.scope_mut().suspend();

        let errinfo = self.word(CURRENT.errinfo.as_ptr() as usize);
        let errinfo = self.load(errinfo, Access::word(0, Regions::ALL), Ty::ANY);
        self.set(handler.error, object);
        self.set(handler.error + 1, errinfo);
        self.clause = Some(Clause { jump: object, finished: Vec::new() });
        self.build_body(handler.target);
        for (pc, edge) in self.clause.take().into_iter().flat_map(|clause| clause.finished) {
            self.scope_mut().pc = pc;
            self.enter(edge);
            self.unwind(jump, object);
        }

        self.scope_mut().resume(suspended);
        self.scopes.extend(inner);
        None
    }

    fn arrive(&mut self, jump: Jump) -> Step {
        if jump.last_left() == 0 {
            return self.end(End::Return(jump.value));
        }
        self.scopes.get(jump.last_left()).iter().for_each(|left| self.frame.values.truncate(left.base));
        let (edge, scope) = (self.leave(Some(jump.value)), &mut self.scopes[jump.scope]);
        if jump.is_break { &mut scope.breaks } else { &mut scope.returns }.extend(edge);
        None
    }
}
