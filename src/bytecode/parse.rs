//! Runs Prism, and reaches the parts of its C interface that the Rust wrapper leaves out.

use std::ffi::{CStr, c_char, c_int, c_void};

use balas_encoding::Encoding;
use ruby_prism::{CommandLineFlag, Node, ParseOptions, ParseResult, Scope, ScopeForwardingFlag, Version};
use ruby_prism_sys as sys;

use crate::{ErrorClass, Options, OuterScope, SourceKind, Warning};

unsafe extern "C" {
    fn pm_parser_encoding_name(parser: *const sys::pm_parser_t) -> *const c_char;
    fn pm_errors_format(parser: *const sys::pm_parser_t, buffer: *mut c_void, format: c_int) -> c_int;
    fn pm_buffer_new() -> *mut c_void;
    fn pm_buffer_value(buffer: *const c_void) -> *const u8;
    fn pm_buffer_length(buffer: *const c_void) -> usize;
    fn pm_buffer_free(buffer: *mut c_void);
}

const FORMAT_PLAIN: c_int = 1;
const FORMAT_COLOR: c_int = 3;
const MAX_EXCERPT: u64 = 1 << 22;
const WARNING_VERBOSE: u32 = 1;

pub(crate) fn prism_options(options: &Options) -> ParseOptions {
    let switches = options.switches;
    let flags = [
        (switches.inline, CommandLineFlag::E),
        (switches.each_line, CommandLineFlag::N),
        (switches.print, CommandLineFlag::P),
        (switches.split, CommandLineFlag::A),
        (switches.chomp, CommandLineFlag::L),
        (switches.skip_to_shebang, CommandLineFlag::X),
    ];
    let mut scopes: Vec<Scope> = options.outer_scopes.iter().rev().map(prism_scope).collect();
    if options.kind == SourceKind::Eval || !scopes.is_empty() {
        // Prism declares the source's own locals in the last scope.
        scopes.push(Scope::default());
    }
    ruby_prism::Options::default()
        .version(Version::CRuby4_0)
        .filepath(&String::from_utf8_lossy(&options.path).replace('\0', "\\0"))
        .line(options.line)
        .encoding(options.encoding.name())
        .frozen_string_literal(if options.builtin { Some(true) } else { options.frozen_string_literal })
        .command_line(flags.into_iter().filter_map(|(given, flag)| given.then_some(flag)).collect())
        .main_script(options.kind == SourceKind::MainScript)
        .scopes(scopes)
        .build()
}

fn prism_scope(scope: &OuterScope) -> Scope {
    let (mut locals, mut forwarding) = (Vec::new(), Vec::new());
    for (_, spelling) in scope.locals.iter().flatten() {
        match spelling.as_slice() {
            b"*" => forwarding.push(ScopeForwardingFlag::Positionals),
            b"**" => forwarding.push(ScopeForwardingFlag::Keywords),
            b"&" => forwarding.push(ScopeForwardingFlag::Block),
            b"..." => forwarding = vec![ScopeForwardingFlag::All, ScopeForwardingFlag::Block],
            [b'_', b'1'..=b'9'] => {}
            _ => locals.push(spelling.clone()),
        }
    }
    Scope::default().locals(locals).forwarding(forwarding)
}

pub(crate) struct Parsed<'a> {
    result: ParseResult<'a>,
    /// Lives as long as `result`.
    parser: *const sys::pm_parser_t,
}

impl<'a> Parsed<'a> {
    pub fn new(source: &'a [u8], options: &'a ParseOptions) -> Self {
        let result = ruby_prism::parse_with_options(source, options);
        let Node::ProgramNode { parser, .. } = result.node() else { unreachable!("Prism's root is a program") };
        Self { result, parser }
    }

    pub fn root(&self) -> ruby_prism::ProgramNode<'_> {
        self.result.node().as_program_node().expect("Prism's root is a program")
    }

    pub fn encoding(&self) -> Option<Encoding> {
        // SAFETY: the parser is live, and an encoding's name is a static C string.
        Encoding::find(unsafe { CStr::from_ptr(pm_parser_encoding_name(self.parser)) }.to_bytes())
    }

    pub fn data_offset(&self) -> Option<usize> {
        let location = self.result.data_loc()?;
        let text = location.as_slice();
        Some(location.start() as usize + memchr::memchr(b'\n', text).map_or(text.len(), |at| at + 1))
    }

    pub fn warnings(&self) -> Vec<Warning> {
        // SAFETY: the parser is live.
        let mut raw = unsafe { sys::pm_parser_warnings_first(self.parser) };
        let mut warnings = Vec::new();
        for warning in self.result.warnings() {
            // SAFETY: `raw` walks the same list as the iterator, so it is this warning.
            let level = unsafe { sys::pm_diagnostic_warning_level(raw) };
            // SAFETY: as above.
            raw = unsafe { sys::pm_diagnostic_next(raw) };
            warnings.push(Warning {
                line: warning.location().start_line(),
                message: warning.message().to_vec(),
                verbose: level as u32 == WARNING_VERBOSE,
            });
        }
        warnings
    }

    /// All errors as one message, with the source lines that they point at.
    pub fn error(&self, options: &Options) -> Option<(ErrorClass, Vec<u8>)> {
        if self.result.is_success() {
            return None;
        }
        // Each error takes a line as wide as its column, so many on one long line would fill gigabytes.
        let width: u64 = self.result.errors().map(|error| u64::from(error.location().end_column())).sum();
        if let Some(first) = self.result.errors().next().filter(|_| width > MAX_EXCERPT) {
            let place = format!(":{}: ", first.location().start_line());
            return Some((ErrorClass::Syntax, [&options.path, place.as_bytes(), first.message()].concat()));
        }
        // SAFETY: the parser is live and has an error; the buffer is read before it is freed.
        let (level, message) = unsafe {
            let buffer = pm_buffer_new();
            let level =
                pm_errors_format(self.parser, buffer, if options.highlight { FORMAT_COLOR } else { FORMAT_PLAIN });
            let message = std::slice::from_raw_parts(pm_buffer_value(buffer), pm_buffer_length(buffer)).to_vec();
            pm_buffer_free(buffer);
            (level, message)
        };
        let class = match level {
            1 => ErrorClass::Argument,
            2 => ErrorClass::Load,
            _ => ErrorClass::Syntax,
        };
        Some((class, message))
    }
}

/// Whether a local variable can have this name. Keywords count, since keyword parameters can.
pub fn is_local_name(name: &[u8], encoding: Encoding) -> bool {
    ruby_prism::StringQuery::new(name).encoding(encoding.name()).is_local().unwrap_or(false)
}

/// The number of a node that error_highlight can point at, and 0 for any other.
pub(crate) fn node_id(node: &Node<'_>) -> u32 {
    macro_rules! header {
        ($($kind:ident)*) => {
            match *node {
                $(Node::$kind { pointer, .. } => pointer.cast::<sys::pm_node_t>(),)*
                _ => return 0,
            }
        };
    }
    let header = header!(
        CallNode CallOperatorWriteNode IndexOperatorWriteNode ConstantReadNode ConstantPathNode
        ConstantPathOperatorWriteNode DefNode BlockNode LambdaNode
    );
    // SAFETY: every node starts with this header, and the tree is live.
    unsafe { (*header).node_id }
}
