//! The SSA form that the JIT optimizes.
//!
//! Invariants, checked by [`verify`]: a definition dominates its uses, those in states included; a phi has one operand
//! for each predecessor; a branch's successors have no other predecessor; and `order` lists every block after its
//! predecessors, loop back edges aside.

mod op;
mod print;
mod types;
mod verify;

use std::ops::{Index, IndexMut};

use balas_bytecode::{Pc, Reg};
use balas_vm::code::RCode;
use balas_vm::compiled::ExitKind;
use balas_vm::heap::Map;
use balas_vm::prelude::*;
pub use op::*;
use smallvec::SmallVec;
pub use types::Ty;
pub use verify::verify;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Ref(pub u32);

impl Ref {
    /// The content of a register that holds nothing.
    pub const NONE: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct BlockId(pub u32);

impl BlockId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Operands = SmallVec<[Ref; 4]>;

/// A way back to the interpreter.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Exit {
    pub state: u32,
    pub kind: ExitKind,
}

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub args: Operands,
    pub ty: Ty,
    pub exit: Option<Exit>,
    /// What was known of the last operand before aliases were stripped.
    pub operand_type: Option<Ty>,
}

/// The Ruby frames at one point.
#[derive(Clone)]
pub struct State {
    pub scopes: Vec<ScopeLayout>,
    /// For each scope in turn: context, block, then those of closure, environment and constructed object that it
    /// has, then its registers. Last comes the replaced frame, if the unit is a loop, and then the words of each of `objects`.
    pub values: Vec<Ref>,
    /// The objects that were never allocated, and that an exit must make.
    pub objects: Vec<Ref>,
}

#[derive(Clone)]
pub struct ScopeLayout {
    /// Tells this inlining of the code from any other.
    pub id: u32,
    pub code: RCode,
    pub pc: Pc,
    pub parent: Option<u16>,
    pub has_closure: bool,
    pub has_env: bool,
    pub is_constructing: bool,
    pub registers: SmallVec<[Reg; 12]>,
}

#[derive(Clone)]
pub enum End {
    Jump(BlockId),
    Branch {
        test: Test,
        args: Operands,
        yes: BlockId,
        no: BlockId,
    },
    Return(Ref),
    Exit(Exit),
    /// The block is still being built, or has been removed.
    Open,
}

impl End {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match *self {
            Self::Jump(target) => SmallVec::from_slice(&[target]),
            Self::Branch { yes, no, .. } => SmallVec::from_slice(&[yes, no]),
            _ => SmallVec::new(),
        }
    }

    pub fn args(&self) -> &[Ref] {
        match self {
            Self::Branch { args, .. } => args,
            Self::Return(value) => std::slice::from_ref(value),
            _ => &[],
        }
    }

    pub fn args_mut(&mut self) -> &mut [Ref] {
        match self {
            Self::Branch { args, .. } => args,
            Self::Return(value) => std::slice::from_mut(value),
            _ => &mut [],
        }
    }

    pub fn exit(&self) -> Option<Exit> {
        if let Self::Exit(exit) = self { Some(*exit) } else { None }
    }
}

/// How boldly checks may move out of a loop. It drops each time that such a check fails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hoisting {
    Never,
    /// Only those that every turn makes.
    Unconditional,
    All,
}

#[derive(Clone, Copy)]
pub struct LoopHead {
    /// For checks made before the first turn, in the first predecessor.
    pub entry: Exit,
    pub hoisting: Hoisting,
}

pub struct BasicBlock {
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub phis: Vec<Ref>,
    pub nodes: Vec<Ref>,
    pub end: End,
    pub loop_head: Option<LoopHead>,
    /// As [`Node::operand_type`], for the branch at the end.
    pub tested_type: Option<Ty>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<BasicBlock>,
    pub states: Vec<State>,
    /// The reachable blocks; the first is the entry.
    pub order: Vec<BlockId>,
    constants: Map<(u64, Ty), Ref>,
}

impl Index<Ref> for Graph {
    type Output = Node;

    fn index(&self, node: Ref) -> &Node {
        &self.nodes[node.index()]
    }
}

impl IndexMut<Ref> for Graph {
    fn index_mut(&mut self, node: Ref) -> &mut Node {
        &mut self.nodes[node.index()]
    }
}

impl Index<BlockId> for Graph {
    type Output = BasicBlock;

