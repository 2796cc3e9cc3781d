//! Adds the counters that Coverage reads.

use ruby_prism::{Location, StatementsNode};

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
    pub(super) fn of_alternative(node: &ruby_prism::Node<'_>) -> Self {
        Self::of_statements(node.as_else_node().and_then(|clause| clause.statements()))
            .unwrap_or(Self::of(&node.location()))
    }

    pub(super) fn of_statements(statements: Option<StatementsNode<'_>>) -> Option<Self> {
        statements.map(|statements| Self::of(&statements.location()))
    }
}

impl Compiler<'_, '_> {
    /// Copies of one piece of source, as in `ensure`, share a counter.
    fn count(&mut self, probe: Probe) {
        let (index, file) = (self.probes.insert_full(probe).0, self.options.coverage.file);
        self.primitive(None, Primitive::Cover, &[Operand::Int(file), Operand::Int(index as i32)]);
    }

    pub(super) fn cover_line(&mut self, line: i32) {
        if self.options.coverage.lines {
            let around = std::mem::replace(&mut self.line, line);
            self.count(Probe::Line(line));
            self.line = around;
        }
    }

    pub(super) fn fork(&self, kind: &'static str, location: &Location<'_>) -> Fork {
        self.options.coverage.branches.then(|| (kind, Span::of(location)))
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
