//! Evaluating source and loading files.

use balas_bytecode::{Options, SourceKind};
use balas_core::binding::Binding;
use balas_core::file::FilePath;
use balas_core::language::{self, eval_string};
use balas_core::load::{self, extension};

use crate::control::protect;
use crate::embedding::Node;
use crate::prelude::*;

/// The scope of the nearest Ruby code; for an embedder, a copy of the top level, so that new locals do not last.
pub(crate) fn caller_binding(vm: &mut Vm) -> Binding {
    if vm.caller_frame().is_some() { Binding::of_caller(vm) } else { Binding::top_level().fork() }
}

fn evaluate(vm: &mut Vm, source: Text) -> Result<Value> {
    let binding = caller_binding(vm);
    eval_string(vm, source.string(), binding, Some(RString::ascii("eval")), None)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_eval_string(source: Text) -> Value {
    from_c(|vm| evaluate(vm, source))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_eval_string_protect(source: Text, state: Out<c_int>) -> Value {
    protect(state, |vm| evaluate(vm, source))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_eval_string_wrap(source: Text, state: Out<c_int>) -> Value {
    protect(state, |vm| {
        let options = Options { encoding: Encoding::BINARY, ..Options::new("eval", SourceKind::Script) };
        let wrapper = Value::from(crate::module::rb_module_new()).to(vm)?;
        language::run_file(vm, source.bytes(), &options, None, Some(wrapper))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_require(feature: Text) -> Value {
    rb_require_string(RString::utf8(feature.bytes()).value())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_require_string(feature: Value) -> Value {
    value_from_c(|vm| load::require(vm, feature))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_require(_receiver: Value, feature: Value) -> Value {
    rb_require_string(feature)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_load(path: Value, wrap: c_int) {
    from_c(|vm| call_kernel(vm, id!("load"), &[path, (wrap != 0).into()]));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_load_protect(path: Value, wrap: c_int, state: Out<c_int>) {
    protect(state, |vm| call_kernel(vm, id!("load"), &[path, (wrap != 0).into()]));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_provide(feature: Text) {
    from_c(|vm| {
        load::features::provide(
            vm,
            if feature.bytes().is_ascii() { RString::ascii(feature.bytes()) } else { RString::utf8(feature.bytes()) },
            None,
        )
    })
}

/// The address of `symbol` in an extension that is loaded already, or null.
#[unsafe(no_mangle)]
pub extern "C" fn rb_ext_resolve_symbol(feature: Text, symbol: Text) -> *mut c_void {
    extension::resolve_symbol(feature.bytes(), symbol.bytes())
}

/// Ractors share the one lock, so any extension is as safe in them as in threads.
#[unsafe(no_mangle)]
pub extern "C" fn rb_ext_ractor_safe(_is_safe: bool) {}

#[unsafe(no_mangle)]
pub extern "C" fn rb_provided(feature: Text) -> c_int {
    from_c(|vm| RString::utf8(feature.bytes()).to(vm).and_then(|name| load::is_provided(vm, name))).into()
}

/// False if the load path has no such file.
#[unsafe(no_mangle)]
pub extern "C" fn rb_find_file(name: Value) -> Value {
    from_c(|vm| name.to(vm).and_then(|name| load::find_file(vm, name, &[""])))
        .map_or(Value::FALSE, |path| path.frozen_copy().value())
}

/// `const char *const *`.
pub type Suffixes = Items<Text>;

/// Tries each of the null-terminated `suffixes`. Returns the number of the one found, from 1, and replaces `name`.
#[unsafe(no_mangle)]
pub extern "C" fn rb_find_file_ext(name: Out<Value>, suffixes: Suffixes) -> c_int {
    from_c(|vm| {
        let suffixes: Vec<_> = suffixes.until_null().map(Text::lossy).collect();
        let suffixes: Vec<&str> = suffixes.iter().map(AsRef::as_ref).collect();
        let wanted = name.get().unwrap_or_default().to(vm)?;
        let Some(path) = load::find_file(vm, wanted, &suffixes)? else { return Ok(0) };
        name.set(path.value());
        Ok(suffixes.iter().position(|suffix| path.bytes().ends_with(suffix.as_bytes())).map_or(0, |at| at as c_int + 1))
    })
}

/// Also true while `require` is running the feature, whose path is then stored in `loading`.
#[unsafe(no_mangle)]
pub extern "C" fn rb_feature_provided(feature: Text, loading: Out<*const c_char>) -> c_int {
    let path = from_c(|vm| RString::utf8(feature.bytes()).to(vm).and_then(|name| load::being_loaded(vm, name)));
    loading.set(path.map_or(std::ptr::null(), |path| path.as_ptr().cast_const().cast()));
    if path.is_some() { 1 } else { rb_provided(feature) }
}

/// Evaluates a String at the top level, and calls anything else.
#[unsafe(no_mangle)]
pub extern "C" fn rb_eval_cmd_kw(command: Value, values: RArray, has_keywords: c_int) -> Value {
    from_c(|vm| match command.cast() {
        Some(source) => eval_string(vm, source, Binding::top_level(), None, None),
        None => {
            let values = values.to_values()?;
            crate::call::arguments(vm, &values, has_keywords).and_then(|args| vm.call_with(command, id!("call"), &args))
        }
    })
}

/// Compiles a main script for `ruby_run_node`.
#[unsafe(no_mangle)]
pub extern "C" fn rb_load_file_str(name: Value) -> Node {
    from_c(|vm| {
        let name = name.to::<FilePath>(vm)?.bytes().to_vec();
        let source =
            std::fs::read(balas_core::file::path::os_path(&name)).map_err(|error| load::unreadable(&error, &name))?;
        let code = language::compile(vm, &source, &language::main_options(&name), None)?.code;
        Ok(Node::of(balas_core::cli::Program(code)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_load_file(name: Text) -> Node {
    rb_load_file_str(name.string().value())
}
