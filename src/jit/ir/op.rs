//! The operations of the IR, and what each reads, writes and may be moved past.
//!
//! Integers stay tagged: the tag costs nothing in a comparison, an index or a store, and makes overflow one flag test.

use balas_gc::SizeClass;
use balas_vm::c::CMethod;
use balas_vm::prelude::*;
use balas_vm::value::flags;

use super::Ty;

/// Parts of memory that cannot overlap, as bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Regions(pub u64);

impl Regions {
    /// Memory that never changes once it can be read.
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);
    /// An object's class and flags, apart from its shape.
    pub const HEADER: Self = Self(1);
    /// A shape, and the pointer to out-of-line instance variables.
    pub const SHAPE: Self = Self(2);
    pub const ARRAY_LENGTH: Self = Self(4);
    pub const ARRAY_STORAGE: Self = Self(8);
    pub const ELEMENTS: Self = Self(16);
    pub const STRING_STORAGE: Self = Self(32);
    pub const BYTES: Self = Self(64);
    pub const HASHES: Self = Self(128);
    pub const CODE_RANGE: Self = Self(256);
    pub const GLOBALS: Self = Self(512);

    /// The `index`th instance variable or member of any object.
    pub fn field(index: usize) -> Self {
        Self(1 << (12 + index % 28))
    }

    /// The `slot`th variable of any environment.
    pub fn variable(slot: usize) -> Self {
        Self(1 << (40 + slot % 24))
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn bits(self) -> impl Iterator<Item = usize> {
        let first = Some(self.0).filter(|bits| *bits != 0);
        let remaining = std::iter::successors(first, |bits| Some(bits & (bits - 1)).filter(|bits| *bits != 0));
        remaining.map(|bits| bits.trailing_zeros() as usize)
    }
}

/// The `width` bytes at `base + index * scale + offset`. With a scale of 0 there is no index.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Access {
    pub offset: i32,
    pub width: u8,
    pub scale: u8,
    pub region: Regions,
}

impl Access {
    /// An element of a row of values, by a tagged index.
    pub const ELEMENT: Self = Self { offset: -4, width: 8, scale: 4, region: Regions::ELEMENTS };
    /// A byte, by an untagged index.
    pub const BYTE: Self = Self { offset: 0, width: 1, scale: 1, region: Regions::BYTES };

    pub const fn word(offset: usize, region: Regions) -> Self {
        Self { offset: offset as i32, width: 8, scale: 0, region }
    }

    pub const fn half(offset: usize, region: Regions) -> Self {
        Self { width: 4, ..Self::word(offset, region) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Condition {
    Equal,
    Less,
    LessOrEqual,
    /// Unsigned.
    Below,
}

/// Operations on two Fixnums. Those that can fail leave through the node's state.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    /// The divisor is positive.
    Div,
    Mod,
    And,
    Or,
    Xor,
    /// The count is in `0..63`.
    Shl,
    Shr,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    Negate,
    Abs,
}

/// A question about one or two operands, for a branch, a guard or a boolean.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Test {
    Words(Condition),
    /// False if either is NaN.
    Floats(Condition),
    /// The type is one of Fixnum, Float, Symbol, nil, true, false, undef, falsy and heap.
    Is(Ty),
    /// An object of exactly this class. If the class is stable, the answer cannot change.
    Class {
        class: RClass,
        is_stable: bool,
    },
    /// An object whose flags, under `mask`, are `bits`.
    Flags {
        mask: u64,
        bits: u64,
    },
    Overflows(IntOp),
}

impl Test {
    pub const SHAPE_MASK: u64 = u64::MAX << flags::SHAPE_SHIFT;

    pub fn has_type(of: Type) -> Self {
        Self::Flags { mask: flags::TYPE, bits: of as u64 }
    }

    pub fn reads(self) -> Regions {
        match self {
            Self::Class { is_stable: false, .. } => Regions::HEADER,
            Self::Flags { mask: Self::SHAPE_MASK, .. } => Regions::SHAPE,
            Self::Flags { mask, .. } if mask & balas_vm::object::string::CODE_RANGE != 0 => {
                Regions::HEADER.with(Regions::CODE_RANGE)
            }
            Self::Flags { mask, .. } if mask != flags::TYPE => Regions::HEADER,
            _ => Regions::NONE,
        }
    }

