//! The core methods that are written in Ruby.

use std::borrow::Cow;
use std::path::Path;

use balas_bytecode::{Bundle, Options, SourceKind};
use balas_vm::code::{RCode, Source};
use balas_vm::prelude::*;

/// What [`Bundle::read`] takes.
pub(super) fn compiled() -> Cow<'static, [u8]> {
    if !cfg!(debug_assertions) {
        return Cow::Borrowed(include_bytes!(concat!(env!("OUT_DIR"), "/builtins.bundle")));
    }
    let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../builtins"));
    Bundle::compile(folder).unwrap_or_else(|error| panic!("cannot compile the builtins: {error}")).into()
}

pub(super) fn define(vm: &mut Vm, bundle: &Bundle) -> Result<()> {
    for (path, script) in &bundle.files {
        let source = Source::new(RString::interned(path.as_bytes(), Encoding::UTF_8));
        let source = Source { is_builtin: *path != "<internal:prelude>", ..source };
        crate::language::run_program(vm, RCode::load(script.unpack(), source), None)?;
    }
    hide_helpers(vm)
}

/// Makes private all that `Balas` holds for the builtins' own use.
fn hide_helpers(vm: &mut Vm) -> Result<()> {
    let balas = classes::Balas.get();
    let names: RArray = vm.call(balas, id!("constants"), &[])?.to(vm)?;
    let is_helper = |name: &Value| ![sym!("JIT"), sym!("VERSION")].map(Value::from).contains(name);
    let helpers: Values = names.iter().filter(is_helper).collect();
    vm.call(balas, id!("private_constant"), &helpers).map(drop)
}

/// Runs Ruby source that is part of the core library, but that few programs need.
pub fn run_builtin(vm: &mut Vm, name: &str, source: &[u8]) -> Result<()> {
    let path = format!("<internal:{}>", name.trim_end_matches(".rb"));
    let options = Options { builtin: true, ..Options::new(path, SourceKind::Script) };
    crate::language::run_file(vm, source, &options, None, None).map(drop)
}
