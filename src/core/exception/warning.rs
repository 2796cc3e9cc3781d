//! `warn` and the Warning module.

use std::cell::Cell;

use balas_vm::backtrace::Backtrace;
use balas_vm::call::{VERBOSE, WARN_DEPRECATED};
use balas_vm::error::wrong_type;
use balas_vm::prelude::*;

use crate::proc::signature::Signature;

static EXPERIMENTAL: Locked<Cell<bool>> = Locked::new(Cell::new(true));
static PERFORMANCE: Locked<Cell<bool>> = Locked::new(Cell::new(false));
pub static STRICT_UNUSED_BLOCK: Locked<Cell<bool>> = Locked::new(Cell::new(false));

fn switches() -> [(Id, &'static Cell<bool>); 4] {
    [
        (id!("deprecated"), &WARN_DEPRECATED),
        (id!("experimental"), &EXPERIMENTAL),
        (id!("performance"), &PERFORMANCE),
        (id!("strict_unused_block"), &STRICT_UNUSED_BLOCK),
    ]
}

fn switch(category: Value) -> Result<&'static Cell<bool>> {
    let symbol = category.cast::<Symbol>().ok_or_else(|| wrong_type(category, "Symbol"))?;
    let found = switches().into_iter().find(|(name, _)| name.value() == category);
    found.map(|(_, switch)| switch).ok_or_else(|| err!(ArgumentError, "unknown category: {symbol}"))
}

/// Turns a category on or off, and says whether there is such a one.
pub fn set_category(category: Id, is_enabled: bool) -> bool {
    switch(category.value()).map(|switch| switch.set(is_enabled)).is_ok()
}

#[init]
fn extend_itself(_: &mut Vm) -> Result<()> {
    classes::Warning.get().singleton_class().map(|singleton| singleton.add_to_ancestry(classes::Warning.get(), false))
}

#[method(Warning, "[]", singleton)]
pub fn is_enabled(_: Value, category: Value) -> Result<bool> {
    switch(category).map(Cell::get)
}

#[method(Warning, "[]=", singleton)]
fn enable(_: Value, category: Value, flag: Value) -> Result<Value> {
    switch(category).map(|switch| switch.set(flag.is_truthy())).map(|()| flag)
}

#[method(Warning, singleton)]
fn categories(_: Value) -> RArray {
    switches().into_iter().map(|(name, _)| name).collect()
}

#[method(Warning, "warn")]
fn write_warning(vm: &mut Vm, this: Value, message: Value, keywords: Keywords) -> Result<()> {
    let [category] = keywords.only(vm, [id!("category")])?;
    let message = message.cast::<RString>().ok_or_else(|| wrong_type(message, "String"))?;
    crate::encoding::require_ascii_compatible(message.encoding())?;
    match category.and_then(Value::non_nil) {
        Some(category) if !is_enabled(this, category)? => Ok(()),
        _ => super::write_error(vm, message),
    }
}

/// Hands a finished line to `Warning.warn`. `category` is a Symbol or nil.
#[primitive]
pub fn emit_warning(vm: &mut Vm, text: RString, category: Value) -> Result<()> {
    let module = classes::Warning.get().value();
    if !category.is_nil() && !is_enabled(module, category)? {
        return Ok(());
    }
    let handler = module.dispatch_class().lookup(id!("warn"));
    if handler.is_some_and(|found| Signature::of_method(found.method()).arity(true) == 1) {
        return vm.call(module, id!("warn"), &[text.value()]).map(drop);
    }
    let keywords = RHash::from_flat_pairs(vm, &[sym!("category"), category])?;
    vm.call_with(module, id!("warn"), &Args::new(&[text.value(), keywords.value()]).with_keywords(true)).map(drop)
}

/// Appends each message as a line, and those in Arrays too.
fn append_lines(vm: &mut Vm, text: RString, messages: &[Value]) -> Result<()> {
    for message in messages {
        if let Some(list) = message.try_array(vm)? {
            let append = |vm: &mut Vm| append_lines(vm, text, &list.to_values()?);
            if vm.guard_recursion(id!("warn"), *message, Value::NIL, append)?.is_none() {
                text.builder().append(b"[...]\n")?;
            }
        } else {
            let line = vm.to_s(*message)?;
            text.builder().concat(line)?;
            text.builder().append(if line.bytes().ends_with(b"\n") { b"" } else { b"\n" })?;
        }
    }
    Ok(())
}

/// `path:line: warning: ` for the caller that is `level` frames out, not counting the runtime's own files.
fn prefix(level: usize) -> Vec<u8> {
    let callers = Backtrace::unabridged(1);
    let places = callers.0.iter().filter_map(|location| Some((location.path()?, location.line())));
    match places.skip(level).find(|(path, _)| !path.bytes().starts_with(b"<internal:")) {
        Some((path, line)) => [path.bytes(), format!(":{line}: warning: ").as_bytes()].concat(),
        None => b"warning: ".to_vec(),
    }
}

#[method(Kernel, module_function)]
fn warn(vm: &mut Vm, this: Value, messages: &[Value], keywords: Keywords) -> Result<()> {
    let [level, category] = keywords.only(vm, [id!("uplevel"), id!("category")])?.map(|it| it.and_then(Value::non_nil));
    if VERBOSE.get().is_nil() || messages.is_empty() {
        return Ok(());
    }
    let start = match level.map(|level| level.to::<i64>(vm)).transpose()? {
        Some(level @ ..0) => raise!(ArgumentError, "negative level ({level})"),
        level => level.map(|level| prefix(level as usize)).unwrap_or_default(),
    };
    let text = RString::utf8(&start);
    append_lines(vm, text, messages)?;
    let category = category.map(|category| category.convert::<Symbol>(vm, "Symbol", id!("to_sym"))).transpose()?;
    match text.len() == start.len() {
        true => Ok(()),
        // An override of `Warning.warn` that calls `super` may arrive here.
        false if this == classes::Warning.get().value() => super::write_error(vm, text),
        false => emit_warning(vm, text, category.into()),
    }
}
