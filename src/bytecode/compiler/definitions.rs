//! Everything with a body of its own (scripts, methods, classes and blocks), and `alias` and `undef`.

use ruby_prism::{BlockNode, ConstantList, DefNode, Location, Node, ProgramNode};

use super::emit::{Operand, append};
use super::{Compiler, Dest};
use crate::{Code, CodeKind, Name, Op, PackedCode, Primitive, Reg, SourceKind};

impl<'pr> Compiler<'_, 'pr> {
    pub(super) fn program(&mut self, node: &ProgramNode<'pr>, name: Name, block_depth: u16) -> Code {
        let is_nested = self.options.kind == SourceKind::Eval || !self.options.outer_scopes.is_empty();
        let kind = if is_nested { CodeKind::Eval } else { CodeKind::Script };
        self.nested_body(kind, name, &node.location(), |this| {
            this.body.code.block_depth = block_depth;
            this.declare_locals(&node.locals());
            this.begin_blocks(&node.statements().as_node());
            this.tail(Some(node.statements().as_node()));
        })
    }

    /// Runs every `BEGIN` first. Under `-n`, they sit inside the loop that Prism wraps around the program.
    fn begin_blocks(&mut self, node: &Node<'pr>) {
        let switches = self.options.switches;
        match_node!(node, {
            as_statements_node(node) => node.body().iter().for_each(|statement| self.begin_blocks(&statement)),
            as_while_node(node) => {
                if let Some(statements) = node.statements().filter(|_| switches.each_line || switches.print) {
                    self.begin_blocks(&statements.as_node());
                }
            },
            as_pre_execution_node(node) => {
                if let Some(statements) = node.statements() {
                    self.begin_blocks(&statements.as_node());
                    self.statements(Some(statements), None);
                }
            },
            _ => {},
        })
    }

    pub(super) fn try_definition(&mut self, node: &Node<'pr>, dst: Dest) -> bool {
        match_node!(node, {
            as_def_node(node) => self.def(&node, dst),
            as_lambda_node(node) => {
                let child = self.block_body(&node.location(), node.parameters(), &node.locals(), node.body(), true);
                // As in CRuby, the body's extent leaves out the arrow.
                let start =
                    node.parameters().map_or(node.operator_loc().end_column(), |list| list.location().start_column());
                self.body.code.children[child as usize].span.first_column = start;
                let dst = self.sink(dst);
                self.emit(Op::NewProc { dst, child, lambda: true })
            },
            as_class_node(node) => {
                let mut operands = self.module_path(&node.constant_path());
                operands.extend(node.superclass().map(|superclass| Operand::Reg(self.fresh(&superclass))));
                let class = self.primitive_value(Primitive::OpenClass, &operands);
                let label = [b"<class:", node.name().as_slice(), b">"].concat();
                self.module_body(class, &label, &node.location(), &node.locals(), node.body(), dst)
            },
            as_module_node(node) => {
                let operands = self.module_path(&node.constant_path());
                let module = self.primitive_value(Primitive::OpenModule, &operands);
                let label = [b"<module:", node.name().as_slice(), b">"].concat();
                self.module_body(module, &label, &node.location(), &node.locals(), node.body(), dst)
            },
            as_singleton_class_node(node) => {
                let object = self.value(&node.expression());
                let class = self.primitive_value(Primitive::OpenSingletonClass, &[Operand::Reg(object)]);
                self.module_body(class, b"singleton class", &node.location(), &node.locals(), node.body(), dst)
            },
            as_alias_method_node(node) => {
                let operands = [node.new_name(), node.old_name()].map(|name| Operand::Reg(self.fresh(&name)));
                self.primitive(dst, Primitive::Alias, &operands)
            },
            as_alias_global_variable_node(node) => {
                let operands = [node.new_name(), node.old_name()]
                    .map(|name| Operand::Symbol(self.host.intern(name.location().as_slice(), self.encoding)));
                self.primitive(dst, Primitive::AliasGlobal, &operands)
            },
            as_undef_node(node) => {
                for name in &node.names() {
                    self.scoped(|this| {
                        let name = this.value(&name);
                        this.primitive(None, Primitive::Undef, &[Operand::Reg(name)]);
                    });
                }
                self.load_nil(dst)
            },
            as_pre_execution_node(_) => self.load_nil(dst),
            as_post_execution_node(node) => self.once(&node.location(), dst, |this, result| {
                let statements = node.statements().map(|statements| statements.as_node());
                let child = this.synthetic_block(&node.location(), |this| this.block_statements(statements));
                this.emit(Op::NewProc { dst: result, child, lambda: false });
                this.primitive(Some(result), Primitive::EndBlock, &[Operand::Reg(result)]);
            }),
            _ => return false,
        });
        true
    }

    fn def(&mut self, node: &DefNode<'pr>, dst: Dest) {
        let (receiver, name) = (node.receiver().map(|receiver| self.value(&receiver)), self.name(&node.name()));
        let body = self.nested_body(CodeKind::Method, name, &node.location(), |this| {
            let prologue = this.declare_parameters(node.parameters().map(|list| list.as_node()));
            this.declare_locals(&node.locals());
            this.prologue(prologue);
            if node.equal_loc().is_some() {
                // The body of an endless method is not a statement.
                this.body.last_started_line = node.body().map(|body| body.location().start_line());
            }
            this.tail(node.body());
        });
        if body.uses_block {
            self.host.note_block_user(name);
        }
        let code = Operand::Method(append(&mut self.body.code.methods, PackedCode::of(&body)));
        match receiver {
            Some(object) => {
                self.primitive(dst, Primitive::DefSingleton, &[Operand::Reg(object), Operand::Symbol(name), code])
            }
            None => self.primitive(dst, Primitive::Def, &[Operand::Symbol(name), code]),
        }
    }

    /// The scope, the name, and whether the source spells out the scope.
    fn module_path(&mut self, path: &Node<'pr>) -> Vec<Operand> {
        let (scope, name) = match path.as_constant_path_node() {
            Some(path) => (self.constant_scope(path.parent()), path.name()),
            None => (
                self.primitive_value(Primitive::LexicalModule, &[]),
                path.as_constant_read_node().map(|node| node.name()),
            ),
        };
        let scoped = path.as_constant_path_node().is_some();
        vec![Operand::Reg(scope), Operand::Symbol(self.constant_name(name)), Operand::Bool(scoped)]
    }

    fn module_body(
        &mut self,
        module: Reg,
        label: &[u8],
        location: &Location<'pr>,
        locals: &ConstantList<'pr>,
        body: Option<Node<'pr>>,
        dst: Dest,
    ) {
        let name = self.host.intern(label, self.encoding);
        let child = self.child(CodeKind::Module, name, location, |this| {
            this.declare_locals(locals);
            this.tail(body);
        });
        self.primitive(dst, Primitive::RunModuleBody, &[Operand::Reg(module), Operand::Code(child)]);
    }

    pub(super) fn block(&mut self, node: &BlockNode<'pr>) -> u32 {
        let call = std::mem::replace(&mut self.node_id, crate::parse::node_id(&node.as_node()));
        let child = self.block_body(&node.location(), node.parameters(), &node.locals(), node.body(), false);
        self.node_id = call;
        child
    }

    fn block_body(
        &mut self,
        location: &Location<'pr>,
        parameters: Option<Node<'pr>>,
        locals: &ConstantList<'pr>,
        body: Option<Node<'pr>>,
        lambda: bool,
    ) -> u32 {
        self.child(CodeKind::Block, self.body.code.name, location, |this| {
            this.body.lambda = lambda;
            let prologue = this.declare_parameters(parameters);
            this.declare_locals(locals);
            this.prologue(prologue);
            this.block_statements(body);
        })
    }

    /// The part of a block that `redo` repeats.
    pub(super) fn block_statements(&mut self, body: Option<Node<'pr>>) {
        if self.mentions_redo {
            let start = self.label();
            self.bind_loop(start);
            self.body.start = Some(start);
        }
        self.tail(body);
    }

    /// A block whose variables all belong to the scope around it.
    pub(super) fn synthetic_block(&mut self, location: &Location<'pr>, build: impl FnOnce(&mut Self)) -> u32 {
        self.child(CodeKind::Block, self.body.code.name, location, |this| {
            this.body.synthetic = true;
            build(this);
        })
    }

    /// Evaluates what `build` loads only the first time.
    pub(super) fn once(&mut self, location: &Location<'pr>, dst: Dest, build: impl FnOnce(&mut Self, Reg)) {
        let child = self.synthetic_block(location, |this| {
            let src = this.temporary();
            build(this, src);
            this.emit(Op::Return { src });
        });
        let block = self.temporary();
        self.emit(Op::NewProc { dst: block, child, lambda: false });
        self.primitive(dst, Primitive::Once, &[Operand::Reg(block)]);
    }
}
