//! A compiled body and the tables that its instructions index.

use serde::{Deserialize, Serialize};

use crate::{Name, Op, PackedCode, Pc, Reg};

/// One method, block, class body, script or `eval` string.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Code {
    pub kind: CodeKind,
    /// The base label: a method's name, `<main>`, `<class:Foo>`. A block has its home's.
    pub name: Name,
    /// How many blocks deep this body is written; 0 for anything but a block.
    pub block_depth: u16,
    pub span: Span,
    pub parameters: Parameters,
    /// A method that yields to its block, names it, or may pass it on with `super`.
    pub uses_block: bool,
    /// The name of register `1 + index`. Hidden locals (flip-flops, destructured parameters) have none.
    pub locals: Vec<Option<Name>>,
    /// `self`, locals and temporaries. Locals other than parameters start as nil.
    pub register_count: u16,
    pub ops: Vec<Op>,
    /// The source line of each instruction.
    pub lines: Vec<i32>,
    /// Prism's number for the node of each instruction, where an error could point at it; otherwise 0.
    pub node_ids: Vec<u32>,
    /// The node of the body itself.
    pub node_id: u32,
    /// The instructions that begin a statement on a new line, in order.
    pub line_starts: Vec<Pc>,
    pub loop_count: u32,
    /// Innermost first.
    pub handlers: Vec<Handler>,
    pub literals: Vec<Literal>,
    pub call_sites: Vec<CallSite>,
    pub ivar_sites: Vec<Name>,
    pub constant_sites: Vec<ConstantPath>,
    pub primitives: Vec<Name>,
    /// Blocks and class bodies.
    pub children: Vec<Code>,
    /// The body of each `def`.
    pub methods: Vec<PackedCode>,
}

impl Code {
    /// A body with no locals and no instructions yet.
    pub fn empty(kind: CodeKind, name: Name) -> Self {
        Self {
            kind,
            name,
            block_depth: 0,
            span: Span::default(),
            parameters: Parameters::default(),
            uses_block: false,
            locals: Vec::new(),
            register_count: 1,
            ops: Vec::new(),
            lines: Vec::new(),
            node_ids: Vec::new(),
            node_id: 0,
            line_starts: Vec::new(),
            loop_count: 0,
            handlers: Vec::new(),
            literals: Vec::new(),
            call_sites: Vec::new(),
            ivar_sites: Vec::new(),
            constant_sites: Vec::new(),
            primitives: Vec::new(),
            children: Vec::new(),
            methods: Vec::new(),
        }
    }

