//! Ruby's regexp syntax and matcher. This crate knows no VM.
//!
//! `preprocess` resolves escapes, `parse` builds a tree, and `facts` checks it. On first use `compile` turns the tree
//! into a `program`, one for ASCII subjects and one for the rest. `search` picks start positions with a `prefilter`
//! and hands them to the backtracking `matcher`, which starts to memoize when a search runs long. A program
//! that is used often becomes machine code in `x86_64`.
//!
//! Checked by `tests/reference.rs`, which compares random patterns and subjects with the reference Ruby, and by
//! `tests/oniguruma.rs`, which does so with Oniguruma and needs no Ruby.

mod class;
mod compile;
mod error;
mod facts;
mod flow;
mod matcher;
mod memo;
mod parse;
mod prefilter;
mod preprocess;
mod program;
mod search;
mod text;
mod tree;
mod x86_64;

use std::cell::{Cell, OnceCell};
use std::collections::TryReserveError;

use balas_encoding::Encoding;
use corosensei::stack::DefaultStack;

pub use error::{Error, Warning};
pub use matcher::{Scratch, UNSET};
pub use preprocess::{Preprocessed, preprocess};
pub use search::Search;
pub use tree::Name;

use facts::Facts;
use prefilter::Prefilter;
use program::{Layout, Program};
use tree::Tree;
use x86_64::Code;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub ignore_case: bool,
    pub extended: bool,
    /// Whether `.` matches a newline.
    pub multiline: bool,
}

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The poll callback asked for it.
    Interrupted,
    OutOfMemory,
}

impl From<TryReserveError> for Stop {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

/// A pattern in one encoding.
pub struct Regex {
    tree: Tree,
    facts: Facts,
    nesting: Nesting,
    /// For subjects with any characters, and for ASCII ones.
    variants: [OnceCell<Variant>; 2],
}

/// A pattern compiled for one layout of subject.
struct Variant {
    program: Program,
    prefilter: OnceCell<Prefilter>,
    memoizing: OnceCell<Option<Box<Program>>>,
    /// Interpreted attempts left before the program is compiled to machine code.
    countdown: Cell<u32>,
    code: OnceCell<Code>,
}

impl Variant {
    const HOT: u32 = 500;

    fn new(program: Program) -> Self {
        let (prefilter, memoizing, code) = Default::default();
        Self { program, prefilter, memoizing, countdown: Cell::new(Self::HOT), code }
    }
}

impl Regex {
    /// Parses a pattern, usually the output of `preprocess`.
    pub fn new(pattern: &[u8], encoding: Encoding, options: Options) -> Result<(Self, Vec<Warning>), Error> {
        let nesting = Nesting::of(pattern);
        nesting.with_stack(|| {
            let (tree, warnings) = parse::parse(pattern, encoding, options)?;
            let facts = Facts::of(&tree)?;
            Ok((Self { tree, facts, nesting, variants: Default::default() }, warnings))
        })
    }

    #[inline]
    pub fn encoding(&self) -> Encoding {
        self.tree.encoding
    }

    /// The number of groups, the whole match included.
    #[inline]
    pub fn group_count(&self) -> usize {
        self.tree.groups.len()
    }

    /// The group names, in order of first appearance.
    pub fn names(&self) -> &[Name] {
        &self.tree.names
    }

    /// The groups with this name; none if it is unknown.
    pub fn groups_named(&self, name: &[u8]) -> &[u32] {
        self.names().iter().find(|entry| *entry.name == *name).map_or(&[], |entry| &entry.groups)
    }

    /// Whether a search takes time linear in the subject's length.
    pub fn is_linear_time(&self) -> bool {
        self.nesting.with_stack(|| self.facts.is_linear(&self.tree))
    }

    #[inline]
    fn variant(&self, is_ascii: bool) -> &Variant {
        self.variants[usize::from(is_ascii)].get_or_init(|| {
            let layout = match self.encoding() {
                _ if is_ascii => Layout::Ascii,
                encoding if encoding.is_single_byte() => Layout::SingleByte,
                Encoding::UTF_8 => Layout::Utf8,
                _ => Layout::Multibyte,
            };
            Variant::new(self.nesting.with_stack(|| compile::compile(&self.tree, &self.facts, layout)))
        })
    }

    #[inline]
    fn prefilter<'a>(&self, variant: &'a Variant) -> &'a Prefilter {
        let build = || Prefilter::new(&self.tree, &self.facts, &variant.program);
        variant.prefilter.get_or_init(|| self.nesting.with_stack(build))
    }

    fn count_attempt(&self, variant: &Variant) {
        match variant.countdown.get() {
            ..=1 => self.compile_to_machine_code(variant),
            left => variant.countdown.set(left - 1),
        }
    }

    /// Tries once for each variant.
    fn compile_to_machine_code(&self, variant: &Variant) {
        if variant.countdown.replace(0) > 0 {
            let prefilter = self.prefilter(variant);
            prefilter.starts(&variant.program);
            _ = Code::compile(&variant.program, prefilter).map(|code| variant.code.set(code));
        }
    }

    fn memoizing_program<'a>(&self, variant: &'a Variant) -> Option<&'a Program> {
        let build = || compile::compile_memoizing(&self.tree, &self.facts, variant.program.layout).map(Box::new);
        variant.memoizing.get_or_init(|| self.nesting.with_stack(build)).as_deref()
    }
}

/// An upper bound on how deep the passes over a pattern recurse.
#[derive(Clone, Copy)]
struct Nesting(usize);

impl Nesting {
    const SHALLOW: usize = 48;
    const BYTES_PER_LEVEL: usize = 4096;
    /// More levels than the parser's limits on depth and on the number of groups let through.
    const DEEPEST: usize = 1 << 17;

    fn of(pattern: &[u8]) -> Self {
        Self(pattern.iter().filter(|byte| b"([{*+?\\".contains(byte)).count())
    }

    fn stack_size(self) -> usize {
        (self.0.min(Self::DEEPEST) + Self::SHALLOW) * Self::BYTES_PER_LEVEL
    }

    /// Runs `pass` on a stack of its own if it might not fit what is left of a fiber's.
    fn with_stack<T>(self, pass: impl FnOnce() -> T) -> T {
        if self.0 <= Self::SHALLOW {
            return pass();
        }
        let size = self.stack_size();
        loop {
            match DefaultStack::new(size) {
                Ok(stack) => return corosensei::on_stack(stack, pass),
                Err(_) if balas_machine::reserve::tap(size) => {}
                Err(_) => std::alloc::handle_alloc_error(std::alloc::Layout::new::<[u8; Self::BYTES_PER_LEVEL]>()),
            }
        }
    }
}

/// At most how much memory compiling `pattern` takes, by means that cannot report failure.
pub fn room_to_compile(pattern: &[u8]) -> usize {
    const PER_BYTE: usize = 400;
    pattern.len() * PER_BYTE + Nesting::of(pattern).stack_size()
}
