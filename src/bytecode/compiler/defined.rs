//! `defined?`.

use balas_encoding::Encoding;
use ruby_prism::{CallNode, Node};

use super::arguments::argument_nodes;
use super::body::Label;
use super::emit::Operand;
use super::expression::parenthesized;
use super::literals::text;
use super::{Compiler, Dest};
use crate::{HandlerKind, Primitive, Reg, SELF};

/// The one expression that parentheses or a bare `begin` wrap.
fn wrapped<'pr>(node: &Node<'pr>) -> Option<Node<'pr>> {
    let Some(begin) = node.as_begin_node() else { return parenthesized(node) };
    let body = begin.statements()?.body();
    body.first().filter(|_| body.len() == 1 && begin.rescue_clause().is_none() && begin.ensure_clause().is_none())
}

fn is_empty_group(node: &Node<'_>) -> bool {
    match_node!(node, {
        as_parentheses_node(node) => node.body().is_none(),
        as_begin_node(node) => {
            node.statements().is_none() && node.rescue_clause().is_none() && node.ensure_clause().is_none()
        },
        _ => false,
    })
}

fn is_assignment(node: &Node<'_>) -> bool {
    match_node!(node, {
        as_local_variable_write_node | as_local_variable_and_write_node | as_local_variable_or_write_node
        | as_local_variable_operator_write_node | as_instance_variable_write_node | as_instance_variable_and_write_node
        | as_instance_variable_or_write_node | as_instance_variable_operator_write_node | as_global_variable_write_node
        | as_global_variable_and_write_node | as_global_variable_or_write_node | as_global_variable_operator_write_node
        | as_class_variable_write_node | as_class_variable_and_write_node | as_class_variable_or_write_node
        | as_class_variable_operator_write_node | as_constant_write_node | as_constant_and_write_node
        | as_constant_or_write_node | as_constant_operator_write_node | as_constant_path_write_node
        | as_constant_path_and_write_node | as_constant_path_or_write_node | as_constant_path_operator_write_node
        | as_call_and_write_node | as_call_or_write_node | as_call_operator_write_node | as_index_and_write_node
        | as_index_or_write_node | as_index_operator_write_node | as_multi_write_node
        | as_shareable_constant_node(_) => true,
        _ => false,
    })
}

