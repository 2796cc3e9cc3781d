//! What `builtins/argf.rb` needs from the VM: ARGF's hidden state, and the global variables that reflect it.

use balas_vm::prelude::*;
use balas_vm::{global, ivar};

use super::globals::{LAST_LINE_NUMBER, define_stored};

static ARGF: Root<Value> = Root::new(Value::NIL);

#[primitive]
pub fn argf() -> Value {
    ARGF.get()
}

/// Names the class, and makes its one instance that reads ARGV.
#[primitive]
fn install_argf(vm: &mut Vm, class: RClass) -> Result<Value> {
    class.set_name(Some(RString::ascii("ARGF.class")), true);
    ARGF.set(class.new_instance(vm, &Args::new(&[]))?);
    ivar::store(argf(), id!("%argv"), crate::cli::argv().value());
    define_stored(&["$<"], argf(), None);
    global::define("$FILENAME", |vm, _| vm.call(argf(), id!("filename"), &[]), None);
    global::define(
        "$-i",
        |vm, _| vm.call(argf(), id!("inplace_mode"), &[]),
        Some(|vm, _, _, suffix| vm.call(argf(), id!("inplace_mode="), &[suffix]).map(drop)),
    );
    global::define(
        "$.",
        |_, _| Ok(LAST_LINE_NUMBER.get().into()),
        Some(|vm, _, _, number| {
            number.to(vm).map(|number| ivar::store(argf(), id!("%lineno"), set_last_line_number(number).into()))
        }),
    );
    Ok(argf())
}

#[primitive]
fn set_last_line_number(number: i32) -> i32 {
    LAST_LINE_NUMBER.set(number);
    number
}

fn hidden(name: Symbol) -> Id {
    Symbol::new(&[b"%", name.bytes()].concat(), Encoding::US_ASCII).id()
}

#[primitive]
fn argf_state(argf: Value, name: Symbol) -> Value {
    argf.ivar(hidden(name))
}

#[primitive]
fn set_argf_state(vm: &mut Vm, argf: Value, name: Symbol, value: Value) -> Result<Value> {
    argf.set_ivar(vm, hidden(name), value).map(|()| value)
}