    /// What is known of a first operand of type `ty` once the answer is known.
    pub fn narrow(self, ty: Ty, answer: bool) -> Ty {
        match (self, answer) {
            (Self::Is(kind), true) => ty.meet(kind),
            (Self::Is(kind), false) => ty.without(kind),
            (Self::Class { class, is_stable: true }, true) => ty.meet(Ty::instance_of(class)),
            (Self::Class { .. } | Self::Flags { .. }, true) => ty.meet(Ty::HEAP),
            _ => ty,
        }
    }
}

/// What a compiled body starts with.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Input {
    Receiver,
    Block,
    Context,
    Closure,
    Parameter(u8),
}

/// A call that may run any Ruby code and may fail.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Callee {
    /// The entry of a body. Operands: its code, self, block, context, closure, parameters.
    Body,
    /// A Rust method. Operands: context, receiver, block, arguments.
    Native { function: usize, has_keywords: bool },
    /// A C method of at most five arguments, or of arity -1. Operands as for `Native`.
    C { function: usize, arity: i8, has_keywords: bool },
    /// Operands: arguments.
    Primitive(usize),
    /// A function of `helpers`: the first operands go in registers, followed by the address of the others.
    Runtime { function: usize, in_registers: u8 },
}

impl Callee {
    pub fn c_method(method: CMethod, has_keywords: bool) -> Self {
        Self::C { function: method.function() as usize, arity: method.arity(), has_keywords }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum OnFailure {
    Exit,
    /// The call's result is then not a value, and the code after it must test for that first.
    Continue,
}

/// A function of `helpers` that runs no Ruby code and cannot fail. Registers survive it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Leaf {
    pub function: usize,
    /// What its result depends on; `None` if it makes a new object each time.
    pub reads: Option<Regions>,
    pub writes: Regions,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    /// In no block. The node's type says whether the bits are a value, a word or a float.
    Constant(u64),
    /// A block that is not allocated, which only states may use. In no block.
    VirtualBlock {
        scope: u32,
        child: u32,
    },
    /// An allocation that only states use. In no block.
    VirtualObject {
        class: SizeClass,
        self_pointer: Option<u8>,
    },
    Input(Input),
    Phi,
    /// The first operand, where a branch has shown that the test has this answer. It never moves.
    Refine(Test, bool),
    /// The first operand, or an exit unless the test has this answer. What relies on the answer uses this node.
    Guard(Test, bool),
    /// Whether the test has this answer, as true or false.
    Answer(Test, bool),
    Int(IntOp),
    Tag,
    Untag,
    Float(FloatOp),
    BoxFloat,
    /// Exits unless the operand is a Float; it has no state if that is known.
    UnboxFloat,
    FixnumToFloat,
    /// Truncates, or exits if the result is no Fixnum.
    FloatToFixnum,
    /// Operands: base, perhaps an index.
    Load(Access),
    /// Operands: base, perhaps an index, the value.
    Store(Access),
    /// The write barrier. Operands: owner, value.
    Barrier,
    /// A cell whose first words are the operands. One of them may be an offset, to which the cell's address is added.
    Allocate {
        class: SizeClass,
        self_pointer: Option<u8>,
    },
    /// Gives an unshared Array room for one more element, or exits.
    ReserveElement,
    Poll,
    Leaf(Leaf),
    Call(Callee, OnFailure),
}

impl Op {
    /// What the result depends on, if two nodes with the same operands always agree while that is unchanged.
    pub fn reads(self) -> Option<Regions> {
        match self {
            Self::Guard(test, _) | Self::Answer(test, _) => Some(test.reads()),
            Self::Load(access) => Some(access.region),
            Self::Leaf(leaf) => leaf.reads.filter(|_| leaf.writes == Regions::NONE),
            Self::Int(_) | Self::Tag | Self::Untag | Self::Float(_) => Some(Regions::NONE),
            Self::BoxFloat | Self::UnboxFloat | Self::FixnumToFloat | Self::FloatToFixnum => Some(Regions::NONE),
            _ => None,
        }
    }

    pub fn writes(self) -> Regions {
        match self {
            Self::Store(access) => access.region,
            Self::ReserveElement => Regions::ARRAY_STORAGE,
            Self::Leaf(leaf) => leaf.writes,
            Self::Call(..) => Regions::ALL,
            _ => Regions::NONE,
        }
    }

    /// Whether the node must stay even if nothing uses its result. So must an unboxing that checks its operand.
    pub fn is_required(self) -> bool {
        // An overflow only changes a result, but the exit of a truncation is what raises for NaN.
        matches!(self, Self::Guard(..) | Self::FloatToFixnum | Self::Store(_) | Self::Barrier | Self::Poll)
            || self.writes() != Regions::NONE
    }

    /// Whether the result is just the first operand.
    pub fn is_alias(self) -> bool {
        matches!(self, Self::Guard(..) | Self::Refine(..))
    }
}
