//! Plain, compound and multiple assignment.

use ruby_prism::{CallNode, ConstantId, MultiWriteNode, Node, ShareableConstantNode};

use super::arguments::{Arguments, argument_nodes, is_single};
use super::body::Variable;
use super::calls::operator_named;
use super::emit::Operand;
use super::expression::{is_inert, is_plain_literal};
use super::places::Place;
use super::{Compiler, Dest};
use crate::{Primitive, Reg, SELF, Target};

/// How a new value combines with the old one.
enum Update<'pr> {
    Replace,
    And,
    Or,
    Operator(ConstantId<'pr>),
}

struct Assignment<'pr> {
    place: Place,
    update: Update<'pr>,
    value: Node<'pr>,
    /// The receiver, when `&.` makes it all depend on that.
    unless_nil: Option<Reg>,
    /// The `shareable_constant_value` treatment of the value.
    share: Option<&'static str>,
}

/// Returns the [`Assignment`] for a node of one family, given how to make the family's place.
macro_rules! family {
    ($node:expr, $($write:ident)?, $and:ident, $or:ident, $operator:ident, |$typed:ident| $place:expr) => {
        let assignment = |(place, unless_nil), update, value| {
            Some(Assignment { place, update, value, unless_nil, share: None })
        };
        match_node!($node, {
            $($write($typed) => return assignment($place, Update::Replace, $typed.value()),)?
            $and($typed) => return assignment($place, Update::And, $typed.value()),
            $or($typed) => return assignment($place, Update::Or, $typed.value()),
            $operator($typed) => return assignment($place, Update::Operator($typed.binary_operator()), $typed.value()),
            _ => {},
        })
    };
}

