//! Sends each kind of node to its topic, and decides when a local can stand in for its value.

use ruby_prism::{Node, StatementsNode};

use super::body::Variable;
use super::emit::Operand;
use super::{Compiler, Dest};
use crate::{Op, Primitive, Reg, SELF};

/// How many nodes [`Compiler::keeps_locals`] looks at before it assumes the worst.
const LOOKAHEAD: u32 = 24;

pub(super) fn is_plain_literal(node: &Node<'_>) -> bool {
    matches!(
        node,
        Node::IntegerNode { .. }
            | Node::FloatNode { .. }
            | Node::RationalNode { .. }
            | Node::ImaginaryNode { .. }
            | Node::SymbolNode { .. }
            | Node::StringNode { .. }
            | Node::RegularExpressionNode { .. }
            | Node::NilNode { .. }
            | Node::TrueNode { .. }
            | Node::FalseNode { .. }
    )
}

/// Evaluating it runs no code and changes nothing.
pub(super) fn is_inert(node: &Node<'_>) -> bool {
    is_plain_literal(node)
        || matches!(
            node,
            Node::SelfNode { .. }
                | Node::LocalVariableReadNode { .. }
                | Node::ItLocalVariableReadNode { .. }
                | Node::InstanceVariableReadNode { .. }
        )
}

