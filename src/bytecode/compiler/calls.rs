//! Method calls, operators, `yield` and `super`.

use ruby_prism::{CallNode, ForwardingSuperNode, MatchWriteNode, Node, SuperNode, YieldNode};

use super::arguments::{Arguments, argument_nodes, is_single};
use super::body::Variable;
use super::coverage::Fork;
use super::emit::{Operand, append};
use super::{Compiler, Dest};
use crate::{
    BlockArgument, CallSite, CodeKind, Keywords, Name, Op, Operator, Parameters, Primitive, Reg, SELF, Target,
};

/// Methods that can give access to their caller's locals.
pub(super) fn reaches_locals(name: &[u8]) -> bool {
    matches!(
        name,
        b"binding"
            | b"eval"
            | b"instance_eval"
            | b"class_eval"
            | b"module_eval"
            | b"send"
            | b"__send__"
            | b"public_send"
    )
}

pub(super) fn operator_named(name: &[u8]) -> Option<Operator> {
    Operator::ALL.iter().find(|(_, text)| text.as_bytes() == name).map(|&(operator, _)| operator)
}

pub(super) fn small_integer<T: TryFrom<i64>>(node: &Node<'_>) -> Option<T> {
    let integer = node.as_integer_node()?.value();
    let magnitude = match integer.to_u32_digits().1 {
        [] => 0,
        [low] => i64::from(*low),
        [low, high @ ..0x4000_0000] => i64::from(*high) << 32 | i64::from(*low),
        _ => return None,
    };
    T::try_from(if integer.to_u32_digits().0 { -magnitude } else { magnitude }).ok()
}

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn site(&mut self, target: Target, receiver: Reg, arguments: Arguments, private: bool) -> u32 {
        if !matches!(target, Target::Method(_)) {
            self.note_block_use();
        }
        let Arguments { first, positional, splat, keywords, block } = arguments;
        let site =
            CallSite { target, receiver, first, positional, splat, keywords, block, private, variable_like: false };
        append(&mut self.body.code.call_sites, site)
    }

    pub(super) fn emit_call(&mut self, dst: Dest, target: Target, receiver: Reg, arguments: Arguments, private: bool) {
        let (dst, site) = (self.sink(dst), self.site(target, receiver, arguments, private));
        self.emit(Op::Call { dst, site });
    }

    /// Calls a public method that the source does not spell out.
    pub(super) fn send(&mut self, dst: Dest, receiver: Reg, name: &'static str, operands: &[Operand]) {
        self.scoped(|this| {
            let (target, first) = (Target::Method(this.known_name(name)), this.window(operands));
            this.emit_call(dst, target, receiver, Arguments::plain(first, operands.len() as u16), false);
        });
    }

    fn operator_site(&mut self, operator: Operator, lhs: Reg, rhs: Reg, private: bool) -> u32 {
        let name = self.known_name(Operator::ALL[operator as usize].1);
        self.site(Target::Method(name), lhs, Arguments::plain(rhs, 1), private)
    }

    pub(super) fn binary(&mut self, dst: Dest, operator: Operator, lhs: Reg, rhs: Reg, private: bool) {
        let (dst, site) = (self.sink(dst), self.operator_site(operator, lhs, rhs, private));
        self.emit(Op::Binary { operator, dst, lhs, rhs, site });
    }

    pub(super) fn binary_int(&mut self, dst: Dest, operator: Operator, lhs: Reg, rhs: i16, private: bool) {
        let (dst, site) = (self.sink(dst), self.operator_site(operator, lhs, lhs, private));
        self.emit(Op::BinaryInt { operator, dst, lhs, rhs, site });
    }

    pub(super) fn binary_with(&mut self, dst: Dest, operator: Operator, lhs: Reg, rhs: &Node<'pr>, private: bool) {
        match small_integer(rhs) {
            Some(rhs) => self.binary_int(dst, operator, lhs, rhs, private),
            None => {
                let rhs = self.value(rhs);
                self.binary(dst, operator, lhs, rhs, private);
            }
        }
    }

    pub(super) fn call(&mut self, node: &CallNode<'pr>, dst: Dest) {
        if node.is_attribute_write() {
            return self.attribute_write(node, dst);
        }
        let Some(receiver) = node.receiver() else { return self.call_on(SELF, node, dst) };
        if self.options.builtin {
            if receiver.as_constant_read_node().is_some_and(|constant| constant.name().as_slice() == b"Primitive") {
                return self.builtin_primitive(node, dst);
            }
            if self.builtin_negation(&node.as_node()).is_some() {
                return self.truth_value(&node.as_node(), dst);
            }
        }
        let bare = node.arguments().is_none() && node.block().is_none();
        let receiver =
            if bare && receiver.as_string_node().is_some() && matches!(node.name().as_slice(), b"freeze" | b"-@") {
                let spare = self.scratch(dst);
                self.shared_operand(&receiver, spare)
            } else {
                let stable = node.arguments().is_none_or(|arguments| self.keeps_locals(&arguments.as_node()))
                    && node.block().is_none_or(|block| block.as_block_node().is_some());
                self.operand(&receiver, stable, dst)
            };
        let (tested, fork) = (node.is_safe_navigation().then_some(receiver), self.safe_call_fork(node));
        self.unless_nil_counting(tested, fork, dst, |this| this.call_on(receiver, node, dst));
    }

    /// Emits `build`, which safe navigation skips when its `receiver` is nil.
    pub(super) fn unless_nil(&mut self, receiver: Option<Reg>, dst: Dest, build: impl FnOnce(&mut Self)) {
        self.unless_nil_counting(receiver, None, dst, build);
    }

    pub(super) fn unless_nil_counting(
        &mut self,
        receiver: Option<Reg>,
        fork: Fork,
        dst: Dest,
        build: impl FnOnce(&mut Self),
    ) {
        let Some(receiver) = receiver else { return build(self) };
        let (skipped, done) = (self.label(), self.label());
        self.jump_if_nil(receiver, skipped);
        self.cover_branch(fork, "then", || None);
        build(self);
        self.jump(done);
        self.bind(skipped);
        self.cover_branch(fork, "else", || None);
        self.load_nil(dst);
        self.bind(done);
    }

    /// Compiles all of a call but its receiver.
    pub(super) fn call_on(&mut self, receiver: Reg, node: &CallNode<'pr>, dst: Dest) {
        let private = node.is_ignore_visibility() || node.receiver().is_none();
        let nodes = argument_nodes(node.arguments());
        self.at(&node.message_loc().or_else(|| node.opening_loc()).unwrap_or_else(|| node.location()));
        if let ([only], None) = (&nodes[..], node.block())
            && is_single(only)
            && let Some(operator) = operator_named(node.name().as_slice())
        {
            return self.binary_with(dst, operator, receiver, only, private);
        }
        let (name, arguments) = (self.name(&node.name()), self.arguments(&nodes, node.block()));
        self.body.captured |= reaches_locals(node.name().as_slice());
        let (dst, site) = (self.sink(dst), self.site(Target::Method(name), receiver, arguments, private));
        self.body.code.call_sites[site as usize].variable_like = node.is_variable_call();
        self.emit(Op::Call { dst, site });
    }

    fn builtin_primitive(&mut self, node: &CallNode<'pr>, dst: Dest) {
        let (name, nodes) = (self.name(&node.name()), argument_nodes(node.arguments()));
        if !nodes.iter().all(is_single) {
            return self.fail("a primitive takes only positional arguments");
        }
        if let ([only], None) = (&nodes[..], node.block()) {
            let first = self.value(only);
            return self.emit_primitive(dst, name, first, 1);
        }
        let first = self.body.next_temporary;
        for argument in &nodes {
            self.fresh(argument);
        }
        if let Some(block) = node.block() {
            let last = self.temporary();
            match self.block_argument(&block) {
                BlockArgument::Literal(child) => self.emit(Op::NewProc { dst: last, child, lambda: false }),
                BlockArgument::Pass(src) => self.copy(Some(last), src),
                BlockArgument::None => self.load_nil(Some(last)),
            }
        }
        self.emit_primitive(dst, name, first, nodes.len() + usize::from(node.block().is_some()));
    }

    pub(super) fn yield_call(&mut self, node: &YieldNode<'pr>, dst: Dest) {
        if self.home().1.code.kind != CodeKind::Method {
            return self.fail("Invalid yield");
        }
        let arguments = self.arguments(&argument_nodes(node.arguments()), None);
        self.emit_call(dst, Target::Yield, SELF, arguments, true);
    }

    pub(super) fn super_call(&mut self, node: &SuperNode<'pr>, dst: Dest) {
        let arguments = self.arguments(&argument_nodes(node.arguments()), node.block());
        self.emit_call(dst, Target::Super { implicit: false }, SELF, arguments, true);
    }

    /// Passes on the current values of the method's parameters.
    pub(super) fn implicit_super(&mut self, node: &ForwardingSuperNode<'pr>, dst: Dest) {
        let (depth, home) = self.home();
        let parameters =
            if home.code.kind == CodeKind::Method { home.code.parameters.clone() } else { Parameters::default() };
        let (mut slots, has_all_defaults) = (1..=Reg::MAX, home.has_all_defaults);
        let mut load = |this: &mut Self, count: usize| {
            let first = this.temporaries(count);
            for (dst, slot) in (first..=Reg::MAX).take(count).zip(&mut slots) {
                this.load_variable(Some(dst), Variable { depth, slot });
                if !has_all_defaults {
                    let given = this.label();
                    this.emit(Op::JumpIfGiven { parameter: dst, target: given.0 });
                    this.load_nil(Some(dst));
                    this.bind(given);
                }
            }
            first
        };

        let leading = parameters.required + parameters.optional;
        let mut arguments = Arguments::plain(load(self, leading.into()), leading);
        if parameters.rest {
            let rest = load(self, 1);
            self.primitive(Some(rest), Primitive::Splat, &[Operand::Reg(rest)]);
            if parameters.post > 0 {
                self.scoped(|this| {
                    let first = load(this, parameters.post.into());
                    this.extend_copy(rest, rest, first, parameters.post);
                });
            }
            arguments.positional += 1;
            arguments.splat = true;
        } else {
            load(self, parameters.post.into());
            arguments.positional += parameters.post;
        }

        let names: Box<[Name]> = parameters.keywords.iter().map(|keyword| keyword.name).collect();
        if parameters.keyword_rest {
            let hash = self.temporary();
            let (values, rest) = (load(self, names.len()), load(self, 1));
            self.emit(Op::NewHash { dst: hash, first: hash, count: 0 });
            self.primitive(Some(hash), Primitive::DoubleSplat, &[Operand::Reg(hash), Operand::Reg(rest)]);
            if !names.is_empty() {
                let pairs = names.iter().zip(values..=Reg::MAX);
                let pairs: Vec<_> =
                    pairs.flat_map(|(&name, value)| [Operand::Symbol(name), Operand::Reg(value)]).collect();
                let first = self.window(&pairs);
                self.emit(Op::NewHash { dst: rest, first, count: pairs.len() as u16 });
                self.primitive(Some(hash), Primitive::DoubleSplat, &[Operand::Reg(hash), Operand::Reg(rest)]);
            }
            arguments.keywords = Keywords::Hash;
        } else if !names.is_empty() {
            load(self, names.len());
            arguments.keywords = Keywords::Named(names);
        }
        if let Some(block) = node.block() {
            arguments.block = BlockArgument::Literal(self.block(&block));
        }
        self.emit_call(dst, Target::Super { implicit: true }, SELF, arguments, true);
    }

    /// Makes a new Array of `array`'s elements and `count` registers.
    pub(super) fn extend_copy(&mut self, dst: Reg, array: Reg, first: Reg, count: u16) {
        let copy = self.temporary();
        self.emit(Op::NewArray { dst: copy, first: copy, count: 0 });
        self.primitive(Some(copy), Primitive::ArrayConcat, &[Operand::Reg(copy), Operand::Reg(array)]);
        for element in (first..=Reg::MAX).take(count.into()) {
            self.primitive(Some(copy), Primitive::ArrayPush, &[Operand::Reg(copy), Operand::Reg(element)]);
        }
        self.copy(Some(dst), copy);
    }

    /// `/(?<name>.)/ =~ text`, which assigns a local for each named group.
    pub(super) fn match_write(&mut self, node: &MatchWriteNode<'pr>, dst: Dest) {
        let (result, group) = (self.scratch(dst), self.temporary());
        self.expression(&node.call().as_node(), Some(result));
        for target in node.targets().iter().filter_map(|target| target.as_local_variable_target_node()) {
            let name = self.name(&target.name());
            self.primitive(Some(group), Primitive::BackrefNamed, &[Operand::Symbol(name)]);
            let variable = self.variable(name);
            self.store_variable(variable, group);
        }
        self.copy(dst, result);
    }
}
