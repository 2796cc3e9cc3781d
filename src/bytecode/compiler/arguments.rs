//! Evaluates a call's arguments into consecutive registers.

use ruby_prism::{ArgumentsNode, Node, SplatNode};

use super::emit::Operand;
use super::expression::is_inert;
use super::{CHUNK, Compiler};
use crate::{BlockArgument, Keywords, Name, Primitive, Reg};

/// The part of a [`CallSite`](crate::CallSite) that describes the arguments.
#[derive(Clone)]
pub(super) struct Arguments {
    pub first: Reg,
    pub positional: u16,
    pub splat: bool,
    pub keywords: Keywords,
    pub block: BlockArgument,
}

impl Arguments {
    pub const NONE: Self = Self::plain(0, 0);

    pub const fn plain(first: Reg, positional: u16) -> Self {
        Self { first, positional, splat: false, keywords: Keywords::None, block: BlockArgument::None }
    }
}

pub(super) fn argument_nodes<'pr>(arguments: Option<ArgumentsNode<'pr>>) -> Vec<Node<'pr>> {
    arguments.map_or_else(Vec::new, |arguments| arguments.arguments().iter().collect())
}

/// Stands for exactly one positional argument.
pub(super) fn is_single(node: &Node<'_>) -> bool {
    !matches!(node, Node::SplatNode { .. } | Node::KeywordHashNode { .. } | Node::ForwardingArgumentsNode { .. })
}

/// Evaluating this keyword or block argument cannot change an Array that was splatted before it.
fn leaves_splat_alone(node: &Node<'_>) -> bool {
    match_node!(node, {
        as_keyword_hash_node(node) => node.elements().iter().all(|element| leaves_splat_alone(&element)),
        as_assoc_node(node) => is_inert(&node.key()) && is_inert(&node.value()),
        as_assoc_splat_node(node) => node.value().as_ref().is_none_or(is_inert),
        as_block_argument_node(node) => node.expression().as_ref().is_none_or(is_inert),
        _ => true,
    })
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn arguments(&mut self, nodes: &[Node<'pr>], block: Option<Node<'pr>>) -> Arguments {
        let passes_block = matches!(block, Some(Node::BlockArgumentNode { .. }));
        let mut arguments = match nodes {
            [] => Arguments::NONE,
            [only] if is_single(only) && !passes_block => Arguments::plain(self.value(only), 1),
            [positional @ .., last @ Node::KeywordHashNode { .. }] => {
                let shared = leaves_splat_alone(last) && block.as_ref().is_none_or(leaves_splat_alone);
                let positional = self.positional(positional, shared);
                Arguments { keywords: self.keywords(last, positional.splat), ..positional }
            }
            _ => self.positional(nodes, block.as_ref().is_none_or(leaves_splat_alone)),
        };
        if let Some(Node::ForwardingArgumentsNode { .. }) = nodes.last() {
            let hash = self.temporary();
            self.copy_keywords(None, hash);
            arguments.keywords = Keywords::Hash;
            if block.is_none() {
                arguments.block = BlockArgument::Pass(self.anonymous("&"));
            }
        }
        if let Some(block) = block {
            arguments.block = self.block_argument(&block);
        }
        arguments
    }

    /// The value of an anonymous parameter.
    pub(super) fn anonymous(&mut self, name: &'static str) -> Reg {
        let name = self.known_name(name);
        let variable = self.variable(name);
        if variable.depth == 0 {
            return variable.slot;
        }
        let reg = self.temporary();
        self.load_variable(Some(reg), variable);
        reg
    }

    pub(super) fn block_argument(&mut self, node: &Node<'pr>) -> BlockArgument {
        match_node!(node, {
            as_block_node(node) => BlockArgument::Literal(self.block(&node)),
            as_block_argument_node(node) => BlockArgument::Pass(match node.expression() {
                Some(expression) => self.value(&expression),
                None => self.anonymous("&"),
            }),
            _ => BlockArgument::None,
        })
    }

    /// Loads the Array that `*value` stands for, which may be the value itself.
    pub(super) fn splat(&mut self, node: &SplatNode<'pr>, dst: Reg) {
        self.scoped(|this| {
            let value = match node.expression() {
                Some(expression) => this.operand(&expression, true, Some(dst)),
                None => this.anonymous("*"),
            };
            this.primitive(Some(dst), Primitive::Splat, &[Operand::Reg(value)]);
        });
    }

    /// Loads the Array of `*value` or `...`, and returns false for any other node.
    pub(super) fn try_splat(&mut self, node: &Node<'pr>, dst: Reg) -> bool {
        match_node!(node, {
            as_splat_node(node) => self.splat(&node, dst),
            as_forwarding_arguments_node(_) => self.scoped(|this| {
                let rest = this.anonymous("*");
                this.copy(Some(dst), rest);
            }),
            _ => return false,
        });
        true
    }

    /// A final splat is passed without a copy if it can be `shared`.
    fn positional(&mut self, nodes: &[Node<'pr>], shared: bool) -> Arguments {
        let first = self.body.next_temporary;
        let singles = nodes.iter().take(CHUNK).take_while(|node| is_single(node)).count();
        for node in &nodes[..singles] {
            self.fresh(node);
        }
        let rest = &nodes[singles..];
        if rest.is_empty() {
            return Arguments::plain(first, singles as u16);
        }
        let array = self.temporary();
        if !(shared && rest.len() == 1 && self.try_splat(&rest[0], array)) {
            self.array(rest, Some(array));
        }
        Arguments { splat: true, ..Arguments::plain(first, singles as u16 + 1) }
    }

    fn keywords(&mut self, node: &Node<'pr>, follows_splat: bool) -> Keywords {
        let elements: Vec<_> = node.as_keyword_hash_node().iter().flat_map(|hash| hash.elements().iter()).collect();
        let is_repeated = |names: &[Name], index: usize| names[index + 1..].contains(&names[index]);
        // As in CRuby, a repeated keyword takes its last position, but its first after a splat, as a Hash gives it.
        if let Some(names) = self.keyword_names(&elements)
            && !(follows_splat && (0..names.len()).any(|index| is_repeated(&names, index)))
        {
            let mut passed = Vec::new();
            for (index, pair) in elements.iter().filter_map(Node::as_assoc_node).enumerate() {
                if is_repeated(&names, index) {
                    self.expression(&pair.value(), None);
                } else {
                    self.fresh(&pair.value());
                    passed.push(names[index]);
                }
            }
            return Keywords::Named(passed.into());
        }
        let hash = self.temporary();
        match elements.first().and_then(Node::as_assoc_splat_node).filter(|_| elements.len() == 1) {
            Some(only) => self.copy_keywords(only.value(), hash),
            None => self.hash(&elements, Some(hash)),
        }
        Keywords::Hash
    }

    /// Without a `value`, the keywords are the anonymous ones.
    fn copy_keywords(&mut self, value: Option<Node<'pr>>, dst: Reg) {
        self.scoped(|this| {
            let value = match value {
                Some(value) => this.value(&value),
                None => this.anonymous("**"),
            };
            this.primitive(Some(dst), Primitive::CopyKeywords, &[Operand::Reg(value)]);
        });
    }

    /// `None` unless every key is a plain Symbol, and there are few enough for a register each.
    fn keyword_names(&mut self, elements: &[Node<'pr>]) -> Option<Vec<Name>> {
        let mut names = Vec::new();
        for element in elements {
            let name = self.symbol_name(&element.as_assoc_node()?.key().as_symbol_node()?);
            if names.len() == CHUNK {
                return None;
            }
            names.push(name);
        }
        Some(names)
    }
}
