//! The crate's entry point: what goes into a compilation and what comes out.

use std::sync::Mutex;

use balas_encoding::Encoding;
use corosensei::stack::DefaultStack;

use crate::parse::Parsed;
use crate::{Code, CodeKind, Name, Parameters, Span, compiler};

pub trait Host {
    /// Runs on the compiler's own stack, so it must not start a collection.
    fn intern(&mut self, bytes: &[u8], encoding: Encoding) -> Name;

    /// A method of this name uses its block, whether or not its `def` ever runs.
    fn note_block_user(&mut self, _name: Name) {}
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SourceKind {
    /// A file that is required or loaded.
    Script,
    /// The program named on the command line.
    MainScript,
    Eval,
}

/// The switches that change how the main script is read.
#[derive(Clone, Copy, Default, Debug)]
pub struct Switches {
    /// `-e`
    pub inline: bool,
    /// `-n`
    pub each_line: bool,
    /// `-p`
    pub print: bool,
    /// `-a`
    pub split: bool,
    /// `-l`
    pub chomp: bool,
    /// `-x`
    pub skip_to_shebang: bool,
}

/// What the code should count as it runs.
#[derive(Clone, Copy, Default, Debug)]
pub struct CoverageRequest {
    /// The number that the code reports its counts under.
    pub file: i32,
    pub lines: bool,
    pub branches: bool,
    pub methods: bool,
}

/// What one counter counts.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Probe {
    Line(i32),
    /// Each with its kind, such as `if` and `then`.
    Branch {
        fork: (&'static str, Span),
        branch: (&'static str, Span),
    },
}

/// A running scope that the source can see.
#[derive(Clone, Debug)]
pub struct OuterScope {
    pub kind: CodeKind,
    /// As in [`Code::locals`], each with its spelling.
    pub locals: Vec<Option<(Name, Vec<u8>)>>,
    pub parameters: Parameters,
}

#[derive(Clone)]
pub struct Options {
    pub path: Vec<u8>,
    pub path_encoding: Encoding,
    pub line: i32,
    /// The source's encoding, unless a magic comment names another.
    pub encoding: Encoding,
    pub kind: SourceKind,
    /// Innermost first.
    pub outer_scopes: Vec<OuterScope>,
    /// The name and block depth that `eval` takes over from its Binding.
    pub label: Option<(Name, u16)>,
    /// What holds without a magic comment. With `None`, literals are chilled.
    pub frozen_string_literal: Option<bool>,
    /// Frozen and chilled literals remember where they were written.
    pub locates_strings: bool,
    /// The source is part of the core library: see `docs/builtins.md`.
    pub builtin: bool,
    pub switches: Switches,
    pub coverage: CoverageRequest,
    /// Whether a syntax error's message may have terminal escapes.
    pub highlight: bool,
}

impl Options {
    pub fn new(path: impl Into<Vec<u8>>, kind: SourceKind) -> Self {
        Self {
            path: path.into(),
            path_encoding: Encoding::UTF_8,
            line: 1,
            encoding: Encoding::UTF_8,
            kind,
            outer_scopes: Vec::new(),
            label: None,
            frozen_string_literal: None,
            locates_strings: false,
            builtin: false,
            switches: Switches::default(),
            coverage: CoverageRequest::default(),
            highlight: false,
        }
    }
}

pub struct Compiled {
    pub code: Code,
    pub warnings: Vec<Warning>,
    /// The offset of the first byte after the `__END__` line.
    pub data_offset: Option<usize>,
    pub probes: Vec<Probe>,
    pub encoding: Encoding,
}

#[derive(Clone, Debug)]
pub struct Warning {
    pub line: i32,
    pub message: Vec<u8>,
    /// Shown only when `$VERBOSE` is true.
    pub verbose: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ErrorClass {
    Syntax,
    /// The parser accepted the source, and the compiler did not.
    Compile,
    /// An unknown encoding in a magic comment.
    Argument,
    /// `-x` found no script.
    Load,
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub class: ErrorClass,
    pub message: Vec<u8>,
    pub encoding: Encoding,
    pub warnings: Vec<Warning>,
}

/// Room for Prism's deepest recursion. Only the pages that a source reaches are ever touched.
pub(crate) const STACK_SIZE: usize = 64 << 20;

/// Parsing and compiling recurse as deeply as the source nests, which a fiber's stack could not bear.
static STACK: Mutex<Option<SpareStack>> = Mutex::new(None);

struct SpareStack(DefaultStack);

// SAFETY: a stack that nothing runs on is plain memory.
unsafe impl Send for SpareStack {}

pub fn compile(source: &[u8], options: &Options, host: &mut dyn Host) -> Result<Compiled, SyntaxError> {
    let refusal = |message: String| SyntaxError {
        class: ErrorClass::Syntax,
        message: [&options.path, b": ".as_slice(), message.as_bytes()].concat(),
        encoding: options.path_encoding,
        warnings: Vec::new(),
    };
    if i32::try_from(source.len()).is_err() {
        return Err(refusal("source is larger than 2 GiB".into()));
    }
    on_parser_stack(|| compile_here(source, options, host)).map_err(|error| refusal(error.to_string()))?
}

/// Runs `body` where Prism has room to recurse. It must not start a collection.
pub fn on_parser_stack<R>(body: impl FnOnce() -> R) -> std::io::Result<R> {
    let spare = STACK.try_lock().ok().and_then(|mut spare| spare.take());
    let mut stack = match spare {
        Some(SpareStack(stack)) => stack,
        None => DefaultStack::new(STACK_SIZE)?,
    };
    let result = corosensei::on_stack(&mut stack, body);
    if let Ok(mut spare) = STACK.try_lock() {
        *spare = Some(SpareStack(stack));
    }
    Ok(result)
}

fn compile_here(source: &[u8], options: &Options, host: &mut dyn Host) -> Result<Compiled, SyntaxError> {
    let prism_options = crate::parse::prism_options(options);
    let parsed = Parsed::new(source, &prism_options);
    let (encoding, warnings) = (parsed.encoding().unwrap_or(options.encoding), parsed.warnings());
    if let Some((class, message)) = parsed.error(options) {
        return Err(SyntaxError { class, message, encoding, warnings });
    }
    match compiler::compile_program(&parsed.root(), source, encoding, options, host) {
        Ok((code, more, probes)) => Ok(Compiled {
            code,
            probes,
            warnings: [warnings, more].concat(),
            data_offset: parsed.data_offset(),
            encoding,
        }),
        Err((line, reason)) => {
            let message = [&options.path, format!(":{line}: {reason}").as_bytes()].concat();
            Err(SyntaxError { class: ErrorClass::Compile, message, encoding, warnings })
        }
    }
}
