//! The instruction set.
//!
//! Only what is hot or shapes control flow is an instruction. Everything else (`def`, `alias`, globals, class
//! variables, `defined?`) is a [`Op::Primitive`], so the interpreter and the JIT need no case for it.
//!
//! Invariants that the JIT relies on:
//! - An instruction reads all its operands before it writes, and writes only when it completes normally.
//! - Every backward jump targets an [`Op::Loop`], and nothing outside a loop jumps past that header into its body.
//! - A temporary is written on every path before it is read.

use serde::{Deserialize, Serialize};

/// A slot of a frame: `self`, then parameters, then other locals, then temporaries.
pub type Reg = u16;

/// The register that holds `self`.
pub const SELF: Reg = 0;

/// The index of an instruction in its [`Code`](crate::Code).
pub type Pc = u32;

/// An interned name. The host hands these out; the number is the name's ID.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Name(pub u32);

/// A one-argument call that the interpreter answers itself for built-in receivers.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
#[repr(u8)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
    CaseEq,
    Index,
}

impl Operator {
    pub const ALL: [(Operator, &'static str); 18] = [
        (Self::Add, "+"),
        (Self::Sub, "-"),
        (Self::Mul, "*"),
        (Self::Div, "/"),
        (Self::Mod, "%"),
        (Self::And, "&"),
        (Self::Or, "|"),
        (Self::Xor, "^"),
        (Self::Shl, "<<"),
        (Self::Shr, ">>"),
        (Self::Lt, "<"),
        (Self::Le, "<="),
        (Self::Gt, ">"),
        (Self::Ge, ">="),
        (Self::Eq, "=="),
        (Self::Ne, "!="),
        (Self::CaseEq, "==="),
        (Self::Index, "[]"),
    ];
}

/// One instruction. `site`, `literal` and `child` index the tables of the enclosing [`Code`](crate::Code).
/// No two instructions share a site, because a site holds its instruction's cache and profile.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
#[repr(u8)]
pub enum Op {
    Move {
        dst: Reg,
        src: Reg,
    },
    LoadNil {
        dst: Reg,
    },
    LoadBool {
        dst: Reg,
        value: bool,
    },
    LoadInt {
        dst: Reg,
        value: i32,
    },
    /// Loads the literal's one shared object.
    LoadLiteral {
        dst: Reg,
        literal: u32,
    },
    /// Loads a child body, as an operand for a primitive such as the one behind `class`.
    LoadCode {
        dst: Reg,
        child: u32,
    },
    /// Loads a method's body, as an operand for the primitive behind `def`.
    LoadMethod {
        dst: Reg,
        method: u32,
    },
    /// Makes a mutable copy of a String literal. A chilled one warns when first changed.
    NewString {
        dst: Reg,
        literal: u32,
        chilled: bool,
    },
    NewArray {
        dst: Reg,
        first: Reg,
        count: u16,
    },
    /// Makes a Hash of `count` registers: a key, its value, and so on.
    NewHash {
        dst: Reg,
        first: Reg,
        count: u16,
    },
    /// Closes a child block over this frame.
    NewProc {
        dst: Reg,
        child: u32,
        lambda: bool,
    },
    /// Prepares one part of an interpolation: keeps a String or a Fixnum, and otherwise calls `to_s` through `site`.
    Stringify {
        dst: Reg,
        src: Reg,
        site: u32,
    },
    /// Joins Strings and Fixnums into a new String. That starts in the first of their encodings that is not US-ASCII.
    Interpolate {
        dst: Reg,
        first: Reg,
        count: u16,
    },
    /// Spreads `src` (through `to_ary`) over registers from `first`: `before` elements, an Array of the middle if
    /// `rest`, then `after` elements.
    Destructure {
        src: Reg,
        first: Reg,
        before: u16,
        rest: bool,
        after: u16,
    },

    /// Reads a local of the scope `depth` levels out; 1 is the parent.
    GetOuter {
        dst: Reg,
        depth: u16,
        slot: Reg,
    },
    SetOuter {
        src: Reg,
        depth: u16,
        slot: Reg,
    },
    GetIvar {
        dst: Reg,
        site: u32,
    },
    SetIvar {
        src: Reg,
        site: u32,
    },
    GetConstant {
        dst: Reg,
        site: u32,
    },
    /// Loads the block passed to this very frame, or nil: the value of a `&block` parameter.
    OwnBlock {
        dst: Reg,
    },
    /// Loads the block that `yield` would call here, or nil.
    HomeBlock {
        dst: Reg,
    },

    Call {
        dst: Reg,
        site: u32,
    },
    /// `lhs operator rhs`. Of its site, only the target and `private` count.
    Binary {
        operator: Operator,
        dst: Reg,
        lhs: Reg,
        rhs: Reg,
        site: u32,
    },
    BinaryInt {
        operator: Operator,
        dst: Reg,
        lhs: Reg,
        rhs: i16,
        site: u32,
    },
    /// `receiver[index] = value`, dropping the result. Of its site, only the target and `private` count.
    SetIndex {
        receiver: Reg,
        index: Reg,
        value: Reg,
        site: u32,
    },
    /// Calls the runtime function `primitives[site]` on `count` registers. It gets no frame and cannot be overridden.
    Primitive {
        dst: Reg,
        first: Reg,
        count: u16,
        site: u32,
    },

    Jump {
        target: Pc,
    },
    JumpIf {
        condition: Reg,
        target: Pc,
    },
    JumpUnless {
        condition: Reg,
        target: Pc,
    },
    JumpIfNil {
        value: Reg,
        target: Pc,
    },
    /// Skips a parameter's default when the caller gave it. An omitted one arrives as the undefined value.
    JumpIfGiven {
        parameter: Reg,
        target: Pc,
    },
    /// The head of a loop: polls for interrupts, and is where compiled code takes over. `index` counts from 0 in each body.
    Loop {
        index: u32,
    },

    /// Leaves this frame: the end of any body, `return` in a method, `next` in a block.
    Return {
        src: Reg,
    },
    /// `return` in a block or in `eval`: leaves the nearest enclosing lambda or method.
    ReturnFromBlock {
        src: Reg,
    },
    /// `break` in a block: ends the call that was given the block, or leaves the lambda.
    Break {
        src: Reg,
    },
    /// Carries on with the exception or jump that a [`Handler`](crate::Handler) put in `src`.
    Rethrow {
        src: Reg,
    },
}
