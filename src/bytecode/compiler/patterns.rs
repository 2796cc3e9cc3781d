//! Pattern matching. A pattern falls through when it matches, and otherwise jumps.

use balas_encoding::Encoding;
use ruby_prism::{
    ArrayPatternNode, CaseMatchNode, FindPatternNode, HashPatternNode, MatchPredicateNode, MatchRequiredNode, Node,
    StatementsNode,
};

use super::body::Label;
use super::coverage::Fork;
use super::emit::Operand;
use super::expression::parenthesized;
use super::literals::text;
use super::{Compiler, Dest};
use crate::{Op, Operator, Primitive, Reg, Span};

/// One value being matched.
#[derive(Clone, Copy)]
struct Attempt {
    subject: Reg,
    mismatch: Label,
    /// Receives why the match failed, when that will be reported.
    reason: Option<Reg>,
    /// Remembers `subject.deconstruct` across patterns: nil before the call, false without the method.
    deconstructed: Option<Reg>,
}

impl Attempt {
    fn on(self, subject: Reg) -> Self {
        Self { subject, deconstructed: None, ..self }
    }
}

fn splat_target<'pr>(node: &Node<'pr>) -> Option<Node<'pr>> {
    node.as_splat_node()?.expression()
}

impl<'pr> Compiler<'_, 'pr> {
    fn nil_temporary(&mut self) -> Reg {
        let reg = self.temporary();
        self.load_nil(Some(reg));
        reg
    }

    pub(super) fn match_predicate(&mut self, node: &MatchPredicateNode<'pr>, mismatch: Label) {
        let (subject, deconstructed) = (self.fresh(&node.value()), Some(self.nil_temporary()));
        self.pattern(&node.pattern(), Attempt { subject, mismatch, reason: None, deconstructed });
    }

    pub(super) fn match_required(&mut self, node: &MatchRequiredNode<'pr>, dst: Dest) {
        self.match_clauses(Some(node.value()), vec![(node.pattern(), None)], None, None, dst);
    }

    pub(super) fn case_match(&mut self, node: &CaseMatchNode<'pr>, dst: Dest) {
        let clauses = node.conditions().iter().filter_map(|clause| clause.as_in_node());
        let clauses = clauses.map(|clause| (clause.pattern(), clause.statements())).collect();
        self.match_clauses(
            node.predicate(),
            clauses,
            node.else_clause().map(|clause| clause.as_node()),
            self.fork("case", &node.location()),
            dst,
        );
    }

    fn match_clauses(
        &mut self,
        value: Option<Node<'pr>>,
        clauses: Vec<(Node<'pr>, Option<StatementsNode<'pr>>)>,
        otherwise: Option<Node<'pr>>,
        fork: Fork,
        dst: Dest,
    ) {
        let subject = self.temporary();
        self.optional(value, Some(subject));
        let (reason, deconstructed, done) = (self.nil_temporary(), Some(self.nil_temporary()), self.label());
        let explains = clauses.len() == 1 && otherwise.is_none();
        for (pattern, statements) in clauses {
            let mismatch = self.label();
            self.pattern(&pattern, Attempt { subject, mismatch, reason: explains.then_some(reason), deconstructed });
            self.cover_branch(fork, "in", || {
                Some(statements.as_ref().map_or(Span::after(&pattern.location()), |it| Span::of(&it.location())))
            });
            self.statements(statements, dst);
            self.jump(done);
            self.bind(mismatch);
        }
        self.cover_branch(fork, "else", || otherwise.as_ref().map(Span::of_alternative));
        match otherwise {
            Some(otherwise) => self.expression(&otherwise, dst),
            None => self.primitive(dst, Primitive::NoMatchingPattern, &[Operand::Reg(subject), Operand::Reg(reason)]),
        }
        self.bind(done);
    }

    /// Fails the attempt unless `condition` holds. See [`Primitive::NoMatchingPattern`] for `format`.
    fn demand(&mut self, condition: Reg, attempt: Attempt, format: Option<&str>, values: &[Operand]) {
        let Some(reason) = attempt.reason else { return self.jump_when(condition, false, attempt.mismatch) };
        let holds = self.label();
        self.jump_when(condition, true, holds);
        self.scoped(|this| {
            let first = this.temporary();
            match format {
                Some(format) => this.load_literal(Some(first), text(format.as_bytes(), Encoding::US_ASCII)),
                None => this.load_nil(Some(first)),
            }
            for &value in values {
                let dst = this.temporary();
                this.load_operand(dst, value);
            }
            this.emit(Op::NewArray { dst: reason, first, count: values.len() as u16 + 1 });
        });
        self.jump(attempt.mismatch);
        self.bind(holds);
    }

    fn pattern(&mut self, node: &Node<'pr>, attempt: Attempt) {
        if self.must_stop() {
            return;
        }
        if let Some(inner) = parenthesized(node) {
            return self.pattern(&inner, attempt);
        }
        let line = std::mem::replace(&mut self.line, node.location().start_line());
        self.scoped(|this| this.pattern_by_kind(node, attempt));
        self.line = line;
    }

    fn pattern_by_kind(&mut self, node: &Node<'pr>, attempt: Attempt) {
        match_node!(node, {
            as_local_variable_target_node(_) => self.assign_target(node, attempt.subject),
            as_implicit_node(node) => self.pattern(&node.value(), attempt),
            as_array_pattern_node(node) => self.array_pattern(&node, attempt),
            as_find_pattern_node(node) => self.find_pattern(&node, attempt),
            as_hash_pattern_node(node) => self.hash_pattern(&node, attempt),
            as_capture_pattern_node(node) => {
                self.pattern(&node.value(), attempt);
                self.assign_target(&node.target().as_node(), attempt.subject)
            },
            as_alternation_pattern_node(node) => {
                let (second, matched) = (self.label(), self.label());
                self.pattern(&node.left(), Attempt { mismatch: second, ..attempt });
                self.jump(matched);
                self.bind(second);
                self.pattern(&node.right(), attempt);
                self.bind(matched)
            },
            as_if_node(node) => self.guarded(node.statements(), &node.predicate(), true, attempt),
            as_unless_node(node) => self.guarded(node.statements(), &node.predicate(), false, attempt),
            as_pinned_variable_node(node) => self.value_pattern(&node.variable(), attempt),
            as_pinned_expression_node(node) => self.value_pattern(&node.expression(), attempt),
            _ => self.value_pattern(node, attempt),
        })
    }

    fn guarded(&mut self, pattern: Option<StatementsNode<'pr>>, guard: &Node<'pr>, wanted: bool, attempt: Attempt) {
        if let Some(pattern) = pattern.and_then(|statements| statements.body().first()) {
            self.pattern(&pattern, attempt);
        }
        if attempt.reason.is_none() {
            return self.branch(guard, !wanted, attempt.mismatch);
        }
        let passed = self.label();
        self.branch(guard, wanted, passed);
        let never = self.nil_temporary();
        self.demand(never, attempt, Some("guard clause does not return true"), &[]);
        self.bind(passed);
    }

    fn value_pattern(&mut self, node: &Node<'pr>, attempt: Attempt) {
        let (spare, result) = (self.temporary(), self.temporary());
        let pattern = self.shared_operand(node, spare);
        self.binary(Some(result), Operator::CaseEq, pattern, attempt.subject, true);
        let values = [Operand::Reg(pattern), Operand::Reg(attempt.subject)];
        self.demand(result, attempt, Some("%p === %p does not return true"), &values);
    }

    /// Checks the constant, and returns the subject's Array and its length.
    fn deconstruct(&mut self, constant: Option<Node<'pr>>, attempt: Attempt) -> (Reg, Reg) {
        if let Some(constant) = constant {
            self.value_pattern(&constant, attempt);
        }
        let array = attempt.deconstructed.unwrap_or_else(|| self.nil_temporary());
        let (ask, known, name) = (self.label(), self.label(), self.known_name("deconstruct"));
        self.jump_if_nil(array, ask);
        self.jump(known);
        self.bind(ask);
        self.send(Some(array), attempt.subject, "respond_to?", &[Operand::Symbol(name)]);
        self.jump_when(array, false, known);
        self.send(Some(array), attempt.subject, "deconstruct", &[]);
        self.primitive(None, Primitive::CheckDeconstructed, &[Operand::Reg(array)]);
        self.bind(known);
        self.demand(array, attempt, Some("%p does not respond to #deconstruct"), &[Operand::Reg(attempt.subject)]);
        let length = self.temporary();
        self.send(Some(length), array, "length", &[]);
        (array, length)
    }

    fn demand_length(&mut self, array: Reg, length: Reg, count: usize, open: bool, attempt: Attempt) {
        let (fits, count) = (self.temporary(), Operand::Int(count as i32));
        self.load_operand(fits, count);
        self.binary(Some(fits), if open { Operator::Ge } else { Operator::Eq }, length, fits, false);
        let format = if open {
            "%p length mismatch (given %p, expected %p+)"
        } else {
            "%p length mismatch (given %p, expected %p)"
        };
        self.demand(fits, attempt, Some(format), &[Operand::Reg(array), Operand::Reg(length), count]);
    }

    /// Matches the element at `offset`, which counts from `base` if there is one.
    fn element_pattern(&mut self, node: &Node<'pr>, array: Reg, base: Option<Reg>, offset: i32, attempt: Attempt) {
        self.scoped(|this| {
            let index = this.offset(base, offset);
            let element = this.temporary();
            this.load_operand(element, index);
            this.binary(Some(element), Operator::Index, array, element, false);
            this.pattern(node, attempt.on(element));
        });
    }

    fn offset(&mut self, base: Option<Reg>, offset: i32) -> Operand {
        let Some(base) = base else { return Operand::Int(offset) };
        let sum = self.temporary();
        self.load_operand(sum, Operand::Int(offset));
        self.binary(Some(sum), Operator::Add, base, sum, false);
        Operand::Reg(sum)
    }

    fn bind_slice(&mut self, splat: &Node<'pr>, array: Reg, start: Operand, after: Operand) {
        if let Some(target) = splat_target(splat) {
            let slice = self.primitive_value(Primitive::PatternSlice, &[Operand::Reg(array), start, after]);
            self.assign_target(&target, slice);
        }
    }

    fn array_pattern(&mut self, node: &ArrayPatternNode<'pr>, attempt: Attempt) {
        let (array, length) = self.deconstruct(node.constant(), attempt);
        let (before, after) = (node.requireds().len(), node.posts().len());
        self.demand_length(array, length, before + after, node.rest().is_some(), attempt);
        for (offset, element) in (0..).zip(&node.requireds()) {
            self.element_pattern(&element, array, None, offset, attempt);
        }
        if let Some(rest) = node.rest() {
            self.bind_slice(&rest, array, Operand::Int(before as i32), Operand::Int(after as i32));
        }
        for (offset, element) in (-(after as i32)..).zip(&node.posts()) {
            self.element_pattern(&element, array, Some(length), offset, attempt);
        }
    }

    fn find_pattern(&mut self, node: &FindPatternNode<'pr>, attempt: Attempt) {
        let (array, length) = self.deconstruct(node.constant(), attempt);
        let count = node.requireds().len();
        self.demand_length(array, length, count, true, attempt);
        let (start, test) = (self.temporary(), self.temporary());
        let (head, advance, found) = (self.label(), self.label(), self.label());
        self.load_operand(start, Operand::Int(0));
        self.bind_loop(head);
        let end = self.offset(Some(start), count as i32);
        self.load_operand(test, end);
        self.binary(Some(test), Operator::Le, test, length, false);
        self.demand(test, attempt, Some("%p does not match to find pattern"), &[Operand::Reg(array)]);
        for (offset, element) in (0..).zip(&node.requireds()) {
            self.element_pattern(
                &element,
                array,
                Some(start),
                offset,
                Attempt { mismatch: advance, reason: None, ..attempt },
            );
        }
        self.jump(found);
        self.bind(advance);
        self.binary_int(Some(start), Operator::Add, start, 1, false);
        self.jump(head);
        self.bind(found);
        self.binary(Some(test), Operator::Sub, length, start, false);
        self.bind_slice(&node.left().as_node(), array, Operand::Int(0), Operand::Reg(test));
        self.bind_slice(&node.right().as_node(), array, end, Operand::Int(0));
    }

    fn hash_pattern(&mut self, node: &HashPatternNode<'pr>, attempt: Attempt) {
        if let Some(constant) = node.constant() {
            self.value_pattern(&constant, attempt);
        }
        let pairs: Vec<_> = node.elements().iter().filter_map(|pair| pair.as_assoc_node()).collect();
        let rest = node.rest().and_then(|rest| rest.as_assoc_splat_node()?.value());
        let closed = match node.rest() {
            Some(rest) => rest.as_no_keywords_parameter_node().is_some(),
            None => pairs.is_empty(),
        };

        let (hash, test, name) = (self.temporary(), self.temporary(), self.known_name("deconstruct_keys"));
        self.send(Some(test), attempt.subject, "respond_to?", &[Operand::Symbol(name)]);
        self.demand(test, attempt, Some("%p does not respond to #deconstruct_keys"), &[Operand::Reg(attempt.subject)]);
        if rest.is_some() || closed {
            // Every key matters.
            self.load_nil(Some(hash));
        } else {
            self.array(&pairs.iter().map(|pair| pair.key()).collect::<Vec<_>>(), Some(hash));
        }
        self.send(Some(hash), attempt.subject, "deconstruct_keys", &[Operand::Reg(hash)]);
        self.primitive(None, Primitive::CheckDeconstructedKeys, &[Operand::Reg(hash)]);
        let consumes = !pairs.is_empty() && closed || rest.is_some();
        if consumes {
            self.send(Some(hash), hash, "dup", &[]);
        }

        for pair in &pairs {
            self.scoped(|this| {
                let key = this.fresh(&pair.key());
                this.send(Some(test), hash, "key?", &[Operand::Reg(key)]);
                this.demand(test, attempt, None, &[Operand::Reg(hash), Operand::Reg(key)]);
                if consumes {
                    this.send(Some(key), hash, "delete", &[Operand::Reg(key)]);
                } else {
                    this.binary(Some(key), Operator::Index, hash, key, false);
                }
                this.pattern(&pair.value(), attempt.on(key));
            });
        }
        if let Some(rest) = rest {
            self.assign_target(&rest, hash);
        } else if closed {
            self.send(Some(test), hash, "empty?", &[]);
            let format = if pairs.is_empty() { "%p is not empty" } else { "rest of %p is not empty" };
            self.demand(test, attempt, Some(format), &[Operand::Reg(hash)]);
        }
    }
}
