//! Turns Prism's tree into bytecode.
//!
//! Invariants:
//! - An expression writes a destination that is a local only as its last step, so nothing sees a partial result.
//!   A temporary destination is the expression's to use as it likes.
//! - Temporaries form a stack; [`Compiler::expression`] frees all that it took.
//! - After the first failure the output is thrown away, so the rest need only terminate.

/// Runs the first arm whose `as_*_node` conversion accepts the node.
macro_rules! match_node {
    ($node:expr, { $($($cast:ident)|+ ($typed:pat) => $arm:expr,)* _ => $otherwise:expr $(,)? }) => {
        $($(if let Some($typed) = $node.$cast() { $arm } else)+)* { $otherwise }
    };
}

mod arguments;
mod assignment;
mod body;
mod calls;
mod case;
mod conditions;
mod control;
mod coverage;
mod defined;
mod definitions;
mod emit;
mod exceptions;
mod expression;
mod layout;
mod literals;
mod parameters;
mod patterns;
mod places;

use balas_encoding::Encoding;
use hashbrown::HashMap;
use ruby_prism::{ConstantId, Location, ProgramNode};

use self::body::Body;
use crate::{Code, CodeKind, Host, Name, Options, Probe, Reg, SourceKind, Warning};

/// Where a value goes; `None` when nobody wants it.
type Dest = Option<Reg>;

/// A line, and what is wrong there.
type Failure = (i32, String);

/// The most registers that one list of arguments, elements or parts takes at a time.
const CHUNK: usize = 256;

struct Compiler<'a, 'pr> {
    host: &'a mut dyn Host,
    options: &'a Options,
    encoding: Encoding,
    body: Body<'pr>,
    /// Outermost first, beginning with the scopes around an `eval`.
    enclosing: Vec<Body<'pr>>,
    line: i32,
    node_id: u32,
    /// By the address of a name's text, which Prism keeps once for each.
    names: HashMap<(*const u8, usize), Name>,
    /// For the body at each source offset, the offsets of the flip-flops whose state it holds.
    flip_flops: HashMap<u32, Vec<u32>>,
    /// A flip-flop turned up after its body's locals were laid out.
    needs_second_pass: bool,
    mentions_redo: bool,
    stack_limit: usize,
    emitted: usize,
    /// The line that was last counted for Coverage, and `emitted` just afterwards.
    last_counted: Option<(i32, usize)>,
    failure: Option<Failure>,
    warnings: Vec<Warning>,
    probes: indexmap::IndexSet<Probe>,
}

pub(crate) fn compile_program(
    program: &ProgramNode<'_>,
    source: &[u8],
    encoding: Encoding,
    options: &Options,
    host: &mut dyn Host,
) -> Result<(Code, Vec<Warning>, Vec<Probe>), Failure> {
    let label = if options.kind == SourceKind::Script { "<top (required)>" } else { "<main>" };
    let (name, block_depth) = options.label.unwrap_or_else(|| (host.intern(label.as_bytes(), Encoding::US_ASCII), 0));
    let mut enclosing: Vec<Body> = options.outer_scopes.iter().rev().map(|scope| Body::outer(scope, name)).collect();
    let mut compiler = Compiler {
        host,
        options,
        encoding,
        body: enclosing.pop().unwrap_or_else(|| Body::new(CodeKind::Script, name)),
        enclosing,
        line: options.line,
        node_id: 0,
        names: HashMap::new(),
        flip_flops: HashMap::new(),
        needs_second_pass: false,
        mentions_redo: memchr::memmem::find(source, b"redo").is_some(),
        stack_limit: stack_position() - crate::source::STACK_SIZE / 2,
        emitted: 0,
        last_counted: None,
        failure: None,
        warnings: Vec::new(),
        probes: Default::default(),
    };
    loop {
        let code = compiler.program(program, name, block_depth);
        if let Some(failure) = compiler.failure {
            return Err(failure);
        }
        if !std::mem::take(&mut compiler.needs_second_pass) {
            return Ok((code, compiler.warnings, compiler.probes.into_iter().collect()));
        }
        compiler.warnings.clear();
    }
}

fn stack_position() -> usize {
    let marker = 0u8;
    std::hint::black_box(&raw const marker).addr()
}

impl<'pr> Compiler<'_, 'pr> {
    fn fail(&mut self, reason: &str) {
        self.failure.get_or_insert_with(|| (self.line, reason.into()));
    }

    fn warn(&mut self, message: &str) {
        self.warnings.push(Warning { line: self.line, message: message.into(), verbose: false });
    }

    /// Every recursion over the tree asks this before it goes deeper.
    fn must_stop(&mut self) -> bool {
        if stack_position() < self.stack_limit {
            self.fail("nesting too deep");
        }
        self.failure.is_some()
    }

    fn name(&mut self, id: &ConstantId<'pr>) -> Name {
        let text = id.as_slice();
        *self
            .names
            .entry((text.as_ptr(), text.len()))
            .or_insert_with(|| self.host.intern(text, if text.is_ascii() { Encoding::US_ASCII } else { self.encoding }))
    }

    fn known_name(&mut self, text: &'static str) -> Name {
        let key = (text.as_ptr(), text.len());
        *self.names.entry(key).or_insert_with(|| self.host.intern(text.as_bytes(), Encoding::US_ASCII))
    }

    fn ivar_name(&mut self, id: &ConstantId<'pr>) -> Name {
        if self.options.builtin {
            return self.host.intern(&[b"%", &id.as_slice()[1..]].concat(), Encoding::US_ASCII);
        }
        self.name(id)
    }

    fn at(&mut self, location: &Location<'_>) {
        self.line = location.start_line();
    }
}
