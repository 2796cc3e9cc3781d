//! A body under construction, and how names resolve through the bodies around it.

use std::rc::Rc;

use hashbrown::HashMap;
use ruby_prism::{ConstantList, Location, Node};

use super::{Compiler, Dest};
use crate::{Code, CodeKind, HandlerKind, Name, Op, OuterScope, Reg, Span};

/// Whoever walks or drops a [`Code`] recurses over its children, on an ordinary stack.
const MAX_BODY_NESTING: usize = 2600;

/// Until layout, the target of a jump is one of these.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(pub u32);

/// An index into [`Body::regions`]; `None` outside all.
pub(super) type RegionId = Option<u32>;

/// The instructions that one handler covers. They need not be contiguous.
pub(super) struct Region {
    pub kind: HandlerKind,
    pub target: Label,
    pub error: Reg,
    /// The nearest `ensure` region around this one.
    pub outer_ensure: RegionId,
}

#[derive(Clone, Copy)]
pub(super) struct Instruction {
    pub op: Op,
    pub line: i32,
    pub node_id: u32,
    pub region: RegionId,
    pub starts_line: bool,
}

/// A construct that a jump may target or has to leave properly.
#[derive(Clone)]
pub(super) enum Nesting<'pr> {
    Loop {
        next: Label,
        redo: Label,
        exit: Label,
        dst: Dest,
    },
    Ensure {
        statements: Rc<Node<'pr>>,
        outside: RegionId,
    },
    /// Code that runs while `$!` is replaced.
    Handling {
        previous: Reg,
        retry: Option<Label>,
        outside: RegionId,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub depth: u16,
    pub slot: Reg,
}

pub(super) struct Body<'pr> {
    pub code: Code,
    /// Where the body starts in the source, which identifies it across passes.
    pub offset: u32,
    pub slots: HashMap<Name, Reg>,
    /// The state of each flip-flop, by its source offset.
    pub flip_flops: HashMap<u32, Reg>,
    pub instructions: Vec<Instruction>,
    pub labels: Vec<u32>,
    pub regions: Vec<Region>,
    pub region: RegionId,
    pub nesting: Vec<Nesting<'pr>>,
    pub symbols: HashMap<Name, u32>,
    pub next_temporary: Reg,
    pub starts_line: bool,
    pub last_started_line: Option<i32>,
    /// A block or a Binding made so far can assign the locals.
    pub captured: bool,
    /// How many constructs around here can run again, after a capture that is written later.
    pub repeats: u32,
    /// No parameter can be undefined any more.
    pub has_all_defaults: bool,
    /// A `->` literal, which is a lambda however it is called.
    pub lambda: bool,
    /// A block that the source does not show, such as the body of `for`.
    pub synthetic: bool,
    /// Where `redo` goes in a block.
    pub start: Option<Label>,
}

impl Body<'_> {
    pub fn new(kind: CodeKind, name: Name) -> Self {
        Self {
            code: Code::empty(kind, name),
            offset: u32::MAX,
            slots: HashMap::new(),
            flip_flops: HashMap::new(),
            instructions: Vec::new(),
            labels: Vec::new(),
            regions: Vec::new(),
            region: None,
            nesting: Vec::new(),
            symbols: HashMap::new(),
            next_temporary: 1,
            starts_line: false,
            last_started_line: None,
            captured: matches!(kind, CodeKind::Script | CodeKind::Eval),
            repeats: 0,
            has_all_defaults: false,
            lambda: false,
            synthetic: false,
            start: None,
        }
    }

    pub fn outer(scope: &OuterScope, name: Name) -> Self {
        let mut body = Self::new(scope.kind, name);
        body.code.parameters = scope.parameters.clone();
        for local in &scope.locals {
            body.declare(local.as_ref().map(|(name, _)| *name));
        }
        body
    }

    /// Adds a local. Of several with one name, such as `_`, the first is the visible one.
    pub fn declare(&mut self, name: Option<Name>) -> Reg {
        let slot = self.next_temporary;
        self.code.locals.push(name);
        if let Some(name) = name {
            self.slots.entry(name).or_insert(slot);
        }
        self.next_temporary = slot.saturating_add(1);
        self.code.register_count = self.next_temporary;
        slot
    }

    pub fn is_temporary(&self, reg: Reg) -> bool {
        usize::from(reg) > self.code.locals.len()
    }
}

