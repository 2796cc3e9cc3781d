//! The `objspace` library. The stock binary reads CRuby's private layouts, so this stands in for it.

mod allocations;
mod graph;

use std::ffi::CStr;

use balas_vm::class::constant::Cref;
use balas_vm::code::RCode;
use balas_vm::env::Env;
use balas_vm::ivar;
use balas_vm::object::data::RData;
use balas_vm::object::hash::Entry;
use balas_vm::object::string::CHILLED;
use balas_vm::prelude::*;
use balas_vm::value::flags::SHARED;

use self::graph::unwrapped;

pub fn load(vm: &mut Vm) -> Result<()> {
    crate::boot::run_builtin(vm, "objspace", include_bytes!("objspace.rb"))
}

fn extent_size(address: usize) -> usize {
    balas_gc::extent(address).map_or(0, |extent| extent.len())
}

#[primitive]
fn object_cell_size(object: Value) -> usize {
    if object.is_immediate() { 0 } else { extent_size(unwrapped(object).bits() as usize) }
}

/// The size of an object's cell and of what it alone owns.
#[primitive]
fn object_size(object: Value) -> usize {
    let object = unwrapped(object);
    if object.is_immediate() || object.has_type(Type::Internal) {
        return object_cell_size(object);
    }
    let cell = object.bits() as usize;
    let buffer = |address: usize| {
        let is_own = !object.has_flag(SHARED) && balas_gc::object_around(address) != Some(cell);
        if is_own { extent_size(address) } else { 0 }
    };
    let variables = size_of::<Value>() * ivar::names(object).len();
    let contents = match object.value_type() {
        Type::Object => return extent_size(cell).max(size_of::<balas_vm::value::Header>() + variables),
        Type::String => object.cast::<RString>().map(|string| buffer(string.as_ptr() as usize)),
        Type::Array => object.cast::<RArray>().map(|array| buffer(array.as_ptr() as usize)),
        Type::Hash => {
            object.cast::<RHash>().map(|hash| (hash.len() * size_of::<Entry>()).saturating_sub(extent_size(cell) / 2))
        }
        Type::Bignum => object.cast::<RBignum>().map(|big| size_of_val(big.get().as_sign_words().1)),
        _ => object.cast().and_then(wrapped_size),
    };
    extent_size(cell) + variables + contents.unwrap_or(0)
}

fn wrapped_size(data: RData) -> Option<usize> {
    let size = data.descriptor()?.size.filter(|_| !data.pointer().is_null())?;
    // SAFETY: the descriptor's functions suit the pointer.
    Some(unsafe { size(data.pointer()) })
}

/// The name of its `T_` constant, without that prefix.
#[primitive]
fn object_type(object: Value) -> String {
    match unwrapped(object).value_type() {
        Type::Internal => "IMEMO".into(),
        other => format!("{other:?}").to_uppercase(),
    }
}

/// CRuby's name for the kind of a wrapped internal cell, or `memo` where it has none.
#[primitive]
fn internal_kind(object: Value) -> Option<String> {
    let cell = Some(unwrapped(object)).filter(|cell| cell.has_type(Type::Internal))?;
    let kinds = [
        (cell.is::<Env>(), "env"),
        (cell.is::<RCode>(), "iseq"),
        (cell.is::<Method>(), "ment"),
        (cell.is::<Cref>(), "cref"),
    ];
    Some(kinds.iter().find(|(is_it, _)| *is_it).map_or("memo", |(_, name)| name).into())
}

/// How many Symbols a collection may free, and how many it may not.
#[primitive]
fn symbol_counts() -> (usize, usize) {
    let mortal = Symbol::all().filter(|symbol| symbol.existing_id().is_none()).count();
    (mortal, Symbol::all().count() - mortal)
}

/// Nil for an immediate.
#[primitive]
fn object_address(object: Value) -> Option<u64> {
    (!object.is_immediate()).then(|| unwrapped(object).bits())
}

#[primitive]
fn object_class(object: Value) -> RClass {
    object.dispatch_class()
}

#[primitive]
fn object_variable_count(object: Value) -> usize {
    ivar::names(object).len()
}

#[primitive]
fn object_is_frozen(object: Value) -> bool {
    object.is_frozen()
}

#[primitive]
fn string_is_chilled(string: RString) -> bool {
    string.has_flag(CHILLED)
}

/// The name in a typed data object's descriptor.
#[primitive]
fn data_type_name(object: Value) -> Option<RString> {
    // SAFETY: a descriptor's name is a C string.
    unwrapped(object)
        .cast::<RData>()?
        .descriptor()
        .map(|descriptor| RString::utf8(unsafe { CStr::from_ptr(descriptor.name) }.to_bytes()))
}
