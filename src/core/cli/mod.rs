//! The command line: from arguments to a compiled script, and from its end to an exit status.

pub mod hosted;
mod make_prefix;
pub mod options;
mod script;
mod settings;

use balas_vm::code::RCode;
use balas_vm::prelude::*;
use options::{Feature, Options, Origin, Request};
use script::Script;
pub use settings::{argv, original_script_name, set_arguments, set_script_name};

use crate::boot::identity;
use crate::io::{stdout, write_to};
use crate::language;

/// The main script, compiled. It stays alive until the process ends.
#[derive(Clone, Copy, Trace)]
pub struct Program(pub RCode);

/// Handles the switches and compiles the script. `Err` is the status to exit with when there is nothing to run; any
/// error has been reported, and [`cleanup`] has run.
pub fn prepare(vm: &mut Vm, argv: Vec<Vec<u8>>) -> Result<Program, i32> {
    static PROGRAM: Root<Option<RCode>> = Root::new(None);
    match compile_main_script(vm, &argv) {
        Ok(Some(code)) => {
            PROGRAM.set(Some(code));
            Ok(Program(code))
        }
        outcome => Err(cleanup(vm, outcome.map(drop))),
    }
}

/// Runs the script and ends the program. Returns its exit status.
pub fn run(vm: &mut Vm, program: Program) -> i32 {
    let outcome = language::run_main(vm, program.0).map(drop);
    cleanup(vm, outcome)
}

/// Ends the program after `outcome`: runs exit handlers, reports an error and flushes. Returns the exit status, unless
/// a signal ended the program, which then kills the process.
pub fn cleanup(vm: &mut Vm, outcome: Result<()>) -> i32 {
    let outcome = outcome.map_err(|error| as_signal(vm, error));
    outcome.err().into_iter().for_each(|error| _ = crate::load::gems::prepare_to_report(vm, error));
    let status = crate::kernel::exit::finish(vm, outcome);
    crate::io::stream::flush_all();
    balas_vm::object::data::free_all_wrapped();
    balas_jit::report();
    if status < 0 && !outcome.is_err_and(|error| error.is_a(classes::SystemExit.get())) {
        crate::signal::die_by(-status);
    }
    status
}

/// A broken standard stream ends the program as SIGPIPE does.
fn as_signal(vm: &mut Vm, error: Error) -> Error {
    let signal = error
        .exception()
        .filter(|_| error.is_a(classes::SystemCallError.get()))
        .and_then(|it| it.ivar(id!("%signo")).non_nil());
    signal
        .and_then(|signal| vm.call(classes::SignalException.get(), id!("new"), &[signal]).ok())
        .map_or(error, Error::raised)
}

fn print(vm: &mut Vm, text: String) -> Result<Option<RCode>> {
    write_to(vm, stdout(), text + "\n").map(|_| None)
}

fn compile_main_script(vm: &mut Vm, argv: &[Vec<u8>]) -> Result<Option<RCode>> {
    let (program, mut words) = argv.split_first().map_or((&b"ruby"[..], argv), |(first, rest)| (first, rest));
    settings::name_program(program);
    let mut options = Options::default();
    let refusal = |message| err!(RuntimeError, "{message}");
    options.parse(&mut words, Origin::CommandLine).map_err(refusal)?;
    options.parse_environment().map_err(refusal)?;
    match options.request {
        Some(Request::Help) => {
            let (program, help) = (String::from_utf8_lossy(program), include_str!("help.txt").trim_end());
            return print(vm, format!("Usage: {program} [options] [--] [filepath] [arguments]\n{help}"));
        }
        Some(Request::Version) => return print(vm, identity::description()),
        Some(Request::Copyright) => return print(vm, identity::COPYRIGHT.into()),
        _ if options.shows_version => drop(print(vm, identity::description())?),
        _ => {}
    }
    settings::change_directory(&options)?;
    let mut script = match options.inline_script.take() {
        Some(source) => Script::inline(source),
        None if words.is_empty() && options.skips_stdin => return Ok(None),
        None => Script::read(words.split_off_first().map_or(b"-", Vec::as_slice), &options)?,
    };
    if !options.switches.inline {
        script.obey_shebang(&mut options).inspect_err(|_| settings::name_program(&script.name))?;
    }
    let source_encoding = settings::apply(vm, &options, &script.name, words)?;

    let mut compiling = language::main_options(&script.name);
    let is_typed = options.switches.inline || script.name == b"-";
    compiling.encoding = source_encoding.unwrap_or(if is_typed { crate::encoding::locale() } else { Encoding::UTF_8 });
    compiling.path_encoding = crate::encoding::locale();
    compiling.locates_strings = crate::string::literal::ARE_LOCATED.get();
    compiling.frozen_string_literal = options.feature(Feature::FrozenStringLiteral);
    compiling.switches = options.switches;
    compiling.line = script.first_line;
    let real_path = script.real_path.as_deref().map(|real| RString::new(real, compiling.path_encoding));
    let compiled = language::compile(vm, &script.source, &compiling, real_path)?;
    match options.request {
        Some(Request::CheckSyntax) => return print(vm, "Syntax OK".into()),
        Some(Request::Disassembly) => {
            let name = |name: Id| name.symbol().to_string();
            return print(vm, balas_bytecode::disassemble(&compiled.code.bytecode, &name));
        }
        _ => {}
    }
    if let Some(offset) = compiled.data_offset {
        script.define_data(offset, compiled.encoding)?;
    }
    Ok(Some(compiled.code))
}