/// The one expression inside parentheses.
pub(super) fn parenthesized<'pr>(node: &Node<'pr>) -> Option<Node<'pr>> {
    let body = node.as_parentheses_node()?.body()?;
    match body.as_statements_node() {
        Some(statements) => statements.body().first().filter(|_| statements.body().len() == 1),
        None => Some(body),
    }
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn expression(&mut self, node: &Node<'pr>, dst: Dest) {
        if self.must_stop() {
            return;
        }
        let line = std::mem::replace(&mut self.line, node.location().start_line());
        let node_id = std::mem::replace(&mut self.node_id, crate::parse::node_id(node));
        self.scoped(|this| this.dispatch(node, dst));
        (self.line, self.node_id) = (line, node_id);
    }

    pub(super) fn optional(&mut self, node: Option<Node<'pr>>, dst: Dest) {
        match node {
            Some(node) => self.expression(&node, dst),
            None => self.load_nil(dst),
        }
    }

    pub(super) fn statements(&mut self, statements: Option<StatementsNode<'pr>>, dst: Dest) {
        match statements.and_then(|statements| self.all_but_last(&statements)) {
            Some(last) => self.expression(&last, dst),
            None => self.load_nil(dst),
        }
    }

    /// Compiles the statements whose values are unused, and returns the last.
    pub(super) fn all_but_last(&mut self, statements: &StatementsNode<'pr>) -> Option<Node<'pr>> {
        let mut previous = None;
        for statement in &statements.body() {
            if let Some(previous) = previous.take() {
                self.expression(&previous, None);
            }
            self.start_line(&statement);
            previous = Some(statement);
        }
        previous
    }

    pub(super) fn start_line(&mut self, node: &Node<'pr>) {
        if matches!(node, Node::BeginNode { .. } | Node::ParenthesesNode { .. }) {
            return;
        }
        let line = node.location().start_line();
        if self.body.last_started_line.replace(line) != Some(line) {
            self.body.starts_line = true;
            self.cover_line(node);
        }
    }

    /// Compiles the last expression of a body, and returns its value from each branch.
    pub(super) fn tail(&mut self, node: Option<Node<'pr>>) {
        let Some(node) = node.filter(|_| !self.must_stop()) else {
            return self.scoped(|this| {
                let nil = this.temporary();
                this.load_nil(Some(nil));
                this.leave_at_end(nil);
            });
        };
        if self.options.coverage.branches {
            return self.return_value(&node);
        }
        let mut branches = |predicate: Node<'pr>, when, first: Option<StatementsNode<'pr>>, second| {
            let otherwise = self.label();
            self.start_line(&node);
            self.branch(&predicate, when, otherwise);
            self.tail(first.map(|statements| statements.as_node()));
            self.bind(otherwise);
            self.tail(second);
        };
        match_node!(node, {
            as_if_node(node) => branches(node.predicate(), false, node.statements(), node.subsequent()),
            as_unless_node(node) => {
                branches(node.predicate(), true, node.statements(), node.else_clause().map(|clause| clause.as_node()))
            },
            as_else_node(node) => self.tail(node.statements().map(|statements| statements.as_node())),
            as_statements_node(node) => {
                let last = self.all_but_last(&node);
                self.tail(last)
            },
            _ => self.return_value(&node),
        })
    }

    fn return_value(&mut self, node: &Node<'pr>) {
        self.scoped(|this| {
            this.at(&node.location());
            let result = this.value(node);
            this.leave_at_end(result);
        });
    }

    fn leave_at_end(&mut self, src: Reg) {
        if !self.body.starts_line {
            self.line = self.body.code.span.last_line;
        }
        self.emit(Op::Return { src });
    }

    /// The register of `self` or of one of this body's locals, when `node` only reads that.
    fn own_register(&mut self, node: &Node<'pr>) -> Option<Reg> {
        let Variable { depth, slot } = match_node!(node, {
            as_self_node(_) => return Some(SELF),
            as_local_variable_read_node(node) => self.named_variable(&node.name()),
            as_it_local_variable_read_node(_) => self.it_variable(),
            _ => return None,
        });
        (depth == 0).then_some(slot)
    }

    /// Evaluates `node` for use before anything else runs. The register may be a local.
    pub(super) fn value(&mut self, node: &Node<'pr>) -> Reg {
        self.operand(node, true, None)
    }

    /// Evaluates `node` into a new temporary.
    pub(super) fn fresh(&mut self, node: &Node<'pr>) -> Reg {
        let reg = self.temporary();
        self.expression(node, Some(reg));
        reg
    }

    /// Evaluates `node` for later use. A local stands for itself only if locals are `stable` until then.
    /// `spare` is a destination that may hold the value meanwhile.
    pub(super) fn operand(&mut self, node: &Node<'pr>, stable: bool, spare: Dest) -> Reg {
        if let Some(reg) = self.own_register(node).filter(|&reg| stable || reg == SELF) {
            return reg;
        }
        let reg = self.scratch(spare);
        self.expression(node, Some(reg));
        reg
    }

    /// Whether a call made here certainly leaves this body's locals alone.
    pub(super) fn calls_keep_locals(&self) -> bool {
        !self.body.captured && self.body.repeats == 0
    }

    /// Whether evaluating `node` certainly leaves this body's locals alone.
    pub(super) fn keeps_locals(&self, node: &Node<'pr>) -> bool {
        self.keeps_locals_within(node, &mut { LOOKAHEAD })
    }

    fn keeps_locals_within(&self, node: &Node<'pr>, fuel: &mut u32) -> bool {
        let Some(left) = fuel.checked_sub(1) else { return false };
        *fuel = left;
        let mut keeps = |node: Node<'pr>| self.keeps_locals_within(&node, fuel);
        match_node!(node, {
            as_arguments_node(node) => node.arguments().iter().all(keeps),
            as_constant_read_node(_) => self.calls_keep_locals(),
            as_call_node(node) => {
                self.calls_keep_locals()
                    && node.block().is_none()
                    && !super::calls::reaches_locals(node.name().as_slice())
                    && node.receiver().is_none_or(&mut keeps)
                    && node.arguments().is_none_or(|arguments| keeps(arguments.as_node()))
            },
            _ => is_inert(node) || parenthesized(node).is_some_and(keeps),
        })
    }

    fn dispatch(&mut self, node: &Node<'pr>, dst: Dest) {
        match_node!(node, {
            as_call_node(node) => self.call(&node, dst),
            as_self_node(_) => self.copy(dst, SELF),
            as_statements_node(node) => self.statements(Some(node), dst),
            as_parentheses_node(node) => self.optional(node.body(), dst),
            as_else_node | as_embedded_statements_node(node) => self.statements(node.statements(), dst),
            as_embedded_variable_node(node) => self.expression(&node.variable(), dst),
            as_implicit_node(node) => self.expression(&node.value(), dst),
            as_yield_node(node) => self.yield_call(&node, dst),
            as_super_node(node) => self.super_call(&node, dst),
            as_forwarding_super_node(node) => self.implicit_super(&node, dst),
            as_match_write_node(node) => self.match_write(&node, dst),
            as_defined_node(node) => self.defined(&node.value(), dst),
            as_match_predicate_node | as_flip_flop_node(_) => self.truth_value(node, dst),
            as_match_required_node(node) => self.match_required(&node, dst),
            as_case_match_node(node) => self.case_match(&node, dst),
            as_begin_node(node) => self.begin(&node, dst),
            as_rescue_modifier_node(node) => self.rescue_modifier(&node, dst),
            as_numbered_reference_read_node(node) => match i32::try_from(node.number()) {
                Ok(number @ 1..) => self.primitive(dst, Primitive::BackrefNth, &[Operand::Int(number)]),
                _ => self.load_nil(dst),
            },
            as_back_reference_read_node(node) => match node.name().as_slice() {
                b"$`" => self.primitive(dst, Primitive::BackrefPre, &[]),
                b"$'" => self.primitive(dst, Primitive::BackrefPost, &[]),
                b"$+" => self.primitive(dst, Primitive::BackrefLast, &[]),
                _ => self.primitive(dst, Primitive::BackrefNth, &[Operand::Int(0)]),
            },
            _ => {
                let compiled = self.try_read(node, dst)
                    || self.try_literal(node, dst)
                    || self.try_assignment(node, dst)
                    || self.try_control(node, dst)
                    || self.try_definition(node, dst);
                if !compiled {
                    self.fail("unexpected syntax");
                }
            },
        })
    }
}
