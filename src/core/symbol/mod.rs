//! Symbol's methods, most of which are String's applied to the name.

pub mod syntax;

use std::cmp::Ordering;

use balas_vm::object::string::CHILLED_SYMBOL;
use balas_vm::prelude::*;
pub use syntax::{is_label, is_plain};

use crate::string::{self, case, search, slice};

#[init]
fn remove_new(_: &mut Vm) -> Result<()> {
    classes::Symbol.get().singleton_class().map(|class| class.undefine(id!("new")))
}

#[method(Symbol, singleton)]
fn all_symbols(_: Value) -> RArray {
    // A hidden name, such as an instance variable of a builtin, is no program's business.
    Symbol::all().filter(|symbol| !matches!(symbol.bytes(), [b'%', _, ..])).collect()
}

#[method(Symbol, "==", "===")]
fn equal(symbol: Value, other: Value) -> bool {
    symbol == other
}

#[method(Symbol, "to_s", "id2name")]
pub fn to_s(symbol: Symbol) -> RString {
    symbol.name().code_range();
    let copy = symbol.name().dup();
    copy.set_flag(CHILLED_SYMBOL, true);
    copy
}

#[method(Symbol)]
fn name(symbol: Symbol) -> RString {
    symbol.name()
}

#[method(Symbol, "to_sym", "intern")]
fn to_sym(symbol: Value) -> Value {
    symbol
}

#[method(Symbol)]
fn to_proc(symbol: Symbol) -> RProc {
    RProc::from_symbol(symbol)
}

#[method(Symbol, copies)]
pub fn inspect(symbol: Symbol) -> RString {
    let text = if is_plain(symbol) { symbol.name() } else { string::inspect(symbol.name()) };
    RString::new(&[b":", text.bytes()].concat(), text.encoding())
}

#[method(Symbol, "<=>")]
pub fn compare(symbol: Symbol, other: Value) -> Option<Ordering> {
    other.cast::<Symbol>().map(|other| string::compare(symbol.name(), other.name()))
}

#[method(Symbol)]
fn casecmp(symbol: Symbol, other: Value) -> Option<Ordering> {
    string::compare::compare_ignoring_case(symbol.name(), other.cast::<Symbol>()?.name())
}

#[method(Symbol, "casecmp?", copies)]
fn is_same_ignoring_case(symbol: Symbol, other: Value) -> Result<Option<bool>> {
    other.cast::<Symbol>().map_or(Ok(None), |other| string::compare::equal_ignoring_case(symbol.name(), other.name()))
}

#[method(Symbol, "[]", "slice")]
fn part(vm: &mut Vm, symbol: Symbol, index: Value, count: Option<Value>) -> Result<Option<RString>> {
    slice::slice(vm, symbol.name(), index, count)
}

#[method(Symbol, "length", "size")]
fn length(symbol: Symbol) -> usize {
    string::char_len(symbol.name())
}

#[method(Symbol, "empty?")]
fn is_empty(symbol: Symbol) -> bool {
    symbol.name().is_empty()
}

#[method(Symbol, "start_with?")]
fn starts_with(vm: &mut Vm, symbol: Symbol, prefixes: &[Value]) -> Result<bool> {
    search::starts_with(vm, symbol.name(), prefixes)
}

#[method(Symbol, "end_with?")]
fn ends_with(vm: &mut Vm, symbol: Symbol, suffixes: &[Value]) -> Result<bool> {
    search::ends_with(vm, symbol.name(), suffixes)
}

#[method(Symbol)]
fn encoding(symbol: Symbol) -> Value {
    crate::encoding::object(symbol.name().encoding())
}

#[method(Symbol, "succ", "next", copies)]
fn succ(vm: &mut Vm, symbol: Symbol) -> Result<Symbol> {
    string::to_sym(vm, string::succ(symbol.name()))
}

macro_rules! case_methods {
    ($($name:ident)*) => {$(
        #[method(Symbol, copies)]
        fn $name(vm: &mut Vm, symbol: Symbol, options: &[Value]) -> Result<Symbol> {
            string::to_sym(vm, case::$name(symbol.name(), options)?)
        }
    )*};
}

case_methods!(upcase downcase capitalize swapcase);
