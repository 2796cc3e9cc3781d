//! The standard streams, and the global variables that input and output read.

use std::cell::Cell;

use balas_vm::env::Special;
use balas_vm::global::{self, Global};
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

use super::{RIo, mode};

#[derive(Clone, Copy, Trace)]
struct Globals {
    stdin: Global,
    stdout: Global,
    stderr: Global,
    record_separator: Global,
    output_record_separator: Global,
    field_separator: Global,
    newline: RString,
    original_stderr: RIo,
}

static GLOBALS: Root<Option<Globals>> = Root::new(None);

/// `$.`.
pub static LAST_LINE_NUMBER: Locked<Cell<i32>> = Locked::new(Cell::new(0));

#[inline]
fn globals() -> Globals {
    GLOBALS.get().expect("the IO globals are defined at boot")
}

pub fn stdin() -> Value {
    globals().stdin.stored.get()
}

pub fn stdout() -> Value {
    globals().stdout.stored.get()
}

pub fn stderr() -> Value {
    globals().stderr.stored.get()
}

pub fn original_stderr() -> RIo {
    globals().original_stderr
}

/// `$/`.
pub fn record_separator() -> Value {
    globals().record_separator.stored.get()
}

/// What `$/` is at the start.
pub fn default_record_separator() -> RString {
    globals().newline
}

/// `$\`.
pub fn output_record_separator() -> Value {
    globals().output_record_separator.stored.get()
}

/// `$,`.
pub fn field_separator() -> Value {
    globals().field_separator.stored.get()
}

/// Defines a variable that has a stored value and these names.
pub fn define_stored(names: &[&str], value: impl Into<Value>, set: Option<global::Setter>) -> Global {
    let global = global::define(names[0], global::stored, set);
    global.stored.set(value.into());
    names[1..].iter().for_each(|name| global::bind(intern(name), global));
    global
}

fn set_output(vm: &mut Vm, global: Global, name: Id, value: Value) -> Result<()> {
    if !vm.responds_to(value, id!("write"), false)? {
        raise!(TypeError, "{} must have write method, {} given", name.symbol(), value.class());
    }
    global.stored.set(value);
    Ok(())
}

fn set_separator(vm: &mut Vm, global: Global, name: Id, value: Value) -> Result<()> {
    if !value.is_nil() {
        if !value.is::<RString>() {
            raise!(TypeError, "value of {} must be String", name.symbol());
        }
        vm.warn_deprecated(&format!("non-nil '{}' is deprecated", name.symbol()))?;
    }
    global.stored.set(value);
    Ok(())
}

/// Keeps a frozen plain String, so that reading need not guard against changes to it.
fn set_record_separator(vm: &mut Vm, global: Global, name: Id, value: Value) -> Result<()> {
    let is_bare =
        |text: &RString| text.dispatch_class() == classes::String.get() && balas_vm::ivar::names(value).is_empty();
    let kept = value.cast::<RString>().map_or(value, |text| match text.is_frozen() && is_bare(&text) {
        true => value,
        false => text.dup().freeze(),
    });
    set_separator(vm, global, name, kept)
}

fn standard_stream(name: &str, fd: i32, bits: i32) -> RIo {
    let io = RIo::over(classes::IO.get(), fd, bits | mode::EXTERNAL);
    io.state().note_if_terminal();
    io.state().path.set(RString::ascii(format!("<{name}>")).freeze());
    classes::Object.get().insert_constant(intern(name), io);
    io
}

pub(super) fn define() {
    let output = mode::WRITABLE | mode::SIGNAL_ON_EPIPE;
    let original_stderr = standard_stream("STDERR", 2, output | mode::SYNC);
    let newline = RString::interned(b"\n", Encoding::US_ASCII);
    let store: global::Setter = |_, global, _, value| {
        global.stored.set(value);
        Ok(())
    };
    GLOBALS.set(Some(Globals {
        stdin: define_stored(&["$stdin"], standard_stream("STDIN", 0, mode::READABLE), Some(store)),
        stdout: define_stored(&["$stdout", "$>"], standard_stream("STDOUT", 1, output), Some(set_output)),
        stderr: define_stored(&["$stderr"], original_stderr, Some(set_output)),
        record_separator: define_stored(&["$/", "$-0"], newline, Some(set_record_separator)),
        output_record_separator: define_stored(&["$\\"], Value::NIL, Some(set_separator)),
        field_separator: define_stored(&["$,"], Value::NIL, Some(set_separator)),
        newline,
        original_stderr,
    }));
    global::define(
        "$_",
        |vm, _| Ok(vm.special(Special::LastLine)),
        Some(|vm, _, _, line| {
            vm.set_special(Special::LastLine, line);
            Ok(())
        }),
    );
}

/// Sets the caller's `$_`.
#[primitive]
pub fn set_last_line(vm: &mut Vm, line: Value) -> Value {
    vm.set_special(Special::LastLine, line);
    line
}

#[primitive]
fn last_line_string(vm: &mut Vm) -> Result<RString> {
    let line = vm.special(Special::LastLine);
    line.cast()
        .ok_or_else(|| err!(TypeError, "$_ value need to be String ({} given)", balas_vm::convert::type_name(line)))
}
