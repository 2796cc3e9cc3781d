//! Branches, loops and the jumps out of them.

use ruby_prism::{ArgumentsNode, ForNode, Node, StatementsNode};

use super::arguments::Arguments;
use super::body::{Label, Nesting};
use super::coverage::Fork;
use super::emit::Operand;
use super::{Compiler, Dest};
use crate::{BlockArgument, CodeKind, Op, Primitive, Reg, Span, Target};

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn try_control(&mut self, node: &Node<'pr>, dst: Dest) -> bool {
        match_node!(node, {
            as_if_node(node) => {
                let fork = self.fork("if", &node.location());
                self.start_line(&node.as_node());
                self.conditional(&node.predicate(), true, node.statements(), node.subsequent(), fork, dst)
            },
            as_unless_node(node) => {
                let otherwise = node.else_clause().map(|clause| clause.as_node());
                let fork = self.fork("unless", &node.location());
                self.start_line(&node.as_node());
                self.conditional(&node.predicate(), false, node.statements(), otherwise, fork, dst)
            },
            as_and_node(node) => self.short_circuit(&node.left(), &node.right(), false, dst),
            as_or_node(node) => self.short_circuit(&node.left(), &node.right(), true, dst),
            as_case_node(node) => self.case(&node, dst),
            as_while_node(node) => {
                let fork = self.fork("while", &node.location());
                self.repeat(&node.predicate(), true, node.statements(), node.is_begin_modifier(), fork, dst)
            },
            as_until_node(node) => {
                let fork = self.fork("until", &node.location());
                self.repeat(&node.predicate(), false, node.statements(), node.is_begin_modifier(), fork, dst)
            },
            as_for_node(node) => self.for_each(&node, dst),
            as_return_node(node) => self.return_jump(node.arguments()),
            as_break_node(node) => self.break_jump(node.arguments()),
            as_next_node(node) => self.next_jump(node.arguments()),
            as_redo_node(_) => self.redo_jump(),
            as_retry_node(_) => self.retry_jump(),
            _ => return false,
        });
        true
    }

    fn conditional(
        &mut self,
        predicate: &Node<'pr>,
        runs_when: bool,
        statements: Option<StatementsNode<'pr>>,
        alternative: Option<Node<'pr>>,
        fork: Fork,
        dst: Dest,
    ) {
        let (otherwise, done) = (self.label(), self.label());
        self.branch(predicate, !runs_when, otherwise);
        let span =
            fork.map(|_| statements.as_ref().map_or(Span::after(&predicate.location()), |it| Span::of(&it.location())));
        self.cover_branch(fork, "then", || span);
        self.statements(statements, dst);
        self.jump(done);
        self.bind(otherwise);
        self.cover_branch(fork, "else", || alternative.as_ref().map(Span::of_alternative));
        self.optional(alternative, dst);
        self.bind(done);
    }

    /// `left` is the result when its truthiness is `settles`.
    fn short_circuit(&mut self, left: &Node<'pr>, right: &Node<'pr>, settles: bool, dst: Dest) {
        let done = self.label();
        if dst.is_none() {
            self.branch(left, settles, done);
            self.expression(right, None);
            return self.bind(done);
        }
        let result = self.scratch(dst);
        self.expression(left, Some(result));
        self.jump_when(result, settles, done);
        self.expression(right, Some(result));
        self.bind(done);
        self.copy(dst, result);
    }

    fn repeat(
        &mut self,
        predicate: &Node<'pr>,
        runs_when: bool,
        statements: Option<StatementsNode<'pr>>,
        body_first: bool,
        fork: Fork,
        dst: Dest,
    ) {
        let result = dst.map(|_| self.scratch(dst));
        let (next, redo, finished, exit) = (self.label(), self.label(), self.label(), self.label());
        self.body.nesting.push(Nesting::Loop { next, redo, exit, dst: result });
        self.body.repeats += 1;
        if body_first {
            self.bind_loop(redo);
            self.cover_branch(fork, "body", || statements.as_ref().map(|it| Span::of(&it.location())));
            self.statements(statements, None);
            self.bind(next);
            self.branch(predicate, !runs_when, finished);
            self.jump(redo);
        } else {
            if self.body.starts_line {
                // The statement starts once, however often its condition runs.
                self.jump(next);
            }
            self.bind_loop(next);
            self.branch(predicate, !runs_when, finished);
            self.bind_loop(redo);
            self.cover_branch(fork, "body", || statements.as_ref().map(|it| Span::of(&it.location())));
            self.statements(statements, None);
            self.jump(next);
        }
        self.body.repeats -= 1;
        self.body.nesting.pop();
        self.bind(finished);
        self.load_nil(result);
        self.bind(exit);
        if let Some(result) = result {
            self.copy(dst, result);
        }
    }

    fn for_each(&mut self, node: &ForNode<'pr>, dst: Dest) {
        let collection = self.value(&node.collection());
        let child = self.synthetic_block(&node.location(), |this| {
            let (index, parameter) = (node.index(), this.body.declare(None));
            if matches!(index, Node::MultiTargetNode { .. } | Node::SplatNode { .. }) {
                this.body.code.parameters.rest = true;
                this.primitive(Some(parameter), Primitive::ForValues, &[Operand::Reg(parameter)]);
            } else {
                this.body.code.parameters.required = 1;
            }
            this.assign_target(&index, parameter);
            this.block_statements(node.statements().map(|statements| statements.as_node()));
        });
        let each = Target::Method(self.known_name("each"));
        self.emit_call(
            dst,
            each,
            collection,
            Arguments { block: BlockArgument::Literal(child), ..Arguments::NONE },
            false,
        );
    }

    /// Evaluates what a jump carries, which has to survive the `ensure` clauses down to `depth`.
    fn jump_value(&mut self, arguments: Option<ArgumentsNode<'pr>>, depth: usize) -> Reg {
        let nodes: Vec<_> = arguments.iter().flat_map(|arguments| arguments.arguments().iter()).collect();
        if let [only] = &nodes[..]
            && only.as_splat_node().is_none()
        {
            let stable = !self.body.nesting[depth..].iter().any(|entry| matches!(entry, Nesting::Ensure { .. }));
            return self.operand(only, stable, None);
        }
        let result = self.temporary();
        if nodes.is_empty() {
            self.load_nil(Some(result));
        } else {
            self.array(&nodes, Some(result));
        }
        result
    }

    fn leave_frame(&mut self, arguments: Option<ArgumentsNode<'pr>>) {
        let src = self.jump_value(arguments, 0);
        self.unwind_to(0, Op::Return { src });
    }

    fn innermost_loop(&self) -> Option<(usize, Label, Label, Label, Dest)> {
        self.body.nesting.iter().enumerate().rev().find_map(|(at, entry)| match *entry {
            Nesting::Loop { next, redo, exit, dst } => Some((at + 1, next, redo, exit, dst)),
            _ => None,
        })
    }

    fn misplaced(&mut self, keyword: &str) {
        match self.body.code.kind {
            CodeKind::Eval => self.fail(&format!("Can't escape from eval with {keyword}")),
            _ => self.fail(&format!("Invalid {keyword}")),
        }
    }

    /// A jump that may leave other frames, or fail, goes through this frame's handlers instead of inline copies.
    fn return_jump(&mut self, arguments: Option<ArgumentsNode<'pr>>) {
        if arguments.is_some() && self.body.code.kind == CodeKind::Script {
            self.warn("argument of top-level return is ignored");
        }
        if self.body.lambda || matches!(self.body.code.kind, CodeKind::Method | CodeKind::Script) {
            return self.leave_frame(arguments);
        }
        let src = self.jump_value(arguments, self.body.nesting.len());
        self.emit(Op::ReturnFromBlock { src });
    }

    fn break_jump(&mut self, arguments: Option<ArgumentsNode<'pr>>) {
        if let Some((depth, _, _, exit, dst)) = self.innermost_loop() {
            if dst.is_some() || arguments.is_some() {
                let value = self.jump_value(arguments, self.body.nesting.len());
                self.copy(dst, value);
            }
            self.unwind_to(depth, Op::Jump { target: exit.0 });
        } else if self.body.lambda {
            self.leave_frame(arguments);
        } else if self.body.code.kind == CodeKind::Block {
            let src = self.jump_value(arguments, self.body.nesting.len());
            self.emit(Op::Break { src });
        } else {
            self.misplaced("break");
        }
    }

    fn next_jump(&mut self, arguments: Option<ArgumentsNode<'pr>>) {
        if let Some((depth, next, ..)) = self.innermost_loop() {
            if arguments.is_some() {
                self.jump_value(arguments, depth);
            }
            self.unwind_to(depth, Op::Jump { target: next.0 });
        } else if self.body.code.kind == CodeKind::Block {
            self.leave_frame(arguments);
        } else {
            self.misplaced("next");
        }
    }

    fn redo_jump(&mut self) {
        let in_loop = self.innermost_loop().map(|(depth, _, redo, ..)| (depth, redo));
        match in_loop.or(self.body.start.map(|start| (0, start))) {
            Some((depth, Label(target))) => self.unwind_to(depth, Op::Jump { target }),
            None => self.misplaced("redo"),
        }
    }

    fn retry_jump(&mut self) {
        let clause = self.body.nesting.iter().enumerate().rev().find_map(|(depth, entry)| match *entry {
            Nesting::Handling { retry: Some(start), .. } => Some((depth, start)),
            _ => None,
        });
        match clause {
            Some((depth, Label(target))) => self.unwind_to(depth, Op::Jump { target }),
            None => self.fail("Invalid retry"),
        }
    }
}
