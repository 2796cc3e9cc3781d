//! Compiles source for this VM, and runs whole files.

use std::io::IsTerminal;

use balas_bytecode::{ErrorClass, Host, Options, SourceKind, SyntaxError, Warning};
use balas_vm::call::{VERBOSE, main_object};
use balas_vm::class::constant::{Cref, ScopeKind};
use balas_vm::code::{RCode, Source};
use balas_vm::frame::Activation;
use balas_vm::prelude::*;
use balas_vm::{heap, interpreter};

use crate::binding::Binding;
use crate::supplied::coverage;

pub struct Program {
    pub code: RCode,
    /// The offset of the first byte after the `__END__` line.
    pub data_offset: Option<usize>,
    pub encoding: Encoding,
}

/// Memory for the tree of ordinary source.
const ROOM_PER_SOURCE_BYTE: usize = 32;
const MIN_ROOM: usize = 32 << 10;

struct Interner;

impl Host for Interner {
    fn intern(&mut self, bytes: &[u8], encoding: Encoding) -> Id {
        Symbol::new(bytes, encoding).id()
    }

    fn note_block_user(&mut self, name: Id) {
        super::methods::note_block_user(name);
    }
}

/// Compiles `source`, and prints its warnings. `real_path` is the file that it came from, or that an `eval` names.
pub fn compile(vm: &mut Vm, source: &[u8], options: &Options, real_path: Option<RString>) -> Result<Program> {
    // Prism aborts when `malloc` fails.
    balas_vm::shortage::require_room(source.len().saturating_mul(ROOM_PER_SOURCE_BYTE) + MIN_ROOM)?;
    let path = RString::interned(&options.path, options.path_encoding);
    let coverage = coverage::request_for(options);
    let covered = coverage.map(|coverage| Options { coverage, ..options.clone() });
    let options = covered.as_ref().unwrap_or(options);
    // The compiler has a stack of its own, which the collector does not know.
    let compiled = match heap::without_collection(|| balas_bytecode::compile(source, options, &mut Interner)) {
        Ok(compiled) => compiled,
        Err(failure) => return report(vm, path, &failure.warnings).and_then(|()| Err(refusal(&failure, path))),
    };
    report(vm, path, &compiled.warnings)?;
    let (real_path, anchor) =
        if options.kind == SourceKind::Eval { (None, real_path) } else { (real_path, real_path.or(Some(path))) };
    let text = super::instruction_sequence::KEEPS_SCRIPT_LINES.get().then(|| RString::new(source, compiled.encoding));
    let origin = Source { real_path, anchor, text, is_builtin: options.builtin, ..Source::new(path) };
    let code = RCode::load(compiled.code, origin);
    if let Some(request) = coverage {
        let lines = source[..compiled.data_offset.unwrap_or(source.len())].split_inclusive(|byte| *byte == b'\n');
        let last_line = lines.count().saturating_add_signed(options.line as isize - 1);
        coverage::register(request, code, last_line, compiled.probes);
    }
    if !options.builtin {
        check_regexps(vm, code)?;
    }
    Ok(Program { code, data_offset: compiled.data_offset, encoding: compiled.encoding })
}

fn refusal(failure: &SyntaxError, path: RString) -> Error {
    let message = RString::new(&failure.message, failure.encoding);
    match failure.class {
        ErrorClass::Syntax => syntax_error(message, path),
        // As in CRuby, its backtrace is the file's name alone.
        ErrorClass::Compile => syntax_error(message, path).with(id!("%backtrace"), RArray::from_slice(&[path.value()])),
        ErrorClass::Argument => Error::new(classes::ArgumentError.get(), message),
        ErrorClass::Load => Error::new(classes::LoadError.get(), message),
    }
}

fn syntax_error(message: RString, path: RString) -> Error {
    Error::new(classes::SyntaxError.get(), message).with(id!("%path"), path)
}

fn report(vm: &mut Vm, path: RString, warnings: &[Warning]) -> Result<()> {
    for warning in warnings.iter().filter(|warning| !warning.verbose || VERBOSE.get().is_truthy()) {
        vm.warn_at(Some((path, warning.line)), &String::from_utf8_lossy(&warning.message))?;
    }
    Ok(())
}

/// A malformed regexp literal is a syntax error, even where it never runs.
fn check_regexps(vm: &mut Vm, root: RCode) -> Result<()> {
    use balas_bytecode::{Literal, Op};
    vm.check_stack(0)?;
    let bytecode = &root.payload().bytecode;
    if bytecode.literals.iter().any(|literal| matches!(literal, Literal::Regexp { .. })) {
        for (op, line) in bytecode.ops.iter().zip(&bytecode.lines) {
            let Op::LoadLiteral { literal, .. } = *op else { continue };
            if matches!(bytecode.literals[literal as usize], Literal::Regexp { .. })
                && let Err(error) = root.literal(vm, literal)
                && error.is_a(classes::StandardError.get())
            {
                let (path, reason) = (root.source.path, vm.call(error.value(), id!("message"), &[])?);
                let message = [path.bytes(), format!(":{line}: ").as_bytes(), vm.to_s(reason)?.bytes()].concat();
                return Err(syntax_error(RString::utf8(message), path));
            }
        }
    }
    let methods = root.payload().methods.iter().filter(|method| method.has_regexp).map(|method| method.get());
    root.payload().children.iter().copied().chain(methods).try_for_each(|inner| check_regexps(vm, inner))
}

/// Runs a compiled file. Under `wrap`, as for `load(path, true)`, its definitions go into that module.
pub fn run_program(vm: &mut Vm, code: RCode, wrap: Option<RClass>) -> Result<Value> {
    super::instruction_sequence::announce(vm, None, code)?;
    let (mut cref, mut receiver) = (Cref::top_level(), main_object());
    if let Some(module) = wrap {
        cref = cref.nested(module, ScopeKind::Lexical);
        cref.visibility.set(Visibility::Private);
        receiver = vm.call(receiver, id!("clone"), &[])?;
        receiver.singleton_class()?.mix_in(vm, module, false)?;
    }
    interpreter::run_body(vm, code, &Activation::plain(Context::create(cref, None), receiver, Block::NONE))
}

pub fn run_file(
    vm: &mut Vm,
    source: &[u8],
    options: &Options,
    real_path: Option<RString>,
    wrap: Option<RClass>,
) -> Result<Value> {
    let code = compile(vm, source, options, real_path)?.code;
    run_program(vm, code, wrap)
}

/// The options for the main script, which sees any locals that `TOPLEVEL_BINDING` has gained so far.
pub fn main_options(path: &[u8]) -> Options {
    let mut options = Options::new(path, SourceKind::MainScript);
    let binding = Binding::top_level();
    if !binding.variable_names().is_empty() {
        options.outer_scopes = binding.outer_scopes();
    }
    options.highlight =
        std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    options
}

/// Runs the main script, whose scope becomes that of `TOPLEVEL_BINDING`.
pub fn run_main(vm: &mut Vm, code: RCode) -> Result<Value> {
    super::instruction_sequence::announce(vm, None, code)?;
    let binding = Binding::top_level();
    let activation = Activation { outer: code.is_nested().then(|| binding.scope.get()), ..binding.activation() };
    interpreter::run_captured(vm, code, &activation, |scope| binding.scope.set(scope))
}
