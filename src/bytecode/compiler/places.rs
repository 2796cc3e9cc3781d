//! What can be read and assigned: variables, constants, attributes and elements.
//!
//! Making a [`Place`] evaluates its receiver and index, once; loading and storing then run no more of the source.

use ruby_prism::{ConstantId, ConstantPathNode, Node, NodeList};

use super::arguments::{Arguments, argument_nodes, is_single};
use super::body::Variable;
use super::emit::{Operand, append};
use super::{CHUNK, Compiler, Dest};
use crate::{ConstantPath, Name, Op, Operator, Primitive, Reg, Target};

pub(super) enum Place {
    Local(Variable),
    Ivar(Name),
    Global(Name),
    ClassVariable(Name),
    /// Without a `scope`, a constant is lexical.
    Constant {
        scope: Option<Reg>,
        name: Name,
    },
    Attribute {
        receiver: Reg,
        reader: Name,
        writer: Name,
        private: bool,
    },
    /// The target `receiver&.name`.
    UnlessNil(Reg, Box<Place>),
    Element {
        receiver: Reg,
        index: Arguments,
        private: bool,
    },
    Several(Box<Targets>),
}

/// The left side of a multiple assignment.
pub(super) struct Targets {
    pub before: Vec<Place>,
    pub rest: Option<Place>,
    pub after: Vec<Place>,
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn named_variable(&mut self, id: &ConstantId<'pr>) -> Variable {
        let name = self.name(id);
        self.variable(name)
    }

    pub(super) fn try_read(&mut self, node: &Node<'pr>, dst: Dest) -> bool {
        let place = match_node!(node, {
            as_local_variable_read_node(node) => Place::Local(self.named_variable(&node.name())),
            as_it_local_variable_read_node(_) => Place::Local(self.it_variable()),
            as_instance_variable_read_node(node) => Place::Ivar(self.ivar_name(&node.name())),
            as_global_variable_read_node(node) => Place::Global(self.name(&node.name())),
            as_class_variable_read_node(node) => Place::ClassVariable(self.name(&node.name())),
            as_constant_read_node(node) => Place::Constant { scope: None, name: self.name(&node.name()) },
            as_constant_path_node(node) => match self.static_path(&node) {
                Some(path) => {
                    self.load_constant(dst, path);
                    return true;
                }
                None => self.constant_place(node.parent(), node.name()),
            },
            _ => return false,
        });
        self.load(&place, dst);
        true
    }

    /// The path, if it consists of constants only.
    fn static_path(&mut self, node: &ConstantPathNode<'pr>) -> Option<ConstantPath> {
        let (mut names, mut parent) = (vec![self.name(&node.name()?)], node.parent());
        let from_root = loop {
            let Some(node) = parent else { break true };
            if let Some(first) = node.as_constant_read_node() {
                names.push(self.name(&first.name()));
                break false;
            }
            let path = node.as_constant_path_node().filter(|_| names.len() < CHUNK)?;
            names.push(self.name(&path.name()?));
            parent = path.parent();
        };
        Some(ConstantPath { from_root, names: names.into_iter().rev().collect() })
    }

    fn load_constant(&mut self, dst: Dest, path: ConstantPath) {
        let (dst, site) = (self.sink(dst), append(&mut self.body.code.constant_sites, path));
        self.emit(Op::GetConstant { dst, site });
    }

    /// The module left of `::`.
    pub(super) fn constant_scope(&mut self, parent: Option<Node<'pr>>) -> Reg {
        match parent {
            Some(parent) => self.fresh(&parent),
            None => self.primitive_value(Primitive::RootModule, &[]),
        }
    }

    /// Only a tree with errors lacks the name.
    pub(super) fn constant_name(&mut self, name: Option<ConstantId<'pr>>) -> Name {
        match name {
            Some(name) => self.name(&name),
            None => self.known_name(""),
        }
    }

    pub(super) fn constant_place(&mut self, parent: Option<Node<'pr>>, name: Option<ConstantId<'pr>>) -> Place {
        Place::Constant { scope: Some(self.constant_scope(parent)), name: self.constant_name(name) }
    }

