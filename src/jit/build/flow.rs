//! Control flow while building: forks, merges, and speculation.
//!
//! A fast path states what it needs with [`Builder::require`]. At first a requirement is a guard, which leaves compiled
//! code when it fails. Once an instruction has failed too often, the same requirements branch to its slow path instead,
//! so that nothing deoptimizes in the steady state.

use balas_vm::compiled::ExitKind;
use balas_vm::prelude::*;
use balas_vm::shape::ShapeId;
use smallvec::SmallVec;

use super::{Builder, Step};
use crate::ir::{BlockId, End, Op, Operands, Ref, Test, Ty};
use crate::notes::DISTRUSTED;
use crate::passes::fold;

/// What is known at one point of one path.
#[derive(Clone, Default)]
pub struct Frame {
    /// The registers of all scopes, one scope after another.
    pub values: Vec<Ref>,
    /// Objects whose shape is known, since the last call.
    pub shapes: SmallVec<[(Ref, ShapeId); 4]>,
    /// The state before the instruction, once something has needed it.
    pub state: Option<u32>,
}

/// A path that is waiting to be continued or merged, with the value that it has computed.
pub struct Edge {
    pub block: BlockId,
    pub frame: Frame,
    pub value: Ref,
}

/// The slow path of the instruction being built.
#[derive(Default)]
pub struct Fallback {
    edges: Vec<Edge>,
    pub is_cautious: bool,
}

/// The reasons for exits that a better profile usually cures.
pub const UNREACHED: &str = "unreached";
pub const WRONG_CLASS: &str = "class";
pub const WRONG_SHAPE: &str = "shape";

/// A helper has declined. If it has not, its work is done, so this exit is valid only when its guard fails.
pub const SLOW_PATH: &str = "slow path";

