//! A parsed pattern. Nodes live in one vector, so dropping a deep tree does not recurse.

use std::ops::Index;

use balas_encoding::Encoding;

use crate::class::Class;

pub(crate) type NodeId = usize;

/// The upper bound of `*`, `+` and `{n,}`.
pub(crate) const UNBOUNDED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assertion {
    LineStart,
    LineEnd,
    TextStart,
    TextEnd,
    /// `\Z`: the end, or just before a final newline.
    LastLineEnd,
    /// `\G`
    SearchStart,
    WordBoundary {
        ascii: bool,
        negated: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Quantifier {
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Char {
        code: u32,
        ignore_case: bool,
    },
    /// `class` already holds the case variants. With `expands`, a member such as `ß` also matches what it folds to.
    Class {
        class: Class,
        expands: bool,
    },
    Grapheme,
    Sequence(Vec<NodeId>),
    Alternatives(Vec<NodeId>),
    Repeat(NodeId, Quantifier),
    Capture {
        group: u32,
        body: NodeId,
    },
    /// A group that sets options. Unlike `(?:...)` it hides its body from the rules for look-behind and nested repeats.
    Scope(NodeId),
    Atomic(NodeId),
    Look {
        body: NodeId,
        behind: bool,
        negated: bool,
    },
    Absent(NodeId),
    Assert(Assertion),
    /// `\K`
    Keep,
    /// Tries `groups` from last to first. `level` picks the capture made that many calls deeper.
    Backref {
        groups: Vec<u32>,
        ignore_case: bool,
        level: Option<i32>,
    },
    Call(u32),
    Conditional {
        group: u32,
        branches: [NodeId; 2],
    },
}

impl Node {
    pub fn children(&self) -> &[NodeId] {
        match self {
            Self::Sequence(children) | Self::Alternatives(children) => children,
            Self::Conditional { branches, .. } => branches,
            Self::Repeat(body, _)
            | Self::Capture { body, .. }
            | Self::Scope(body)
            | Self::Atomic(body)
            | Self::Look { body, .. }
            | Self::Absent(body) => std::slice::from_ref(body),
            _ => &[],
        }
    }
}

/// A group name and the groups that bear it, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub name: Box<[u8]>,
    pub groups: Vec<u32>,
}

#[derive(Debug)]
pub(crate) struct Tree {
    pub encoding: Encoding,
    pub nodes: Vec<Node>,
    /// The node of each group; group 0 is the root.
    pub groups: Vec<NodeId>,
    pub names: Vec<Name>,
}

impl Tree {
    pub fn root(&self) -> NodeId {
        self.groups[0]
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}
