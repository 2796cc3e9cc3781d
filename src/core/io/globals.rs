//! The standard streams, and the global variables that input and output read.

use std::cell::Cell;

use balas_vm::class::constant::HAS_RACTORS;
use balas_vm::env::Special;
use balas_vm::global::{self, Global};
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

use super::{RIo, mode};

/// The storage of a global that C knows as a plain variable, and may assign: Vim redirects its output so.
pub type Exported = Locked<Cell<Value>>;

macro_rules! exported {
    ($($name:ident),*) => {
        $(
            #[unsafe(no_mangle)]
            pub static $name: Exported = Locked::new(Cell::new(Value::NIL));
        )*

        fn mark_exported() {
            $($name.get().trace();)*
        }
    };
}

exported!(rb_stdin, rb_stdout, rb_stderr, rb_rs, rb_default_rs, rb_output_rs, rb_fs, rb_output_fs);

/// Gives Ruby names to an [`Exported`] variable. `admit` checks a new value, and returns what to store.
macro_rules! define_exported {
    ($names:expr, $variable:path, $admit:path) => {{
        let set: balas_vm::global::Setter = |vm, _, name, value| $admit(vm, name, value).map(|it| $variable.set(it));
        let global = balas_vm::global::define($names[0], |_, _| Ok($variable.get()), Some(set));
        $names[1..].iter().for_each(|name| balas_vm::global::bind(balas_vm::symbol::intern(name), global));
    }};
}
pub(crate) use define_exported;

static ORIGINALS: Root<Option<(RIo, RString)>> = Root::new(None);

/// `$.`.
pub static LAST_LINE_NUMBER: Locked<Cell<i32>> = Locked::new(Cell::new(0));

#[inline]
fn originals() -> (RIo, RString) {
    ORIGINALS.get().expect("the IO globals are defined at boot")
}

/// The running Ractor, unless it is the main one.
#[inline]
fn other_ractor() -> Option<Value> {
    if HAS_RACTORS.get() { crate::thread::current().ractor.get().non_nil() } else { None }
}

/// Defines a standard stream's variable, which each Ractor may set for itself. `$read` gives its value.
macro_rules! standard_stream_variable {
    ($read:ident, $define:ident, $names:expr, $main:path, $own:literal, $admit:path) => {
        #[inline]
        pub fn $read() -> Value {
            other_ractor().and_then(|ractor| ractor.ivar(id!($own)).non_nil()).unwrap_or($main.get())
        }

        fn $define() {
            let set: global::Setter = |vm, _, name, value| {
                let value = $admit(vm, name, value)?;
                match other_ractor() {
                    Some(ractor) => balas_vm::ivar::store(ractor, id!($own), value),
                    None => $main.set(value),
                }
                Ok(())
            };
            let variable = global::define($names[0], |_, _| Ok($read()), Some(set));
            $names[1..].iter().for_each(|name| global::bind(intern(name), variable));
        }
    };
}

standard_stream_variable!(stdin, define_stdin, ["$stdin"], rb_stdin, "%stdin", admit_anything);
standard_stream_variable!(stdout, define_stdout, ["$stdout", "$>"], rb_stdout, "%stdout", admit_output);
standard_stream_variable!(stderr, define_stderr, ["$stderr"], rb_stderr, "%stderr", admit_output);

pub fn original_stderr() -> RIo {
    originals().0
}

/// `$/`.
pub fn record_separator() -> Value {
    rb_rs.get()
}

/// What `$/` is at the start.
pub fn default_record_separator() -> RString {
    originals().1
}

/// `$\`.
pub fn output_record_separator() -> Value {
    rb_output_rs.get()
}

/// `$,`.
pub fn field_separator() -> Value {
    rb_output_fs.get()
}

/// Defines a variable that has a stored value and these names.
pub fn define_stored(names: &[&str], value: impl Into<Value>, set: Option<global::Setter>) -> Global {
    let global = global::define(names[0], global::stored, set);
    global.stored.set(value.into());
    names[1..].iter().for_each(|name| global::bind(intern(name), global));
    global
}

fn admit_anything(_: &mut Vm, _: Id, value: Value) -> Result<Value> {
    Ok(value)
}

fn admit_output(vm: &mut Vm, name: Id, value: Value) -> Result<Value> {
    if !vm.responds_to(value, id!("write"), false)? {
        raise!(TypeError, "{} must have write method, {} given", name.symbol(), value.class());
    }
    Ok(value)
}

fn admit_separator(vm: &mut Vm, name: Id, value: Value) -> Result<Value> {
    if !value.is_nil() {
        if !value.is::<RString>() {
            raise!(TypeError, "value of {} must be String", name.symbol());
        }
        vm.warn_deprecated(&format!("non-nil '{}' is deprecated", name.symbol()))?;
    }
    Ok(value)
}

/// Keeps a frozen plain String, so that reading need not guard against changes to it.
fn admit_record_separator(vm: &mut Vm, name: Id, value: Value) -> Result<Value> {
    let is_bare =
        |text: &RString| text.dispatch_class() == classes::String.get() && balas_vm::ivar::names(value).is_empty();
    let kept = value.cast::<RString>().map_or(value, |text| match text.is_frozen() && is_bare(&text) {
        true => value,
        false => text.dup().freeze(),
    });
    admit_separator(vm, name, kept)
}

fn standard_stream(name: &str, fd: i32, bits: i32) -> RIo {
    let io = RIo::over(classes::IO.get(), fd, bits | mode::EXTERNAL);
    io.state().note_if_terminal();
    io.state().path.set(RString::binary(format!("<{name}>")).freeze());
    classes::Object.get().insert_constant(intern(name), io);
    io
}

pub(super) fn define() {
    let output = mode::WRITABLE | mode::SIGNAL_ON_EPIPE;
    balas_vm::heap::add_root_marker(mark_exported);
    rb_stdin.set(standard_stream("STDIN", 0, mode::READABLE).value());
    rb_stdout.set(standard_stream("STDOUT", 1, output).value());
    let original_stderr = standard_stream("STDERR", 2, output | mode::SYNC);
    let newline = RString::interned(b"\n", Encoding::US_ASCII);
    ORIGINALS.set(Some((original_stderr, newline)));
    rb_stderr.set(original_stderr.value());
    rb_rs.set(newline.value());
    rb_default_rs.set(newline.value());
    define_stdin();
    define_stdout();
    define_stderr();
    define_exported!(["$/", "$-0"], rb_rs, admit_record_separator);
    define_exported!(["$\\"], rb_output_rs, admit_separator);
    define_exported!(["$,"], rb_output_fs, admit_separator);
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
