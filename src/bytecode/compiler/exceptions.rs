//! `rescue` and `ensure`.
//!
//! Invariant: entering a handler replaces `$!`, and every way out of it, whether falling off its end, a jump or another
//! failure, puts the previous one back.

use std::rc::Rc;

use ruby_prism::{BeginNode, Node, RescueModifierNode, RescueNode};

use super::body::{Label, Nesting, Region, RegionId};
use super::emit::{Operand, append};
use super::{Compiler, Dest};
use crate::{HandlerKind, Op, Primitive, Reg};

/// A handler whose code is yet to be emitted.
#[derive(Clone, Copy)]
pub(super) struct Catch {
    pub entry: Label,
    error: Reg,
}

impl Catch {
    fn previous(self) -> Reg {
        self.error + 1
    }
}

impl<'pr> Compiler<'_, 'pr> {
    /// Emits `build` under a new handler.
    pub(super) fn protect(&mut self, kind: HandlerKind, build: impl FnOnce(&mut Self)) -> Catch {
        let catch = Catch { entry: self.label(), error: self.temporaries(2) };
        let outside = self.body.region;
        let outer_ensure = outside.and_then(|id| match &self.body.regions[id as usize] {
            Region { kind: HandlerKind::Ensure, .. } => Some(id),
            region => region.outer_ensure,
        });
        let region = Region { kind, target: catch.entry, error: catch.error, outer_ensure };
        self.body.region = Some(append(&mut self.body.regions, region));
        build(self);
        self.body.region = outside;
        catch
    }

    pub(super) fn restore_error(&mut self, catch: Catch) {
        self.primitive(None, Primitive::RestoreError, &[Operand::Reg(catch.previous())]);
    }

    /// Emits a handler. When `build` falls through, the failure goes on its way.
    fn handle(&mut self, catch: Catch, retry: Option<Label>, build: impl FnOnce(&mut Self)) {
        self.bind(catch.entry);
        self.body.nesting.push(Nesting::Handling { previous: catch.previous(), retry, outside: self.body.region });
        let abandoned = self.protect(HandlerKind::Ensure, build);
        self.body.nesting.pop();
        self.restore_error(catch);
        self.emit(Op::Rethrow { src: catch.error });
        self.bind(abandoned.entry);
        self.restore_error(catch);
        self.emit(Op::Rethrow { src: abandoned.error });
    }

    /// Emits what leaving the constructs from `depth` inwards takes, and then `exit`.
    pub(super) fn unwind_to(&mut self, depth: usize, exit: Op) {
        let (region, line): (RegionId, i32) = (self.body.region, self.line);
        let mut left = Vec::new();
        while self.body.nesting.len() > depth
            && let Some(entry) = self.body.nesting.pop()
        {
            match &entry {
                Nesting::Loop { .. } => {}
                Nesting::Ensure { statements, outside } => {
                    self.body.region = *outside;
                    self.expression(statements, None);
                }
                Nesting::Handling { previous, outside, .. } => {
                    self.body.region = *outside;
                    self.primitive(None, Primitive::RestoreError, &[Operand::Reg(*previous)]);
                }
            }
            left.push(entry);
        }
        self.line = line;
        self.emit(exit);
        self.body.nesting.extend(left.into_iter().rev());
        self.body.region = region;
    }

    pub(super) fn begin(&mut self, node: &BeginNode<'pr>, dst: Dest) {
        let Some(statements) = node.ensure_clause().and_then(|clause| clause.statements()) else {
            return self.begin_without_ensure(node, dst);
        };
        let statements = Rc::new(statements.as_node());
        let (result, done) = (dst.map(|_| self.scratch(dst)), self.label());
        self.body.nesting.push(Nesting::Ensure { statements: statements.clone(), outside: self.body.region });
        let catch = self.protect(HandlerKind::Ensure, |this| this.begin_without_ensure(node, result));
        self.body.nesting.pop();
        self.expression(&statements, None);
        self.jump(done);
        self.body.last_started_line = None;
        self.handle(catch, None, |this| this.expression(&statements, None));
        self.bind(done);
        if let Some(result) = result {
            self.copy(dst, result);
        }
    }

    fn begin_without_ensure(&mut self, node: &BeginNode<'pr>, dst: Dest) {
        if node.rescue_clause().is_none() {
            return self.statements(node.statements(), dst);
        }
        let (body, otherwise) = (node.statements().map(|body| body.as_node()), node.else_clause());
        self.rescue(body, otherwise.map(|clause| clause.as_node()), dst, |this, error, rescued| {
            for clause in std::iter::successors(node.rescue_clause(), RescueNode::subsequent) {
                let next = this.label();
                this.at(&clause.location());
                this.rescue_test(&clause.exceptions().iter().collect::<Vec<_>>(), error, next);
                if let Some(target) = clause.reference() {
                    this.assign_target(&target, error);
                }
                this.statements(clause.statements(), dst);
                this.jump(rescued);
                this.bind(next);
            }
        });
    }

    pub(super) fn rescue_modifier(&mut self, node: &RescueModifierNode<'pr>, dst: Dest) {
        self.rescue(Some(node.expression()), None, dst, |this, error, rescued| {
            let unmatched = this.label();
            this.rescue_test(&[], error, unmatched);
            this.expression(&node.rescue_expression(), dst);
            this.jump(rescued);
            this.bind(unmatched);
        });
    }

    /// `clauses` gets the exception, and the label to jump to once it is dealt with.
    fn rescue(
        &mut self,
        body: Option<Node<'pr>>,
        otherwise: Option<Node<'pr>>,
        dst: Dest,
        clauses: impl FnOnce(&mut Self, Reg, Label),
    ) {
        let (start, rescued, done) = (self.label(), self.label(), self.label());
        self.body.repeats += 1;
        self.bind_loop(start);
        let catch = self.protect(HandlerKind::Rescue, |this| this.optional(body, dst.filter(|_| otherwise.is_none())));
        if let Some(otherwise) = otherwise {
            self.expression(&otherwise, dst);
        }
        self.jump(done);
        self.handle(catch, Some(start), |this| clauses(this, catch.error, rescued));
        self.body.repeats -= 1;
        self.bind(rescued);
        self.restore_error(catch);
        self.bind(done);
    }

    fn rescue_test(&mut self, classes: &[Node<'pr>], error: Reg, unmatched: Label) {
        let matched = self.label();
        self.scoped(|this| {
            let (result, class) = (this.temporary(), this.temporary());
            if classes.is_empty() {
                this.primitive(Some(result), Primitive::RescuesStandard, &[Operand::Reg(error)]);
                this.jump_when(result, true, matched);
            }
            for node in classes {
                let test = if let Some(splat) = node.as_splat_node() {
                    this.splat(&splat, class);
                    Primitive::RescuesAny
                } else {
                    this.expression(node, Some(class));
                    Primitive::Rescues
                };
                this.copy(Some(result), error);
                this.primitive(Some(result), test, &[Operand::Reg(result), Operand::Reg(class)]);
                this.jump_when(result, true, matched);
            }
        });
        self.jump(unmatched);
        self.bind(matched);
    }
}
