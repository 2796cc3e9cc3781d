//! Finding and loading libraries.

pub mod autoload;
pub mod extension;
pub mod features;
pub mod gems;
mod locks;
pub mod prefix;
pub mod search_path;
mod supplied;

use std::cell::Cell;
use std::ffi::CString;
use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;

use balas_bytecode::{Options, SourceKind};
use balas_vm::prelude::*;
use features::Kind;
use locks::Locks;

use crate::file::expand::{append_components, expand, resolve};
use crate::file::{FilePath, path, system_string};
use crate::io::sys;

/// What `--enable=frozen-string-literal` or its opposite said, for files without a magic comment.
pub static FROZEN_STRING_LITERAL: Locked<Cell<Option<bool>>> = Locked::new(Cell::new(None));

/// The files that `require` is running.
static LOADING: Locks = Locks::new();

/// The LoadError for a file that is there to be run and cannot be read.
pub fn unreadable(error: &std::io::Error, path: &[u8]) -> Error {
    let reason = error.to_string();
    load_error(reason.split(" (os error").next().unwrap_or_default(), system_string(path), "")
}

fn load_error(reason: &str, path: RString, advice: &str) -> Error {
    let message =
        RString::new(&[reason.as_bytes(), b" -- ", path.bytes(), advice.as_bytes()].concat(), path.encoding());
    Error::new(classes::LoadError.get(), message).with(id!("%path"), path)
}

fn not_found(name: FilePath) -> Error {
    const ADVICE: &str = "\nNo standard library was found. Install Ruby 4.0, and put its bin/ruby on PATH or set \
                          BALAS_RUBY_PREFIX to the folder that holds its lib/ruby.";
    let needs_advice = prefix::find().is_none() && !is_explicit(name.bytes());
    load_error("cannot load such file", name.string(), if needs_advice { ADVICE } else { "" })
}

/// Whether a name says where it is, and so is not looked for in the load path.
fn is_explicit(name: &[u8]) -> bool {
    [&b"/"[..], b"./", b"../", b"~"].iter().any(|start| name.starts_with(start))
}

fn is_loadable(path: &[u8]) -> bool {
    use crate::io::sys;
    let Ok(path) = std::ffi::CString::new(path) else { return false };
    sys::stat(&path)
        .is_ok_and(|status| matches!(sys::file_type(&status), libc::S_IFREG | libc::S_IFIFO | libc::S_IFCHR))
        && sys::faccessat(libc::AT_FDCWD, &path, libc::R_OK, libc::AT_EACCESS).is_ok()
}

/// A name to look for, and the folders that it may be in.
struct Search {
    name: Vec<u8>,
    folders: Vec<search_path::Folder>,
}

/// What a name given to `require` comes to.
enum Target {
    Provided,
    File(Vec<u8>),
    Missing,
}

impl Search {
    fn new(vm: &mut Vm, name: FilePath) -> Result<Self> {
        Ok(match is_explicit(name.bytes()) {
            true => Self { name: expand(vm, name, Value::NIL, true)?.bytes().to_vec(), folders: Vec::new() },
            false => Self { name: name.bytes().to_vec(), folders: search_path::folders(vm)? },
        })
    }

    fn find_file(&self, stem: &[u8], suffixes: &[&str]) -> Option<Vec<u8>> {
        let candidates = |folder: &[u8], suffix: &str| {
            let mut path = folder.to_vec();
            append_components(&mut path, &[stem, suffix.as_bytes()].concat());
            Some(path).filter(|path| is_loadable(path))
        };
        let root = stem.starts_with(b"/").then_some(&b"/"[..]);
        let folders = || root.into_iter().chain(self.folders.iter().map(|folder| &**folder));
        suffixes.iter().find_map(|suffix| folders().find_map(|folder| candidates(folder, suffix)))
    }

    /// The file that `require` would load if nothing had been loaded.
    fn resolve(&self) -> Option<Vec<u8>> {
        match Kind::split(&self.name) {
            (Kind::Ruby, stem) => self.find_file(stem, &[".rb"]),
            (Kind::Extension, stem) => self.find_file(stem, &[".so"]).or_else(|| self.find_file(&self.name, &[".rb"])),
            (Kind::Bare, stem) => self.find_file(stem, &[".rb", ".so"]),
        }
    }

    /// The file that this name stands for, if `require` is running it.
    fn being_loaded(&self) -> Option<RString> {
        let (wanted, stem) = Kind::split(&self.name);
        LOADING.any(|path| {
            features::is_named(path, stem, &self.folders) && [Kind::Bare, Kind::split(path).0].contains(&wanted)
        })
    }

