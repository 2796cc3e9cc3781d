//! Compiles an expression as a jump, when only its truth matters.

use ruby_prism::{FlipFlopNode, Node};

use super::body::Label;
use super::emit::Operand;
use super::expression::{is_plain_literal, parenthesized};
use super::{Compiler, Dest};
use crate::{Op, Operator, Primitive};

impl<'pr> Compiler<'_, 'pr> {
    /// Jumps to `target` when the truthiness of `node` is `when`, and otherwise falls through.
    pub(super) fn branch(&mut self, node: &Node<'pr>, when: bool, target: Label) {
        if self.must_stop() {
            return;
        }
        if let Some(inner) = parenthesized(node) {
            return self.branch(&inner, when, target);
        }
        let line = std::mem::replace(&mut self.line, node.location().start_line());
        self.scoped(|this| this.branch_by_kind(node, when, target));
        self.line = line;
    }

    fn branch_by_kind(&mut self, node: &Node<'pr>, when: bool, target: Label) {
        if is_plain_literal(node) {
            if when != matches!(node, Node::NilNode { .. } | Node::FalseNode { .. }) {
                self.jump(target);
            }
            return;
        }
        if self.asks_for_block(node) {
            return self.branch_by(when, target, |this, absent| this.require_block(absent));
        }
        if let Some(negated) = self.builtin_negation(node) {
            return self.branch(&negated, !when, target);
        }
        match_node!(node, {
            as_and_node(node) => self.short_circuit_branch(&node.left(), &node.right(), false, when, target),
            as_or_node(node) => self.short_circuit_branch(&node.left(), &node.right(), true, when, target),
            as_flip_flop_node(node) => self.branch_by(when, target, |this, off| this.flip_flop(&node, off)),
            as_match_predicate_node(node) => {
                self.branch_by(when, target, |this, mismatch| this.match_predicate(&node, mismatch))
            },
            _ => {
                let condition = self.value(node);
                self.jump_when(condition, when, target)
            },
        })
    }

    /// Branches on a `test` that falls through when true and jumps to its label when false.
    fn branch_by(&mut self, when: bool, target: Label, test: impl FnOnce(&mut Self, Label)) {
        if !when {
            return test(self, target);
        }
        let otherwise = self.label();
        test(self, otherwise);
        self.jump(target);
        self.bind(otherwise);
    }

    /// `left` settles the result when its truthiness is `settles`.
    fn short_circuit_branch(&mut self, left: &Node<'pr>, right: &Node<'pr>, settles: bool, when: bool, target: Label) {
        let after = self.label();
        self.branch(left, settles, if settles == when { target } else { after });
        self.branch(right, when, target);
        self.bind(after);
    }

    pub(super) fn truth_value(&mut self, node: &Node<'pr>, dst: Dest) {
        let (otherwise, done) = (self.label(), self.label());
        self.branch(node, false, otherwise);
        self.load_bool(dst, true);
        self.jump(done);
        self.bind(otherwise);
        self.load_bool(dst, false);
        self.bind(done);
    }

    fn asks_for_block(&self, node: &Node<'pr>) -> bool {
        match_node!(node, {
            as_defined_node(node) => node.value().as_yield_node().is_some(),
            as_call_node(node) => {
                self.options.builtin && node.receiver().is_none() && node.name().as_slice() == b"block_given?"
            },
            _ => false,
        })
    }

    pub(super) fn require_block(&mut self, absent: Label) {
        let dst = self.temporary();
        self.note_block_use();
        self.emit(Op::HomeBlock { dst });
        self.jump_if_nil(dst, absent);
    }

    /// The operand of `!` in a builtin, where a program's own `!` must not be called.
    pub(super) fn builtin_negation(&self, node: &Node<'pr>) -> Option<Node<'pr>> {
        let call = node.as_call_node().filter(|_| self.options.builtin)?;
        call.receiver().filter(|_| call.name().as_slice() == b"!" && call.call_operator_loc().is_none())
    }

    fn flip_flop(&mut self, node: &FlipFlopNode<'pr>, off: Label) {
        let state = self.flip_flop_variable(node.operator_loc().start());
        let (running, on, flag) = (self.label(), self.label(), self.temporary());
        self.load_variable(Some(flag), state);
        self.jump_when(flag, true, running);
        self.flip_flop_end(node.left(), off);
        self.load_bool(Some(flag), true);
        self.store_variable(state, flag);
        if node.is_exclude_end() {
            self.jump(on);
        }
        self.bind(running);
        self.flip_flop_end(node.right(), on);
        self.load_bool(Some(flag), false);
        self.store_variable(state, flag);
        self.bind(on);
    }

    /// An Integer literal is compared with the number of the last line read.
    fn flip_flop_end(&mut self, node: Option<Node<'pr>>, unmet: Label) {
        match node {
            None => self.jump(unmet),
            Some(node @ Node::IntegerNode { .. }) => {
                let (number, name) = (self.fresh(&node), self.known_name("$."));
                let current = self.primitive_value(Primitive::GetGlobal, &[Operand::Symbol(name)]);
                self.binary(Some(current), Operator::Eq, number, current, false);
                self.jump_when(current, false, unmet);
            }
            Some(node) => self.branch(&node, false, unmet),
        }
    }
}