impl Builder<'_> {
    pub(super) fn place(&mut self, block: BlockId) {
        self.is_placed.resize(self.graph.blocks.len(), false);
        if !std::mem::replace(&mut self.is_placed[block.index()], true) {
            self.graph.order.push(block);
        }
    }

    pub(super) fn enter(&mut self, edge: Edge) -> Ref {
        self.place(edge.block);
        (self.block, self.frame) = (Some(edge.block), edge.frame);
        edge.value
    }

    /// Suspends the current path, if there is one.
    pub(super) fn leave(&mut self, value: Step) -> Option<Edge> {
        Some(Edge { value: value?, block: self.block.take()?, frame: std::mem::take(&mut self.frame) })
    }

    pub(super) fn end(&mut self, mut end: End) -> Step {
        end.args_mut().iter_mut().for_each(|arg| *arg = self.latest(*arg));
        end.args().iter().for_each(|arg| self.note_use(*arg));
        self.graph.close(self.block.take()?, end);
        None
    }

    pub(super) fn end_with_exit(&mut self, kind: ExitKind) -> Step {
        let exit = self.exit(kind);
        self.end(End::Exit(exit))
    }

    /// Joins paths, and continues on the result.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>) -> Step {
        if edges.len() <= 1 {
            let value = self.enter(edges.pop()?);
            self.frame.state = None;
            return Some(value);
        }
        let block = self.graph.new_block();
        for edge in &edges {
            self.place(edge.block);
            self.graph.close(edge.block, End::Jump(block));
        }
        let mut frame = Frame { state: None, ..edges[0].frame.clone() };
        frame.shapes.retain(|known| edges.iter().all(|edge| edge.frame.shapes.contains(known)));
        for (index, value) in frame.values.iter_mut().enumerate() {
            if edges.iter().any(|edge| edge.frame.values[index] != *value) {
                *value = self.join(block, edges.iter().map(|edge| edge.frame.values[index]).collect());
            }
        }
        let value = self.join(block, edges.iter().map(|edge| edge.value).collect());
        Some(self.enter(Edge { block, frame, value }))
    }

    fn join(&mut self, block: BlockId, mut inputs: Operands) -> Ref {
        inputs.iter_mut().for_each(|input| *input = self.latest(*input));
        if inputs.contains(&Ref::NONE) {
            return Ref::NONE;
        }
        self.graph.common_alias(inputs.iter().copied()).unwrap_or_else(|| {
            let ty = inputs.iter().fold(Ty::NOTHING, |ty, input| ty.join(self.ty(*input)));
            self.new_phi(block, &inputs, ty)
        })
    }

    pub(super) fn new_phi(&mut self, block: BlockId, inputs: &[Ref], ty: Ty) -> Ref {
        let inputs: Operands = inputs.iter().map(|input| self.latest(*input)).collect();
        inputs.iter().for_each(|input| self.note_use(*input));
        let phi = self.graph.new_node(Op::Phi, &inputs, ty, None);
        self.graph[block].phis.push(phi);
        phi
    }

    /// From here on, the registers that held `node` hold its alias, if that has a better type for good.
    fn adopt_alias(&mut self, frame: &mut Frame, node: Ref, alias: Ref) {
        let is_lasting = matches!(self.graph[alias].op, Op::Guard(test, _) | Op::Refine(test, _)
            if matches!(test, Test::Is(_) | Test::Class { is_stable: true, .. }));
        if is_lasting && self.graph.is_computed(node) {
            frame.values.iter_mut().filter(|value| **value == node).for_each(|value| *value = alias);
        }
    }

    /// Ends the path with a branch. Each edge's value is the first operand, narrowed by the answer.
    pub(super) fn fork(&mut self, test: Test, args: &[Ref]) -> [Option<Edge>; 2] {
        if let Some(answer) = self.decide(test, args) {
            let edge = self.leave(Some(args[0]));
            return if answer { [edge, None] } else { [None, edge] };
        }
        let (direct, direct_args, is_same) = fold::see_through(&self.graph, test, args);
        let blocks = [self.graph.new_block(), self.graph.new_block()];
        let [yes, no] = if is_same { blocks } else { [blocks[1], blocks[0]] };
        self.end(End::Branch { test: direct, args: direct_args.clone(), yes, no });
        [(blocks[0], true), (blocks[1], false)].map(|(block, answer)| {
            let mut frame = self.frame.clone();
            let mut refine = |test: Test, node: Ref, answer| {
                let alias = self.graph.append(
                    block,
                    Op::Refine(test, answer),
                    &[self.latest(node)],
                    test.narrow(self.ty(node), answer),
                    None,
                );
                self.adopt_alias(&mut frame, node, alias);
                alias
            };
            if direct_args[0] != args[0] {
                refine(direct, direct_args[0], answer == is_same);
            }
            let value = refine(test, args[0], answer);
            Some(Edge { block, frame, value })
        })
    }

    /// `if test then yes else no`. Each side gets the narrowed first operand.
    pub(super) fn either(
        &mut self,
        test: Test,
        args: &[Ref],
        yes: impl FnOnce(&mut Self, Ref) -> Step,
        no: impl FnOnce(&mut Self, Ref) -> Step,
    ) -> Step {
        let [on_yes, on_no] = self.fork(test, args);
        let results = [self.follow(on_yes, yes), self.follow(on_no, no)];
        self.merge(results.into_iter().flatten().collect())
    }

    fn follow(&mut self, edge: Option<Edge>, path: impl FnOnce(&mut Self, Ref) -> Step) -> Option<Edge> {
        let narrowed = self.enter(edge?);
        let result = path(self, narrowed);
        self.leave(result)
    }

    /// The answer to a test, as true or false.
    pub(super) fn answer(&mut self, test: Test, args: &[Ref], wanted: bool) -> Ref {
        if let Some(answer) = self.decide(test, args) {
            return self.constant(answer == wanted);
        }
        let (test, args, is_same) = fold::see_through(&self.graph, test, args);
        self.emit(Op::Answer(test, wanted == is_same), &args, Ty::BOOL)
    }

    /// Builds an instruction from a fast path, and from a slow one if the fast one may give up.
    pub(super) fn attempt(
        &mut self,
        fast: impl FnOnce(&mut Self) -> Step,
        slow: impl FnOnce(&mut Self) -> Step,
    ) -> Step {
        let is_cautious = self.request.is_eager || self.failures() >= DISTRUSTED;
        let outer = std::mem::replace(&mut self.fallback, Fallback { edges: Vec::new(), is_cautious });
        let result = fast(self);
        let fast = self.leave(result);
        let edges = std::mem::replace(&mut self.fallback, outer).edges;
        let result = self.merge(edges).and_then(|_| slow(self));
        let slow = self.leave(result);
        self.merge(fast.into_iter().chain(slow).collect())
    }

    /// Sends the current path to the slow path. Nothing visible may have happened in this instruction yet.
    pub(super) fn give_up<T>(&mut self) -> Step<T> {
        let edge = self.leave(Some(Ref::NONE));
        self.fallback.edges.extend(edge);
        None
    }

    /// For an instruction that has no profile: leaves it to the interpreter, which will make one.
    pub(super) fn never_reached(&mut self) -> Step {
        if self.fallback.is_cautious || self.failures() > 0 {
            self.give_up()
        } else {
            self.end_with_exit(ExitKind::Failed(UNREACHED))
        }
    }

    /// Continues only if the test has the `wanted` answer, and returns the narrowed first operand.
    pub(super) fn require_answer(&mut self, test: Test, args: &[Ref], wanted: bool, reason: &'static str) -> Step {
        match self.decide(test, args) {
            Some(answer) if answer == wanted => Some(args[0]),
            Some(_) => self.give_up(),
            None if self.fallback.is_cautious => {
                let [yes, no] = self.fork(test, args);
                let (good, bad) = if wanted { (yes, no) } else { (no, yes) };
                self.fallback.edges.extend(bad.map(|edge| Edge { value: Ref::NONE, ..edge }));
                Some(self.enter(good?))
            }
            None => {
                let alias =
                    self.emit_checked(Op::Guard(test, wanted), args, test.narrow(self.ty(args[0]), wanted), reason);
                let mut frame = std::mem::take(&mut self.frame);
                self.adopt_alias(&mut frame, args[0], alias);
                self.frame = frame;
                Some(alias)
            }
        }
    }

    pub(super) fn require(&mut self, test: Test, args: &[Ref], reason: &'static str) -> Step {
        self.require_answer(test, args, true, reason)
    }

    pub(super) fn require_type(&mut self, value: Ref, of: Type) -> Step {
        self.require(Test::has_type(of), &[value], "type")
    }

    pub(super) fn require_fixnum(&mut self, value: Ref) -> Step {
        self.require(Test::Is(Ty::FIXNUM), &[value], WRONG_CLASS)
    }
}