/// A call with a literal block is just an expression.
fn plain_call<'pr>(node: &Node<'pr>) -> Option<CallNode<'pr>> {
    node.as_call_node().filter(|call| call.block().is_none_or(|block| block.as_block_node().is_none()))
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn defined(&mut self, node: &Node<'pr>, dst: Dest) {
        if dst.is_none() {
            return;
        }
        let (undefined, done) = (self.label(), self.label());
        let mut description = "";
        let mut check = |this: &mut Self| description = this.check_defined(node, undefined);
        // Finding out may evaluate receivers, and an exception there only means "no".
        let runs_code = !matches!(
            node,
            Node::InstanceVariableReadNode { .. } | Node::ConstantReadNode { .. } | Node::YieldNode { .. }
        );
        let catch = runs_code.then(|| self.protect(HandlerKind::Rescue, &mut check));
        if !runs_code {
            check(self);
        }
        self.load_literal(dst, text(description.as_bytes(), Encoding::US_ASCII));
        self.jump(done);
        if let Some(catch) = catch {
            self.bind(catch.entry);
            self.restore_error(catch);
        }
        self.bind(undefined);
        self.load_nil(dst);
        self.bind(done);
    }

    fn require(&mut self, test: Primitive, operands: &[Operand], undefined: Label) {
        self.scoped(|this| {
            let answer = this.primitive_value(test, operands);
            this.jump_when(answer, false, undefined);
        });
    }

    /// Jumps to `undefined`, or falls through with the description that it returns.
    fn check_defined(&mut self, node: &Node<'pr>, undefined: Label) -> &'static str {
        if self.must_stop() {
            return "";
        }
        if let Some(inner) = wrapped(node) {
            return self.check_defined(&inner, undefined);
        }
        self.scoped(|this| this.check_by_kind(node, undefined))
    }

    fn check_by_kind(&mut self, node: &Node<'pr>, undefined: Label) -> &'static str {
        if let Some(call) = plain_call(node) {
            self.check_call(&call, undefined);
            return "method";
        }
        let (test, name, description) = match_node!(node, {
            as_instance_variable_read_node(node) => {
                let operands = [Operand::Reg(crate::SELF), Operand::Symbol(self.ivar_name(&node.name()))];
                self.require(Primitive::IvarDefined, &operands, undefined);
                return "instance-variable";
            },
            as_global_variable_read_node(node) => {
                (Primitive::GlobalDefined, self.name(&node.name()), "global-variable")
            },
            as_class_variable_read_node(node) => {
                (Primitive::ClassVariableDefined, self.name(&node.name()), "class variable")
            },
            as_constant_read_node(node) => (Primitive::ConstantDefined, self.name(&node.name()), "constant"),
            _ => return self.check_compound(node, undefined),
        });
        self.require(test, &[Operand::Symbol(name)], undefined);
        description
    }

    fn check_compound(&mut self, node: &Node<'pr>, undefined: Label) -> &'static str {
        let mut check_all = |nodes: &mut dyn Iterator<Item = Node<'pr>>| {
            for node in nodes {
                self.check_defined(&node, undefined);
            }
            "expression"
        };
        match_node!(node, {
            as_nil_node(_) => "nil",
            as_self_node(_) => "self",
            as_true_node(_) => "true",
            as_false_node(_) => "false",
            as_local_variable_read_node | as_it_local_variable_read_node(_) => "local-variable",
            as_array_node | as_hash_node | as_keyword_hash_node(node) => check_all(&mut node.elements().iter()),
            as_assoc_node(node) => check_all(&mut [node.key(), node.value()].into_iter()),
            as_assoc_splat_node(node) => check_all(&mut node.value().into_iter()),
            as_splat_node(node) => check_all(&mut node.expression().into_iter()),
            as_implicit_node(node) => self.check_defined(&node.value(), undefined),
            as_match_write_node(node) => self.check_defined(&node.call().as_node(), undefined),
            as_back_reference_read_node | as_numbered_reference_read_node(_) => {
                let group = self.value(node);
                self.jump_if_nil(group, undefined);
                "global-variable"
            },
            as_constant_path_node(path) => {
                if let Some(parent) = path.parent() {
                    self.check_defined(&parent, undefined);
                }
                let (scope, name) = (self.constant_scope(path.parent()), self.constant_name(path.name()));
                let operands = [Operand::Reg(scope), Operand::Symbol(name)];
                self.require(Primitive::ScopedConstantDefined, &operands, undefined);
                "constant"
            },
            as_yield_node(_) => {
                self.require_block(undefined);
                "yield"
            },
            as_super_node | as_forwarding_super_node(_) => {
                self.require(Primitive::SuperDefined, &[], undefined);
                "super"
            },
            _ => match () {
                () if is_empty_group(node) => "nil",
                () if is_assignment(node) => "assignment",
                () => "expression",
            },
        })
    }

    /// Returns the receiver. Each call in a chain runs once.
    fn check_call(&mut self, call: &CallNode<'pr>, undefined: Label) -> Reg {
        for argument in argument_nodes(call.arguments()) {
            self.check_defined(&argument, undefined);
        }
        let receiver = match call.receiver().filter(|_| !self.must_stop()) {
            None => SELF,
            Some(node) => match plain_call(&node).filter(|inner| !inner.is_attribute_write()) {
                Some(inner) => {
                    let (receiver, result) = (self.check_call(&inner, undefined), self.temporary());
                    self.unless_nil(inner.is_safe_navigation().then_some(receiver), Some(result), |this| {
                        this.scoped(|this| this.call_on(receiver, &inner, Some(result)));
                    });
                    result
                }
                None => {
                    self.check_defined(&node, undefined);
                    self.fresh(&node)
                }
            },
        };
        let (name, private) = (self.name(&call.name()), call.receiver().is_none());
        let operands = [Operand::Reg(receiver), Operand::Symbol(name), Operand::Bool(private)];
        self.require(Primitive::MethodDefined, &operands, undefined);
        receiver
    }
}