    fn target(&self, vm: &mut Vm) -> Result<Target> {
        let provided = features::find(vm, &self.name, &self.folders)?;
        let wanted = Kind::split(&self.name).0;
        if provided == Some(Kind::Ruby) || (provided.is_some() && wanted != Kind::Bare) {
            return Ok(Target::Provided);
        }
        // A loaded extension does not stand in the way of Ruby source with the same name.
        Ok(match self.resolve().filter(|path| provided.is_none() || Kind::split(path).0 == Kind::Ruby) {
            Some(path) if features::find(vm, &path, &[])?.is_some() => Target::Provided,
            Some(path) => Target::File(path),
            None if provided.is_some() => Target::Provided,
            None => Target::Missing,
        })
    }
}

/// The path that `name` led to. It has the name's encoding unless that says nothing and the default one fits.
fn found_path(name: FilePath, path: &[u8]) -> RString {
    let found = system_string(path);
    let fits = name.string().is_ascii_only() && found.encoding() != Encoding::BINARY;
    if fits { found } else { path::string_in(path, name.string().encoding()) }
}

/// Whether `require` has loaded this feature.
pub fn is_provided(vm: &mut Vm, name: FilePath) -> Result<bool> {
    let search = Search::new(vm, name)?;
    Ok(features::find(vm, &search.name, &search.folders)?.is_some() || features::find(vm, name.bytes(), &[])?.is_some())
}

/// The file of this feature, if `require` is running it.
pub fn being_loaded(vm: &mut Vm, name: FilePath) -> Result<Option<RString>> {
    if LOADING.any(|_| true).is_none() { Ok(None) } else { Ok(Search::new(vm, name)?.being_loaded()) }
}

/// It may be a pipe that waits for its writer, and `std` would go on waiting through an interrupt.
fn read_source(vm: &mut Vm, name: &[u8], source: &mut Vec<u8>) -> Result<std::io::Result<()>> {
    let mut opened = None;
    crate::thread::blocking(vm, || {
        let file = match &mut opened {
            Some(file) => file,
            None => {
                let fd = sys::open(&CString::new(name)?, libc::O_RDONLY | libc::O_CLOEXEC, 0)?;
                // SAFETY: just opened, so nothing else owns it.
                opened.insert(unsafe { File::from_raw_fd(fd) })
            }
        };
        let mut piece = vec![0; file.metadata()?.len().clamp(1 << 12, 1 << 20) as usize];
        while let count @ 1.. = file.read(&mut piece)? {
            source.try_reserve(count)?;
            source.extend_from_slice(&piece[..count]);
        }
        Ok(())
    })
}

fn run_source(vm: &mut Vm, path: RString, real_path: Option<Vec<u8>>, wrap: Option<RClass>) -> Result<()> {
    if let Some(code) = crate::language::instruction_sequence::supplied_for(vm, path)? {
        return crate::language::run_program(vm, code, wrap).map(drop);
    }
    let (name, mut source) = (path.bytes().to_vec(), Vec::new());
    read_source(vm, &name, &mut source)?.map_err(|error| unreadable(&error, &name))?;
    let mut options = Options::new(name, SourceKind::Script);
    (options.path_encoding, options.frozen_string_literal) = (path.encoding(), FROZEN_STRING_LITERAL.get());
    options.locates_strings = crate::string::literal::ARE_LOCATED.get();
    let real_path = real_path.map(|real| RString::new(&real, path.encoding()));
    let code = crate::language::compile(vm, &source, &options, real_path)?.code;
    drop(source);
    crate::language::run_program(vm, code, wrap).map(drop)
}

fn run_feature(vm: &mut Vm, path: RString) -> Result<bool> {
    let real_path = resolve(path.bytes()).map_err(|error| unreadable(&error, path.bytes()))?;
    if features::find(vm, path.bytes(), &[])?.is_some() || features::has_real_path(vm, &real_path)? {
        return Ok(false);
    }
    let standard_name = prefix::name_among_extensions(&real_path);
    match Kind::split(path.bytes()).0 {
        // Every encoding is built in.
        Kind::Extension if standard_name.is_some_and(|name| name.starts_with(b"enc/")) => {}
        Kind::Extension if let Some(load) = standard_name.and_then(supplied::find) => load(vm)?,
        // It is a gem, so it may be installed anywhere.
        Kind::Extension if path.bytes().ends_with(b"/debug/debug.so") => crate::supplied::load_debugger(vm)?,
        Kind::Extension => vm.defining_in(path, |vm| extension::load(vm, path.bytes()))?,
        _ => run_source(vm, path, Some(real_path.clone()), None)?,
    }
    if standard_name == Some(b"rbconfig.rb") {
        prefix::point_configuration_at_balas(vm)?;
    }
    features::provide(vm, path, Some(&real_path)).map(|()| true)
}