    fn index(&self, block: BlockId) -> &BasicBlock {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Graph {
    fn index_mut(&mut self, block: BlockId) -> &mut BasicBlock {
        &mut self.blocks[block.index()]
    }
}

impl Graph {
    pub fn new_block(&mut self) -> BlockId {
        let (phis, nodes) = (Vec::new(), Vec::new());
        self.blocks.push(BasicBlock {
            predecessors: SmallVec::new(),
            phis,
            nodes,
            end: End::Open,
            loop_head: None,
            tested_type: None,
        });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// A node that is in no block yet.
    pub fn new_node(&mut self, op: Op, args: &[Ref], ty: Ty, exit: Option<Exit>) -> Ref {
        self.nodes.push(Node { op, args: args.into(), ty, exit, operand_type: None });
        Ref(self.nodes.len() as u32 - 1)
    }

    pub fn append(&mut self, block: BlockId, op: Op, args: &[Ref], ty: Ty, exit: Option<Exit>) -> Ref {
        let node = self.new_node(op, args, ty, exit);
        self[block].nodes.push(node);
        node
    }

    pub fn close(&mut self, block: BlockId, end: End) {
        end.successors().into_iter().for_each(|successor| self[successor].predecessors.push(block));
        self[block].end = end;
    }

    pub fn typed_constant(&mut self, bits: u64, ty: Ty) -> Ref {
        self.constants.get(&(bits, ty)).copied().unwrap_or_else(|| {
            let node = self.new_node(Op::Constant(bits), &[], ty, None);
            self.constants.insert((bits, ty), node);
            node
        })
    }

    pub fn constant(&mut self, value: impl Into<Value>) -> Ref {
        let value = value.into();
        self.typed_constant(value.bits(), Ty::of(value))
    }

    pub fn word(&mut self, bits: usize) -> Ref {
        self.typed_constant(bits as u64, Ty::WORD)
    }

    pub fn float(&mut self, float: f64) -> Ref {
        self.typed_constant(float.to_bits(), Ty::F64)
    }

    /// Every constant that is a value, for the collector.
    pub fn constant_values(&self) -> impl Iterator<Item = Value> {
        self.constants.values().filter_map(|node| self.value_of(*node))
    }

    /// Every class whose address a test compares with.
    pub fn tested_classes(&self) -> impl Iterator<Item = RClass> {
        let in_nodes = self.nodes.iter().filter_map(|node| match node.op {
            Op::Guard(test, _) | Op::Answer(test, _) | Op::Refine(test, _) => Some(test),
            _ => None,
        });
        in_nodes.filter_map(|test| if let Test::Class { class, .. } = test { Some(class) } else { None })
    }

    /// The node and what it is an alias of, from the most refined.
    pub fn aliases(&self, node: Ref) -> impl Iterator<Item = Ref> {
        std::iter::successors(Some(node), |node| self[*node].op.is_alias().then(|| self[*node].args[0]))
    }

    /// The node without its guards.
    pub fn root(&self, node: Ref) -> Ref {
        self.aliases(node).last().unwrap_or(node)
    }

    /// The most refined node that all of these are aliases of.
    pub fn common_alias(&self, nodes: impl Iterator<Item = Ref> + Clone) -> Option<Ref> {
        let first = nodes.clone().next()?;
        self.aliases(first).find(|alias| nodes.clone().all(|node| self.aliases(node).any(|other| other == *alias)))
    }

    pub fn bits_of(&self, node: Ref) -> Option<u64> {
        match self[self.root(node)].op {
            Op::Constant(bits) => Some(bits),
            _ => self[node].ty.singleton_value().map(Value::bits),
        }
    }

    pub fn value_of(&self, node: Ref) -> Option<Value> {
        // SAFETY: a constant with the type of a value was made from one, and nothing collects while the JIT runs.
        self.bits_of(node).filter(|_| self[node].ty.is(Ty::ANY)).map(|bits| unsafe { Value::from_bits(bits) })
    }

    pub fn fixnum_of(&self, node: Ref) -> Option<i64> {
        self.value_of(node)?.as_fixnum()
    }

    /// The values that an exit needs.
    pub fn exit_values(&self, exit: Option<Exit>) -> &[Ref] {
        exit.map_or(&[], |exit| &self.states[exit.state as usize].values)
    }

    /// Whether the node is computed at run time, and so needs a place.
    pub fn is_computed(&self, node: Ref) -> bool {
        !matches!(self[node].op, Op::Constant(_) | Op::VirtualBlock { .. } | Op::VirtualObject { .. })
    }

    /// Rewrites every use.
    pub fn map_uses(&mut self, map: impl Fn(Ref) -> Ref) {
        let ends = self.blocks.iter_mut().flat_map(|block| block.end.args_mut());
        let args = self.nodes.iter_mut().flat_map(|node| &mut node.args);
        let in_states = self.states.iter_mut().flat_map(|state| &mut state.values);
        ends.chain(args).chain(in_states).for_each(|used| *used = map(*used));
    }
}