impl<'pr> Compiler<'_, 'pr> {
    /// Compiles a body. `build` declares its locals before it takes a temporary.
    pub(super) fn nested_body(
        &mut self,
        kind: CodeKind,
        name: Name,
        location: &Location<'_>,
        build: impl FnOnce(&mut Self),
    ) -> Code {
        let mut body = Body::new(kind, name);
        body.offset = if matches!(kind, CodeKind::Script | CodeKind::Eval) { u32::MAX } else { location.start() };
        body.code.span = Span::of(location);
        body.code.node_id = self.node_id;
        if kind == CodeKind::Block {
            body.code.block_depth = self.body.code.block_depth.saturating_add(1);
            body.repeats = self.mentions_redo.into();
            self.body.captured = true;
        }
        let line = std::mem::replace(&mut self.line, body.code.span.first_line);
        self.enclosing.push(std::mem::replace(&mut self.body, body));
        if self.enclosing.len() > MAX_BODY_NESTING + self.options.outer_scopes.len() {
            self.fail("nesting too deep");
        }
        build(self);
        self.line = line;
        let outer = self.enclosing.pop().expect("pushed above");
        let body = std::mem::replace(&mut self.body, outer);
        if self.failure.is_some() { body.code } else { body.lay_out() }
    }

    pub(super) fn child(
        &mut self,
        kind: CodeKind,
        name: Name,
        location: &Location<'_>,
        build: impl FnOnce(&mut Self),
    ) -> u32 {
        let code = self.nested_body(kind, name, location, build);
        super::emit::append(&mut self.body.code.children, code)
    }

    /// Declares the locals that are not parameters.
    pub(super) fn declare_locals(&mut self, locals: &ConstantList<'pr>) {
        for local in locals {
            let name = self.name(&local);
            if !self.body.slots.contains_key(&name) {
                self.body.declare(Some(name));
            }
        }
        if self.body.code.kind != CodeKind::Block {
            for &offset in self.flip_flops.get(&self.body.offset).into_iter().flatten() {
                let slot = self.body.declare(None);
                self.body.flip_flops.insert(offset, slot);
            }
        }
        if self.body.next_temporary == Reg::MAX {
            self.fail("too many local variables");
        }
    }

    /// The bodies whose locals are visible here, innermost first, each with its depth.
    pub(super) fn visible_bodies(&self) -> impl Iterator<Item = (u16, &Body<'pr>)> {
        let mut open = true;
        let bodies = std::iter::once(&self.body).chain(self.enclosing.iter().rev());
        (0..=u16::MAX).zip(bodies).take_while(move |(_, body)| {
            std::mem::replace(&mut open, matches!(body.code.kind, CodeKind::Block | CodeKind::Eval))
        })
    }

    /// The method, class body or script that the current block or `eval` belongs to.
    pub(super) fn home(&self) -> (u16, &Body<'pr>) {
        self.visible_bodies().last().expect("the current body is visible")
    }

    pub(super) fn note_block_use(&mut self) {
        let (depth, count) = (usize::from(self.home().0), self.enclosing.len());
        self.enclosing.get_mut(count - depth).unwrap_or(&mut self.body).code.uses_block = true;
    }

    pub(super) fn variable(&mut self, name: Name) -> Variable {
        let found =
            self.visible_bodies().find_map(|(depth, body)| body.slots.get(&name).map(|&slot| Variable { depth, slot }));
        found.unwrap_or_else(|| {
            self.fail("reference to a local variable that is out of scope");
            Variable { depth: 0, slot: 0 }
        })
    }

    /// `it`: the only parameter of the nearest block that the source shows.
    pub(super) fn it_variable(&self) -> Variable {
        let depth = self.visible_bodies().find(|(_, body)| !body.synthetic).map_or(0, |(depth, _)| depth);
        Variable { depth, slot: 1 }
    }

    /// A flip-flop keeps its state across calls of the block that it is in.
    pub(super) fn flip_flop_variable(&mut self, offset: u32) -> Variable {
        let (depth, owner) =
            self.visible_bodies().find(|(_, body)| body.code.kind != CodeKind::Block).expect("a block has a parent");
        if let Some(&slot) = owner.flip_flops.get(&offset) {
            return Variable { depth, slot };
        }
        let owner = owner.offset;
        self.flip_flops.entry(owner).or_default().push(offset);
        self.needs_second_pass = true;
        Variable { depth, slot: 0 }
    }
}
