//! Makes the VM's state follow the switches.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use balas_vm::call::{VERBOSE, main_object};
use balas_vm::global::{self, Global};
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

use super::options::{Feature, Options};
use crate::io::globals::{define_stored, rb_fs, rb_output_rs, rb_rs};
use crate::{encoding, io, load};

static ARGV: Root<Option<RArray>> = Root::new(None);
static ORIGINAL_NAME: Root<Option<RString>> = Root::new(None);

pub fn argv() -> RArray {
    ARGV.get_or_init(RArray::new)
}

/// `Process.argv0`.
pub fn original_script_name() -> RString {
    ORIGINAL_NAME.get_or_init(|| RString::interned(b"ruby", Encoding::US_ASCII))
}

#[init]
fn define(_: &mut Vm) -> Result<()> {
    classes::Object.get().insert_constant(id!("ARGV"), argv());
    define_stored(&["$*"], argv(), None);
    define_stored(&["$0", "$PROGRAM_NAME"], original_script_name(), Some(assign_program_name));
    for name in ["$-a", "$-l", "$-p"] {
        define_stored(&[name], false, None);
    }
    Ok(())
}

fn assign_program_name(vm: &mut Vm, global: Global, _: Id, name: Value) -> Result<()> {
    let name: RString = name.to(vm)?;
    crate::process::title::setproctitle(vm, Value::NIL, name.value())?;
    global.stored.set(name.dup().freeze());
    Ok(())
}

/// Sets a variable behind its setter's back.
fn store(name: &str, value: impl Into<Value>) {
    global::find_or_create(intern(name)).stored.set(value.into());
}

/// Sets `$0` and `Process.argv0`.
pub fn set_script_name(name: RString) {
    ORIGINAL_NAME.set(Some(name.frozen_copy()));
    store("$0", name.frozen_copy());
}

/// Until there is a script, errors are reported under the executable's name.
pub fn name_program(name: &[u8]) {
    set_script_name(RString::new(name, encoding::locale()));
}

pub fn set_arguments(vm: &mut Vm, words: &[Vec<u8>]) -> Result<()> {
    let arguments =
        words.iter().map(|word| crate::file::external_string(word, encoding::default_external()).freeze()).collect();
    argv().modify(vm)?.replace(arguments)
}

pub fn change_directory(options: &Options) -> Result<()> {
    options.directories.iter().try_for_each(|directory| {
        let path = OsStr::from_bytes(directory);
        std::env::set_current_dir(path).map_err(|_| err!(Fatal, "Can't chdir to {}", path.display()))
    })
}

fn named_encoding(name: &Option<Vec<u8>>) -> Result<Option<Encoding>> {
    let Some(name) = name else { return Ok(None) };
    let shown = String::from_utf8_lossy(name);
    match encoding::named(name) {
        Some(found) if found.is_dummy() => raise!(RuntimeError, "dummy encoding is not acceptable - {shown}"),
        None => raise!(RuntimeError, "unknown encoding name - {shown}"),
        found => Ok(found),
    }
}

/// `-s`: takes the leading switches of the arguments as global variables.
fn define_switch_globals(vm: &mut Vm, words: &mut &[Vec<u8>]) -> Result<()> {
    while let Some([b'-', switch @ ..]) = words.first().map(Vec::as_slice).filter(|word| word.len() > 1) {
        *words = &words[1..];
        if switch == b"-" {
            break;
        }
        let mut parts = switch.splitn(2, |byte| *byte == b'=');
        let name = String::from_utf8_lossy(parts.next().unwrap_or_default());
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
            raise!(NameError, "invalid name for global variable - -{name}");
        }
        let value = parts.next().map_or(Value::TRUE, |value| crate::file::system_string(value).value());
        global::set(vm, intern(&format!("${}", name.replace('-', "_"))), value)?;
    }
    Ok(())
}

fn set_warnings(vm: &mut Vm, options: &Options) {
    if let Some(level) = options.verbosity {
        VERBOSE.set([Value::NIL, Value::FALSE, Value::TRUE][usize::from(level)]);
    }
    for &(category, wanted) in &options.warning_categories {
        crate::exception::warning::set_category(intern(category), wanted);
    }
    options.backtrace_limit.into_iter().for_each(crate::exception::set_backtrace_limit);
    for warning in &options.warnings {
        crate::io::write_error(vm, RString::utf8(format!("{}: warning: {warning}\n", original_script_name())));
    }
}

fn set_encodings(options: &Options) -> Result<()> {
    named_encoding(&options.external_encoding)?.into_iter().for_each(encoding::set_default_external);
    encoding::set_default_internal(named_encoding(&options.internal_encoding)?);
    if options.internal_encoding.is_some() {
        let standard = [io::stdin(), io::stdout(), io::stderr()].into_iter().filter_map(Value::cast::<io::RIo>);
        standard.for_each(|stream| stream.state().set_encodings(io::Encodings::by_default()));
    }
    Ok(())
}

fn set_line_variables(vm: &mut Vm, options: &Options) -> Result<()> {
    let separator = |bytes: &Option<Vec<u8>>| {
        bytes.as_ref().map(|bytes| crate::file::path::string_in(bytes, Encoding::US_ASCII).freeze())
    };
    options.record_separator.iter().for_each(|bytes| rb_rs.set(separator(bytes).into()));
    options.output_record_separator.iter().for_each(|bytes| rb_output_rs.set(separator(bytes).into()));
    if let Some(pattern) = &options.field_pattern {
        let pattern = RString::new(pattern, encoding::locale());
        rb_fs.set(vm.call(classes::Regexp.get(), id!("new"), &[pattern.value()])?);
    }
    if let Some(suffix) = &options.in_place_suffix {
        global::set(vm, id!("$-i"), crate::file::system_string(suffix).value())?;
    }
    let switches = options.switches;
    [("$-a", switches.split), ("$-l", switches.chomp), ("$-p", switches.print)]
        .into_iter()
        .for_each(|(name, on)| store(name, on));
    if switches.each_line {
        crate::boot::run_builtin(vm, "line_loop", include_bytes!("line_loop.rb"))?;
    }
    Ok(())
}

/// Applies every switch and requires the libraries of `-r`. Returns the source encoding that `-K` asked for.
pub fn apply(vm: &mut Vm, options: &Options, script: &[u8], mut arguments: &[Vec<u8>]) -> Result<Option<Encoding>> {
    set_warnings(vm, options);
    set_encodings(options)?;
    set_line_variables(vm, options)?;
    balas_jit::configure(balas_jit::Options { disabled: !options.is_enabled(Feature::Jit), ..options.jit });
    crate::string::literal::ARE_LOCATED.set(options.debug || options.debug_frozen_string_literal);
    load::FROZEN_STRING_LITERAL.set(options.feature(Feature::FrozenStringLiteral));
    load::search_path::initialize(vm, &options.load_path)?;
    if options.defines_globals {
        define_switch_globals(vm, &mut arguments)?;
    }
    set_arguments(vm, arguments)?;
    let source_encoding = named_encoding(&options.source_encoding)?;
    name_program(script);
    if options.debug {
        global::set(vm, id!("$DEBUG"), Value::TRUE)?;
    }
    if options.is_enabled(Feature::Gems) {
        let wanted = [Feature::ErrorHighlight, Feature::DidYouMean, Feature::SyntaxSuggest];
        load::gems::defer(vm, wanted.map(|feature| options.is_enabled(feature)))?;
    }
    for library in &options.libraries {
        vm.call(main_object(), id!("require"), &[crate::file::system_string(library).value()])?;
    }
    Ok(source_encoding)
}
