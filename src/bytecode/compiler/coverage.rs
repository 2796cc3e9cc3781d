//! Adds the counters that Coverage reads.

use ruby_prism::{CallNode, Location, Node, StatementsNode};

use super::Compiler;
use super::emit::Operand;
use crate::{Primitive, Probe, Span};

/// A construct with several ways through it: its kind and its extent. `None` when branches are not counted.
pub(super) type Fork = Option<(&'static str, Span)>;

impl Span {
    pub(super) fn of(location: &Location<'_>) -> Self {
        Self {
            first_line: location.start_line(),
            first_column: location.start_column(),
            last_line: location.end_line(),
            last_column: location.end_column(),
        }
    }

    /// The empty span where `location` ends.
    pub(super) fn after(location: &Location<'_>) -> Self {
        Self { first_line: location.end_line(), first_column: location.end_column(), ..Self::of(location) }
    }

    /// The statements of an `else`, or else the whole clause.
    pub(super) fn of_alternative(node: &Node<'_>) -> Self {
        Self::of_statements(node.as_else_node().and_then(|clause| clause.statements()))
            .unwrap_or(Self::of(&node.location()))
    }

    pub(super) fn of_statements(statements: Option<StatementsNode<'_>>) -> Option<Self> {
        statements.map(|statements| Self::of(&statements.location()))
    }
}

/// The part of `node` that CRuby runs before anything else of it.
fn leading_part<'pr>(node: &Node<'pr>) -> Option<Node<'pr>> {
    /// Prism's `PM_NODE_FLAG_STATIC_LITERAL`: the whole literal is one constant.
    const IS_STATIC: u16 = 2;
    match_node!(node, {
        as_local_variable_write_node
        | as_instance_variable_write_node
        | as_class_variable_write_node
        | as_global_variable_write_node
        | as_constant_write_node
        | as_multi_write_node(node) => Some(node.value()),
        as_call_node(node) => node.receiver(),
        as_and_node | as_or_node(node) => Some(node.left()),
        as_if_node | as_unless_node(node) => Some(node.predicate()),
        as_case_node(node) => node.predicate().or_else(|| node.conditions().first()?.as_when_node()?.conditions().first()),
        as_case_match_node(node) => node.predicate(),
        as_array_node(node) => node.elements().first().filter(|_| node.flags() & IS_STATIC == 0),
        as_hash_node(node) => {
            node.elements().first().filter(|first| first.as_assoc_node().is_none_or(|it| it.flags() & IS_STATIC == 0))
        },
        as_parentheses_node(node) => node.body(),
        as_begin_node(node) => node.statements().map(|statements| statements.as_node()),
        as_statements_node(node) => node.body().first(),
        as_return_node | as_next_node | as_break_node(node) => node.arguments()?.arguments().first(),
        as_interpolated_string_node(node) => node.parts().first().filter(|first| first.as_string_node().is_none()),
        _ => None,
    })
}

/// A statement of several lines counts for the one on which it starts to run.
fn counted_line(statement: &Node<'_>) -> i32 {
    std::iter::successors(leading_part(statement), leading_part)
        .last()
        .as_ref()
        .unwrap_or(statement)
        .location()
        .start_line()
}

impl Compiler<'_, '_> {
    /// Copies of one piece of source, as in `ensure`, share a counter.
    fn count(&mut self, probe: Probe) {
        let (index, file) = (self.probes.insert_full(probe).0, self.options.coverage.file);
        self.primitive(None, Primitive::Cover, &[Operand::Int(file), Operand::Int(index as i32)]);
    }

    pub(super) fn cover_line(&mut self, statement: &Node<'_>) {
        if !self.options.coverage.lines {
            return;
        }
        // Statements that start together, as in `x = if y`, count once.
        let line = counted_line(statement);
        if self.last_counted != Some((line, self.emitted)) {
            let around = std::mem::replace(&mut self.line, line);
            self.count(Probe::Line(line));
            (self.line, self.last_counted) = (around, Some((line, self.emitted)));
        }
    }

    pub(super) fn fork(&self, kind: &'static str, location: &Location<'_>) -> Fork {
        self.options.coverage.branches.then(|| (kind, Span::of(location)))
    }

    /// It leaves out the call's block.
    pub(super) fn safe_call_fork(&self, node: &CallNode<'_>) -> Fork {
        let (kind, whole) = self.fork("&.", &node.location())?;
        let arguments = node.arguments().map(|arguments| node.closing_loc().unwrap_or(arguments.location()));
        let Span { last_line, last_column, .. } = arguments.or(node.message_loc()).map_or(whole, |end| Span::of(&end));
        Some((kind, Span { last_line, last_column, ..whole }))
    }

    /// Without a `span` of its own, a branch has that of its fork.
    pub(super) fn cover_branch(&mut self, fork: Fork, kind: &'static str, span: impl FnOnce() -> Option<Span>) {
        if let Some(fork) = fork {
            self.count(Probe::Branch { fork, branch: (kind, span().unwrap_or(fork.1)) });
        }
    }

    pub(super) fn cover_entry(&mut self) {
        if self.options.coverage.methods {
            self.primitive(None, Primitive::CoverMethod, &[Operand::Int(self.options.coverage.file)]);
        }
    }
}