/// Built from literals alone, so `shareable_constant_value: literal` freezes it.
fn is_literal_tree(node: &Node<'_>) -> bool {
    match_node!(node, {
        as_array_node | as_hash_node(node) => node.elements().iter().all(|element| is_literal_tree(&element)),
        as_assoc_node(node) => is_literal_tree(&node.key()) && is_literal_tree(&node.value()),
        as_interpolated_string_node | as_source_file_node | as_source_line_node(_) => true,
        _ => is_plain_literal(node),
    })
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn try_assignment(&mut self, node: &Node<'pr>, dst: Dest) -> bool {
        match_node!(node, {
            as_multi_write_node(node) => self.multiple_assignment(&node, dst),
            as_shareable_constant_node(node) => self.shareable_constant(&node, dst),
            _ => match self.assignment(node) {
                Some(assignment) => self.unless_nil(assignment.unless_nil, dst, |this| this.assign(&assignment, dst)),
                None => return false,
            },
        });
        true
    }

    /// Evaluates the left side of an assignment.
    #[rustfmt::skip]
    fn assignment(&mut self, node: &Node<'pr>) -> Option<Assignment<'pr>> {
        family!(node, as_local_variable_write_node, as_local_variable_and_write_node, as_local_variable_or_write_node,
            as_local_variable_operator_write_node, |node| (Place::Local(self.named_variable(&node.name())), None));
        family!(node, as_instance_variable_write_node, as_instance_variable_and_write_node,
            as_instance_variable_or_write_node, as_instance_variable_operator_write_node,
            |node| (Place::Ivar(self.ivar_name(&node.name())), None));
        family!(node, as_global_variable_write_node, as_global_variable_and_write_node,
            as_global_variable_or_write_node, as_global_variable_operator_write_node,
            |node| (Place::Global(self.name(&node.name())), None));
        family!(node, as_class_variable_write_node, as_class_variable_and_write_node, as_class_variable_or_write_node,
            as_class_variable_operator_write_node, |node| (Place::ClassVariable(self.name(&node.name())), None));
        family!(node, as_constant_write_node, as_constant_and_write_node, as_constant_or_write_node,
            as_constant_operator_write_node,
            |node| (Place::Constant { scope: None, name: self.name(&node.name()) }, None));
        family!(node, as_constant_path_write_node, as_constant_path_and_write_node, as_constant_path_or_write_node,
            as_constant_path_operator_write_node,
            |node| (self.constant_place(node.target().parent(), node.target().name()), None));
        family!(node, , as_call_and_write_node, as_call_or_write_node, as_call_operator_write_node, |node| {
            let receiver = self.receiver(node.receiver(), self.calls_keep_locals() && self.keeps_locals(&node.value()));
            let (reader, writer) = (self.name(&node.read_name()), self.name(&node.write_name()));
            self.at(&node.message_loc().unwrap_or_else(|| node.location()));
            let place = Place::Attribute { receiver, reader, writer, private: node.is_ignore_visibility() };
            (place, node.is_safe_navigation().then_some(receiver))
        });
        family!(node, , as_index_and_write_node, as_index_or_write_node, as_index_operator_write_node, |node| {
            let index = argument_nodes(node.arguments());
            let stable = self.calls_keep_locals()
                && index.iter().chain([&node.value()]).all(|node| self.keeps_locals(node));
            let receiver = self.receiver(node.receiver(), stable);
            (self.element_place(receiver, &index, node.is_ignore_visibility(), stable), None)
        });
        None
    }

    fn receiver(&mut self, node: Option<Node<'pr>>, stable: bool) -> Reg {
        node.map_or(SELF, |node| self.operand(&node, stable, None))
    }

    /// `receiver.name = value` or `receiver[index] = value`, whose result is the value.
    pub(super) fn attribute_write(&mut self, node: &CallNode<'pr>, dst: Dest) {
        let mut index = argument_nodes(node.arguments());
        let stable = index.iter().all(|node| self.keeps_locals(node));
        let Some(value) = index.pop() else { return self.fail("assignment without a value") };
        let (receiver, private) = (self.receiver(node.receiver(), stable), node.is_ignore_visibility());
        let unless_nil = node.is_safe_navigation().then_some(receiver);
        self.unless_nil_counting(unless_nil, self.safe_call_fork(node), dst, |this| {
            let place = if node.name().as_slice() == b"[]=" {
                this.element_place(receiver, &index, private, stable)
            } else {
                let writer = this.name(&node.name());
                Place::Attribute { receiver, reader: writer, writer, private }
            };
            this.at(&node.message_loc().unwrap_or_else(|| node.location()));
            this.assign(&Assignment { place, update: Update::Replace, value, unless_nil, share: None }, dst);
        });
    }

    fn shareable_constant(&mut self, node: &ShareableConstantNode<'pr>, dst: Dest) {
        let Some(mut assignment) = self.assignment(&node.write()) else { return self.expression(&node.write(), dst) };
        assignment.share = Some(match () {
            () if node.is_experimental_copy() => "copy",
            () if node.is_literal() && !is_literal_tree(&assignment.value) => "check",
            () => "share",
        });
        self.assign(&assignment, dst);
    }

    fn assign(&mut self, assignment: &Assignment<'pr>, dst: Dest) {
        let Assignment { place, update, value, share, .. } = assignment;
        if let Place::Local(Variable { depth: 0, slot }) = *place {
            self.assign_own_local(slot, update, value);
            return self.copy(dst, slot);
        }
        if let (Update::Replace, None) = (update, share) {
            let stable = dst.is_none() || matches!(place, Place::Local(_) | Place::Ivar(_));
            let result = self.operand(value, stable, dst);
            self.store(place, result);
            return self.copy(dst, result);
        }

        let (result, done) = (self.scratch(dst), self.label());
        match update {
            Update::Replace => self.expression(value, Some(result)),
            Update::Operator(operator) => {
                self.load(place, Some(result));
                self.apply(result, result, operator, value);
            }
            Update::And | Update::Or => {
                let (or, unset) = (matches!(update, Update::Or), self.label());
                if or && self.test_defined(place, result) {
                    self.jump_when(result, false, unset);
                }
                self.load(place, Some(result));
                self.jump_when(result, or, done);
                self.bind(unset);
                self.expression(value, Some(result));
            }
        }
        if let (Some(mode), Place::Constant { name, .. }) = (share, place) {
            let operands = [Operand::Reg(result), Operand::Symbol(self.known_name(mode)), Operand::Symbol(*name)];
            self.primitive(Some(result), Primitive::ShareConstant, &operands);
        }
        self.store(place, result);
        self.bind(done);
        self.copy(dst, result);
    }

    fn assign_own_local(&mut self, slot: Reg, update: &Update<'pr>, value: &Node<'pr>) {
        match update {
            Update::Replace => self.expression(value, Some(slot)),
            Update::Operator(operator) => {
                let old = if self.keeps_locals(value) { slot } else { self.temporary() };
                self.copy(Some(old), slot);
                self.apply(slot, old, operator, value);
            }
            Update::And | Update::Or => {
                let done = self.label();
                self.jump_when(slot, matches!(update, Update::Or), done);
                self.expression(value, Some(slot));
                self.bind(done);
            }
        }
    }

    fn apply(&mut self, dst: Reg, old: Reg, operator: &ConstantId<'pr>, value: &Node<'pr>) {
        if let Some(operator) = operator_named(operator.as_slice()) {
            return self.binary_with(Some(dst), operator, old, value, false);
        }
        let (target, argument) = (Target::Method(self.name(operator)), self.value(value));
        self.emit_call(Some(dst), target, old, Arguments::plain(argument, 1), false);
    }

    /// Asks whether a place is set, if reading an unset one would raise or warn.
    fn test_defined(&mut self, place: &Place, dst: Reg) -> bool {
        let dst = Some(dst);
        match *place {
            Place::Global(name) => self.primitive(dst, Primitive::GlobalDefined, &[Operand::Symbol(name)]),
            Place::ClassVariable(name) => {
                self.primitive(dst, Primitive::ClassVariableDefined, &[Operand::Symbol(name)])
            }
            Place::Constant { scope: None, name } => {
                self.primitive(dst, Primitive::ConstantDefined, &[Operand::Symbol(name)]);
            }
            Place::Constant { scope: Some(scope), name } => {
                self.primitive(dst, Primitive::ScopedConstantDefined, &[Operand::Reg(scope), Operand::Symbol(name)]);
            }
            _ => return false,
        }
        true
    }

    fn multiple_assignment(&mut self, node: &MultiWriteNode<'pr>, dst: Dest) {
        let (targets, value) = (self.targets(&node.lefts(), node.rest(), &node.rights()), node.value());
        if let (None, None, Some(array)) = (dst, node.rest(), value.as_array_node())
            && array.elements().len() <= super::CHUNK
            && array.elements().iter().all(|element| is_single(&element))
        {
            let values: Vec<Reg> = array.elements().iter().map(|element| self.fresh(&element)).collect();
            let nil = self.temporary();
            self.load_nil((values.len() < targets.before.len()).then_some(nil));
            for (place, src) in targets.before.iter().zip(values.into_iter().chain(std::iter::repeat(nil))) {
                self.store(place, src);
            }
            return;
        }
        let result = self.operand(&value, dst.is_none() && is_inert(&value), dst);
        self.spread(&targets, result);
        self.copy(dst, result);
    }
}
