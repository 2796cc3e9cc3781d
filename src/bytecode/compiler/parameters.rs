//! Lays out a body's parameters, and emits the defaults and destructuring that start it.

use ruby_prism::{ConstantId, Node, ParametersNode};

use super::Compiler;
use super::expression::is_plain_literal;
use crate::{Keyword, Op, Reg};

/// What has to run before the body, once all locals are declared.
#[derive(Default)]
pub(super) struct Prologue<'pr> {
    defaults: Vec<(Reg, Node<'pr>)>,
    destructured: Vec<(Reg, Node<'pr>)>,
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn declare_parameters(&mut self, node: Option<Node<'pr>>) -> Prologue<'pr> {
        let mut prologue = Prologue::default();
        let Some(node) = node else { return prologue };
        match_node!(node, {
            as_parameters_node(node) => self.declare_list(&node, &mut prologue),
            as_block_parameters_node(node) => {
                return self.declare_parameters(node.parameters().map(|list| list.as_node()))
            },
            as_it_parameters_node(_) => {
                self.body.declare(None);
                self.body.code.parameters.is_it = true;
                self.body.code.parameters.required = 1
            },
            as_numbered_parameters_node(node) => {
                let names = ["_1", "_2", "_3", "_4", "_5", "_6", "_7", "_8", "_9"];
                for name in names.into_iter().take(node.maximum().into()) {
                    self.declare_named(None, name);
                }
                self.body.code.parameters.required = node.maximum().into();
                self.body.code.parameters.spreads = node.maximum() > 1
            },
            _ => self.fail("unexpected parameters"),
        });
        prologue
    }

    fn declare_named(&mut self, id: Option<ConstantId<'pr>>, anonymous: &'static str) -> Reg {
        let name = match id {
            Some(id) => self.name(&id),
            None => self.known_name(anonymous),
        };
        self.body.declare(Some(name))
    }

    fn declare_required(&mut self, node: Node<'pr>, prologue: &mut Prologue<'pr>) {
        let name = node.as_required_parameter_node().map(|parameter| self.name(&parameter.name()));
        let slot = self.body.declare(name);
        if name.is_none() {
            prologue.destructured.push((slot, node));
        }
    }

    fn declare_list(&mut self, list: &ParametersNode<'pr>, prologue: &mut Prologue<'pr>) {
        let forwards = matches!(list.keyword_rest(), Some(Node::ForwardingParameterNode { .. }));
        let rest = list.rest().and_then(|rest| rest.as_rest_parameter_node());
        let keyword_rest = list.keyword_rest().and_then(|rest| rest.as_keyword_rest_parameter_node());
        let block = list.block().and_then(|block| block.as_block_parameter_node());
        let positional = list.requireds().len() + list.optionals().len() + list.posts().len();

        let first = list.requireds().iter().next().and_then(|node| node.as_required_parameter_node());
        let packs = self.options.builtin && first.is_some_and(|first| first.name().as_slice() == b"packed");

        let parameters = &mut self.body.code.parameters;
        parameters.packs = packs;
        parameters.required = list.requireds().len() as u16;
        parameters.optional = list.optionals().len() as u16;
        parameters.rest = forwards || rest.is_some();
        parameters.post = list.posts().len() as u16;
        parameters.keyword_rest = forwards || keyword_rest.is_some();
        parameters.refuses_keywords = matches!(list.keyword_rest(), Some(Node::NoKeywordsParameterNode { .. }));
        let mandatory = list.requireds().len() + list.posts().len();
        parameters.spreads = (positional > 1 || (mandatory == 1 && list.rest().is_some())) && !packs;

        for node in &list.requireds() {
            self.declare_required(node, prologue);
        }
        for node in list.optionals().iter().filter_map(|node| node.as_optional_parameter_node()) {
            prologue.defaults.push((self.declare_named(Some(node.name()), ""), node.value()));
        }
        if self.body.code.parameters.rest {
            self.declare_named(rest.and_then(|rest| rest.name()), "*");
        }
        for node in &list.posts() {
            self.declare_required(node, prologue);
        }
        // Required keywords come first, as `Method#parameters` lists them.
        for node in list.keywords().iter().filter_map(|node| node.as_required_keyword_parameter_node()) {
            self.declare_keyword(&node.name(), true);
        }
        for node in list.keywords().iter().filter_map(|node| node.as_optional_keyword_parameter_node()) {
            prologue.defaults.push((self.declare_keyword(&node.name(), false), node.value()));
        }
        if self.body.code.parameters.keyword_rest {
            self.declare_named(keyword_rest.and_then(|rest| rest.name()), "**");
        }
        if forwards || block.is_some() {
            self.body.code.parameters.block = Some(self.declare_named(block.and_then(|block| block.name()), "&"));
        }
        if forwards {
            // Holds nothing; it tells `eval` that `...` may be used.
            self.declare_named(None, "...");
        }
    }

    fn declare_keyword(&mut self, id: &ConstantId<'pr>, required: bool) -> Reg {
        let name = self.name(id);
        self.body.code.parameters.keywords.push(Keyword { name, required });
        self.body.declare(Some(name))
    }

    pub(super) fn prologue(&mut self, prologue: Prologue<'pr>) {
        self.cover_entry();
        if let Some(dst) = self.body.code.parameters.block {
            self.body.code.uses_block = true;
            self.emit(Op::OwnBlock { dst });
        }
        for (parameter, default) in prologue.defaults {
            let given = self.label();
            self.emit(Op::JumpIfGiven { parameter, target: given.0 });
            if !is_plain_literal(&default) {
                // The default can read its own parameter.
                self.load_nil(Some(parameter));
            }
            self.expression(&default, Some(parameter));
            self.bind(given);
        }
        self.body.has_all_defaults = true;
        for (parameter, pattern) in prologue.destructured {
            self.assign_target(&pattern, parameter);
        }
    }
}