/// Loads a feature unless that has been done, with no help from RubyGems. Returns whether it was loaded now.
pub fn require(vm: &mut Vm, name: Value) -> Result<bool> {
    let name: FilePath = name.to(vm)?;
    if is_explicit(name.bytes()) && features::find(vm, name.bytes(), &[])? == Some(Kind::Ruby) {
        return Ok(false);
    }
    let path = match Search::new(vm, name)?.target(vm)? {
        Target::Provided => return Ok(false),
        Target::Missing => return supplied::require_linked(vm, name.bytes()).unwrap_or_else(|| last_resort(vm, name)),
        Target::File(path) => found_path(name, &path).frozen_copy(),
    };
    if LOADING.is_mine(path.bytes()) == Some(true) {
        let trace = balas_vm::backtrace::Backtrace::capture(0, usize::MAX);
        let callers: String = trace.0.iter().rev().map(|location| format!("\n\tfrom {}", location.to_s())).collect();
        vm.warn_verbose(&format!("loading in progress, circular require considered harmful - {path}{callers}"))?;
        return Ok(false);
    }
    LOADING.holding(vm, path, |vm| crate::thread::sharing::as_main_ractor(vm, |vm| run_feature(vm, path)))
}

/// A host that has called only `ruby_init` gets the standard library and its gems when it first asks for something that
/// its own folders lack. Until then `$LOAD_PATH` is as on CRuby, so nothing hides the host's files.
fn last_resort(vm: &mut Vm, name: FilePath) -> Result<bool> {
    if search_path::is_initialized() {
        return Err(not_found(name));
    }
    search_path::initialize(vm, &[])?;
    gems::defer(vm, [true; 3])?;
    Ok(kernel_require(vm, balas_vm::call::main_object(), name.string().value())?.is_truthy())
}

#[method(Kernel, "require", private)]
fn kernel_require(vm: &mut Vm, receiver: Value, name: Value) -> Result<Value> {
    if gems::is_needed_for(name) && gems::load(vm)? {
        // RubyGems has replaced this method.
        if let Some(replacement) = classes::Kernel.get().lookup(id!("require")) {
            return vm.without_own_frame(|vm| vm.invoke(replacement, receiver, &Args::new(&[name])));
        }
    }
    require(vm, name).map(Value::from)
}

#[method(Kernel, "require", singleton)]
fn singleton_require(vm: &mut Vm, _: Value, name: Value) -> Result<bool> {
    if gems::is_needed_for(name) {
        gems::load(vm)?;
    }
    require(vm, name)
}

#[method(Kernel, module_function)]
fn require_relative(vm: &mut Vm, _: Value, name: FilePath) -> Result<bool> {
    let source = vm.caller_frame().and_then(|frame| frame.code()).map(|code| (code.source.real_path, code.source.path));
    let is_nameless =
        |path: &RString| path.bytes() == b"-e" || path.bytes() == b"-" || path.bytes().starts_with(b"(eval at ");
    let file = source.and_then(|(real_path, path)| real_path.or(Some(path).filter(|path| !is_nameless(path))));
    let file = file.ok_or_else(|| err!(LoadError, "cannot infer basepath").with(id!("%path"), Value::NIL))?;
    let path = expand(vm, name, RString::new(path::parent(file.bytes()), file.encoding()).value(), false)?;
    require(vm, path.value())
}

#[method(Kernel, module_function)]
pub fn load(vm: &mut Vm, _: Value, name: FilePath, wrap: Option<Value>) -> Result<bool> {
    let search = Search::new(vm, name)?;
    let path = match search.find_file(&search.name, &[""]) {
        Some(path) => found_path(name, &path),
        None if is_loadable(name.bytes()) => name.string(),
        None => return Err(not_found(name)),
    };
    let given = |wrap: Value| wrap.cast::<RClass>().filter(|module| !module.is_class());
    let wrap = wrap
        .filter(|wrap| wrap.is_truthy())
        .map(|wrap| given(wrap).unwrap_or_else(|| RClass::new_module(classes::Module.get())));
    run_source(vm, path, resolve(path.bytes()).ok(), wrap).map(|()| true)
}

#[primitive]
fn resolve_feature_path(vm: &mut Vm, name: FilePath) -> Result<Option<(Value, RString)>> {
    let kind = |path: &[u8]| if Kind::split(path).0 == Kind::Ruby { sym!("rb") } else { sym!("so") };
    Ok(Search::new(vm, name)?.resolve().map(|path| (kind(&path), system_string(&path))))
}

/// The file in the load path that has this name and one of the suffixes.
pub fn find_file(vm: &mut Vm, name: FilePath, suffixes: &[&str]) -> Result<Option<RString>> {
    let search = Search::new(vm, name)?;
    Ok(search.find_file(&search.name, suffixes).map(|path| system_string(&path)))
}