    /// Whether there is a regexp literal in this body or any within it.
    pub fn has_regexp(&self) -> bool {
        self.literals.iter().any(|literal| matches!(literal, Literal::Regexp { .. }))
            || self.children.iter().any(Self::has_regexp)
            || self.methods.iter().any(|method| method.has_regexp)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum CodeKind {
    Script,
    /// Runs like a block over the scope of its Binding.
    Eval,
    Method,
    Block,
    /// The body of `class`, `module` or `class <<`.
    Module,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Span {
    pub first_line: i32,
    pub first_column: u32,
    pub last_line: i32,
    pub last_column: u32,
}

impl Span {
    pub fn contains(self, inner: Self) -> bool {
        (self.first_line, self.first_column) <= (inner.first_line, inner.first_column)
            && (inner.last_line, inner.last_column) <= (self.last_line, self.last_column)
    }
}

/// What a body accepts. The caller fills registers from 1 in the order of these fields, up to `keyword_rest`.
/// Defaults, destructuring and `&block` are instructions at the start of the body.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
pub struct Parameters {
    pub required: u16,
    pub optional: u16,
    pub rest: bool,
    pub post: u16,
    pub keywords: Vec<Keyword>,
    pub keyword_rest: bool,
    /// `**nil`.
    pub refuses_keywords: bool,
    /// The local that holds `&block`.
    pub block: Option<Reg>,
    /// As a block that is not a lambda, it spreads a lone Array argument over its parameters.
    pub spreads: bool,
    /// A builtin's block `|packed|` or `|packed, count|`. It gets nil for no argument, the argument itself for one,
    /// and an Array for several; and then how many there were.
    pub packs: bool,
    /// The only parameter is the implicit `it`.
    pub is_it: bool,
}

impl Parameters {
    /// The number of registers that the caller fills.
    pub fn slot_count(&self) -> usize {
        self.positional_slots() + self.keywords.len() + usize::from(self.keyword_rest)
    }

    pub fn positional_slots(&self) -> usize {
        usize::from(self.required) + usize::from(self.optional) + usize::from(self.rest) + usize::from(self.post)
    }

    pub fn takes_keywords(&self) -> bool {
        !self.keywords.is_empty() || self.keyword_rest
    }

    /// True when there are only required parameters.
    pub fn is_simple(&self) -> bool {
        self.slot_count() == usize::from(self.required) && !self.refuses_keywords && !(self.packs && self.required > 1)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Keyword {
    pub name: Name,
    pub required: bool,
}

/// Where control goes when an instruction in `start..end` fails.
///
/// On entry `error` holds the exception (or an opaque jump) and `error + 1` the previous `$!`. If it is an
/// exception, `$!` is now that exception; the handler's code puts the previous one back on every way out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Handler {
    pub kind: HandlerKind,
    pub start: Pc,
    pub end: Pc,
    pub target: Pc,
    pub error: Reg,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum HandlerKind {
    /// Takes exceptions only.
    Rescue,
    /// Takes `break`, `return`, `throw` and thread kills too.
    Ensure,
}

/// A call's shape. Its arguments are consecutive registers from `first`: positional ones, then keywords.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallSite {
    pub target: Target,
    /// [`SELF`](crate::SELF) for `super` and `yield`.
    pub receiver: Reg,
    pub first: Reg,
    pub positional: u16,
    /// The last positional register holds an Array whose elements are the remaining arguments. The call does not change it.
    pub splat: bool,
    pub keywords: Keywords,
    pub block: BlockArgument,
    /// Private methods may be called: the receiver is implicit or `self`.
    pub private: bool,
    /// A bare identifier, so a miss is a NameError.
    pub variable_like: bool,
}

impl CallSite {
    /// The number of argument registers.
    pub fn argument_count(&self) -> usize {
        usize::from(self.positional)
            + match &self.keywords {
                Keywords::None => 0,
                Keywords::Named(names) => names.len(),
                Keywords::Hash => 1,
            }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Target {
    Method(Name),
    /// An `implicit` one was written without arguments; the compiler has spelled them out.
    Super {
        implicit: bool,
    },
    Yield,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Keywords {
    None,
    /// One register for each of these distinct names.
    Named(Box<[Name]>),
    /// One register with a Hash that nothing else refers to. An empty one passes nothing.
    Hash,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum BlockArgument {
    None,
    /// A child block, which `break` can leave.
    Literal(u32),
    /// `&value`: nil, a Proc, or something that the call converts with `to_proc`.
    Pass(Reg),
}

/// `A`, `A::B::C` or `::A`, looked up and cached as a whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConstantPath {
    pub from_root: bool,
    pub names: Box<[Name]>,
}

/// A value that is built on first use and then shared. Encodings are indexes of the `balas-encoding` table.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub enum Literal {
    Integer(IntegerLiteral),
    Float(f64),
    Rational(IntegerLiteral, IntegerLiteral),
    Imaginary(Box<Literal>),
    Symbol(Name),
    /// Frozen and interned.
    String {
        #[serde(with = "serde_bytes")]
        bytes: Box<[u8]>,
        encoding: u8,
    },
    /// `options` has the bits of `Regexp#options`.
    Regexp {
        source: Box<[u8]>,
        encoding: u8,
        options: u32,
    },
    /// A missing end is nil.
    Range {
        first: Option<i64>,
        last: Option<i64>,
        exclusive: bool,
    },
    Encoding(u8),
    /// A Hash from each literal of a `case` to the number of the first clause that has it.
    CaseTable(Box<[(Literal, i16)]>),
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct IntegerLiteral {
    pub negative: bool,
    /// Base 2^32, least significant first.
    pub digits: Box<[u32]>,
}

impl IntegerLiteral {
    pub fn of(value: &ruby_prism::Integer<'_>) -> Self {
        let (negative, digits) = value.to_u32_digits();
        Self { negative, digits: digits.into() }
    }
}