    /// Locals may stand for themselves if they are `stable` until the last use of the place.
    pub(super) fn element_place(&mut self, receiver: Reg, index: &[Node<'pr>], private: bool, stable: bool) -> Place {
        let index = match index {
            [only] if is_single(only) => Arguments::plain(self.operand(only, stable, None), 1),
            _ if index.len() < CHUNK && index.iter().all(is_single) => {
                let first = self.body.next_temporary;
                for node in index {
                    self.fresh(node);
                }
                Arguments::plain(first, index.len() as u16)
            }
            _ => {
                let array = self.temporary();
                self.array(index, Some(array));
                Arguments { splat: true, ..Arguments::plain(array, 1) }
            }
        };
        Place::Element { receiver, index, private }
    }

    /// The place that a target of a multiple assignment, `for`, `rescue` or a pattern names.
    pub(super) fn target_place(&mut self, node: &Node<'pr>) -> Place {
        match_node!(node, {
            as_local_variable_target_node | as_required_parameter_node(node) => {
                Place::Local(self.named_variable(&node.name()))
            },
            as_instance_variable_target_node(node) => Place::Ivar(self.ivar_name(&node.name())),
            as_global_variable_target_node(node) => Place::Global(self.name(&node.name())),
            as_class_variable_target_node(node) => Place::ClassVariable(self.name(&node.name())),
            as_constant_target_node(node) => Place::Constant { scope: None, name: self.name(&node.name()) },
            as_constant_path_target_node(node) => self.constant_place(node.parent(), node.name()),
            as_call_target_node(node) => {
                let (receiver, writer) = (self.operand(&node.receiver(), false, None), self.name(&node.name()));
                let place = Place::Attribute { receiver, reader: writer, writer, private: node.is_ignore_visibility() };
                if node.is_safe_navigation() { Place::UnlessNil(receiver, Box::new(place)) } else { place }
            },
            as_index_target_node(node) => {
                let receiver = self.operand(&node.receiver(), false, None);
                self.element_place(receiver, &argument_nodes(node.arguments()), node.is_ignore_visibility(), false)
            },
            as_multi_target_node(node) => {
                Place::Several(Box::new(self.targets(&node.lefts(), node.rest(), &node.rights())))
            },
            // `for *all in`
            as_splat_node(node) => {
                let rest = node.expression().map(|node| self.target_place(&node));
                Place::Several(Box::new(Targets { before: Vec::new(), rest, after: Vec::new() }))
            },
            _ => {
                self.fail("unexpected assignment target");
                Place::Local(Variable { depth: 0, slot: 0 })
            },
        })
    }

    pub(super) fn targets(
        &mut self,
        before: &NodeList<'pr>,
        rest: Option<Node<'pr>>,
        after: &NodeList<'pr>,
    ) -> Targets {
        if self.must_stop() {
            return Targets { before: Vec::new(), rest: None, after: Vec::new() };
        }
        Targets {
            before: before.iter().map(|node| self.target_place(&node)).collect(),
            rest: rest.and_then(|rest| rest.as_splat_node()?.expression()).map(|node| self.target_place(&node)),
            after: after.iter().map(|node| self.target_place(&node)).collect(),
        }
    }

    pub(super) fn assign_target(&mut self, node: &Node<'pr>, src: Reg) {
        self.scoped(|this| {
            let place = this.target_place(node);
            this.store(&place, src);
        });
    }

    pub(super) fn load(&mut self, place: &Place, dst: Dest) {
        self.scoped(|this| match *place {
            Place::Local(variable) => this.load_variable(dst, variable),
            Place::Ivar(name) => {
                if let Some(dst) = dst {
                    let site = append(&mut this.body.code.ivar_sites, name);
                    this.emit(Op::GetIvar { dst, site });
                }
            }
            Place::Global(name) => this.primitive(dst, Primitive::GetGlobal, &[Operand::Symbol(name)]),
            Place::ClassVariable(name) => this.primitive(dst, Primitive::GetClassVariable, &[Operand::Symbol(name)]),
            Place::Constant { scope: None, name } => {
                this.load_constant(dst, ConstantPath { from_root: false, names: Box::new([name]) });
            }
            Place::Constant { scope: Some(scope), name } => {
                this.primitive(dst, Primitive::ScopedConstant, &[Operand::Reg(scope), Operand::Symbol(name)]);
            }
            Place::Attribute { receiver, reader, private, .. } => {
                this.emit_call(dst, Target::Method(reader), receiver, Arguments::NONE, private);
            }
            Place::Element { receiver, index: Arguments { first, positional: 1, splat: false, .. }, private } => {
                this.binary(dst, Operator::Index, receiver, first, private);
            }
            Place::Element { receiver, ref index, private } => {
                let reader = Target::Method(this.known_name("[]"));
                this.emit_call(dst, reader, receiver, index.clone(), private);
            }
            Place::UnlessNil(..) | Place::Several(_) => unreachable!("a target is only assigned"),
        });
    }

    pub(super) fn store(&mut self, place: &Place, src: Reg) {
        let value = Operand::Reg(src);
        self.scoped(|this| match *place {
            Place::Local(variable) => this.store_variable(variable, src),
            Place::Ivar(name) => {
                let site = append(&mut this.body.code.ivar_sites, name);
                this.emit(Op::SetIvar { src, site });
            }
            Place::Global(name) => this.primitive(None, Primitive::SetGlobal, &[Operand::Symbol(name), value]),
            Place::ClassVariable(name) => {
                this.primitive(None, Primitive::SetClassVariable, &[Operand::Symbol(name), value]);
            }
            Place::Constant { scope, name } => {
                let scope = scope.unwrap_or_else(|| this.primitive_value(Primitive::LexicalModule, &[]));
                this.primitive(None, Primitive::SetConstant, &[Operand::Reg(scope), Operand::Symbol(name), value]);
            }
            Place::Attribute { receiver, writer, private, .. } => {
                this.emit_call(None, Target::Method(writer), receiver, Arguments::plain(src, 1), private);
            }
            Place::UnlessNil(receiver, ref place) => {
                this.unless_nil(Some(receiver), None, |this| this.store(place, src))
            }
            Place::Element { receiver, ref index, private } => this.store_element(receiver, index, src, private),
            Place::Several(ref targets) => this.spread(targets, src),
        });
    }

    fn store_element(&mut self, receiver: Reg, index: &Arguments, value: Reg, private: bool) {
        let writer = Target::Method(self.known_name("[]="));
        if index.splat {
            let all = self.temporary();
            self.extend_copy(all, index.first, value, 1);
            self.emit_call(None, writer, receiver, Arguments { first: all, ..index.clone() }, private);
        } else if index.positional == 1 {
            let site = self.site(writer, receiver, Arguments::plain(index.first, 2), private);
            self.emit(Op::SetIndex { receiver, index: index.first, value, site });
        } else {
            let registers = (index.first..=Reg::MAX).take(index.positional.into()).chain([value]);
            let first = self.window(&registers.map(Operand::Reg).collect::<Vec<_>>());
            self.emit_call(None, writer, receiver, Arguments::plain(first, index.positional + 1), private);
        }
    }

    pub(super) fn spread(&mut self, Targets { before, rest, after }: &Targets, src: Reg) {
        // A bare `*` has no place, but still stands between the two sides.
        let has_rest = rest.is_some() || !after.is_empty();
        let first = self.temporaries(before.len() + usize::from(has_rest) + after.len());
        self.emit(Op::Destructure {
            src,
            first,
            before: before.len() as u16,
            rest: has_rest,
            after: after.len() as u16,
        });
        let places = before.iter().map(Some).chain(has_rest.then_some(rest.as_ref())).chain(after.iter().map(Some));
        for (place, element) in places.zip(first..=Reg::MAX).filter_map(|(place, element)| Some((place?, element))) {
            self.store(place, element);
        }
    }
}
