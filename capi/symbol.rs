//! Symbols and IDs.

use balas_core::module::spelling::{is_constant_name, is_identifier, is_variable_name};
use balas_vm::error::wrong_type;

use crate::prelude::*;
use crate::string::Variable;

fn intern(bytes: &[u8], encoding: Encoding) -> CId {
    if bytes.is_ascii() {
        Symbol::new(bytes, encoding).id().into()
    } else {
        rb_intern_str(RString::new(bytes, encoding))
    }
}

fn checked(value: Value) -> Symbol {
    from_c(|_| value.cast().ok_or_else(|| wrong_type(value, "Symbol")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_intern(name: Text) -> CId {
    name.id().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_intern2(name: Chars<c_char>, length: c_long) -> CId {
    intern(name.first(length), Encoding::BINARY)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_intern3(name: Chars<c_char>, length: c_long, encoding: CEncoding) -> CId {
    intern(name.first(length), encoding.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_intern_str(name: RString) -> CId {
    rb_to_id(name.value())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_to_id(name: Value) -> CId {
    from_c(|vm| name.to::<Id>(vm)).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_to_symbol(name: Value) -> Value {
    value_from_c(|vm| name.to::<Symbol>(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_str_intern(name: RString) -> Value {
    rb_to_symbol(name.value())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_id2sym(id: CId) -> Value {
    id.value()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_sym2id(symbol: Value) -> CId {
    checked(symbol).id().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_sym2str(symbol: Value) -> RString {
    checked(symbol).name()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_sym_to_s(symbol: Value) -> RString {
    rb_sym2str(symbol).dup()
}

fn name_of(id: CId) -> Option<RString> {
    Symbol::from_number(id.optional()?.0.into()).map(Symbol::name)
}

/// False for a number that is no ID.
#[unsafe(no_mangle)]
pub extern "C" fn rb_id2str(id: CId) -> Value {
    name_of(id).map_or(Value::FALSE, RString::value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_id2name(id: CId) -> *const c_char {
    name_of(id).map_or(std::ptr::null(), |name| name.as_ptr().cast())
}

/// The symbol of this name, if it exists. A name that none could have is an error.
fn find(name: &[u8], encoding: Encoding) -> Option<Symbol> {
    Symbol::find(name, encoding).or_else(|| {
        let is_broken = encoding.scan(name) == CodeRange::Broken;
        is_broken.then(|| from_c(|vm| RString::new(name, encoding).value().to(vm)))
    })
}

/// The symbol that a variable names, if it exists. The variable is left holding a Symbol or a String.
fn existing(variable: Variable) -> Option<Symbol> {
    let name = variable.get()?;
    name.cast().or_else(|| {
        let string = from_c(|vm| match name.try_string(vm)? {
            Some(string) => Ok(string),
            None => raise!(TypeError, "{} is not a symbol nor a string", vm.inspect(name)?),
        });
        variable.set(string.value());
        find(string.bytes(), string.encoding())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_id(name: Variable) -> CId {
    existing(name).and_then(Symbol::existing_id).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_symbol(name: Variable) -> Value {
    existing(name).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_id_cstr(name: Chars<c_char>, length: c_long, encoding: CEncoding) -> CId {
    find(name.first(length), encoding.get()).and_then(Symbol::existing_id).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_symbol_cstr(name: Chars<c_char>, length: c_long, encoding: CEncoding) -> Value {
    find(name.first(length), encoding.get()).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_sym_all_symbols() -> Value {
    forward_to_class(&classes::Symbol, id!("all_symbols"), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_id_attrset(id: CId) -> CId {
    let name = id.get().name();
    match name.bytes() {
        _ if rb_is_attrset_id(id) != 0 => id,
        operator if operator != b"[]" && is_operator(name) => {
            fail(|_| Ok(err!(NameError, "cannot make operator ID :{name} attrset").with(id!("%name"), id.get())))
        }
        stem => intern(&[stem, b"="].concat(), name.encoding()),
    }
}

fn is_operator(name: RString) -> bool {
    name.bytes().first().is_some_and(|first| first.is_ascii_punctuation() && !b"_@$".contains(first))
        && is_plain(name.bytes(), name.encoding()) != 0
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_is_const_id(id: CId) -> c_int {
    is_constant_name(id.get().name()).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_is_local_id(id: CId) -> c_int {
    (is_identifier(id.get().name()) && !is_constant_name(id.get().name())).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_is_instance_id(id: CId) -> c_int {
    is_variable_name(id.get().name(), "@").into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_is_class_id(id: CId) -> c_int {
    is_variable_name(id.get().name(), "@@").into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_is_global_id(id: CId) -> c_int {
    (id.get().bytes().starts_with(b"$") && balas_core::symbol::is_plain(id.get().symbol())).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_is_attrset_id(id: CId) -> c_int {
    let name = id.get().name();
    let is_settable = |stem: &[u8]| {
        stem == b"[]" || (is_plain(stem, name.encoding()) != 0 && !is_operator(RString::new(stem, name.encoding())))
    };
    name.bytes().strip_suffix(b"=").is_some_and(is_settable).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_symname2_p(name: Chars<c_char>, length: c_long, encoding: CEncoding) -> c_int {
    is_plain(name.first(length), encoding.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enc_symname_p(name: Text, encoding: CEncoding) -> c_int {
    is_plain(name.bytes(), encoding.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_symname_p(name: Text) -> c_int {
    is_plain(name.bytes(), Encoding::BINARY)
}

/// Whether a Symbol of this name is written without quotes.
fn is_plain(name: &[u8], encoding: Encoding) -> c_int {
    (encoding.scan(name) != CodeRange::Broken && balas_core::symbol::is_plain(Symbol::new(name, encoding))).into()
}

/// A name that is no operator, and that neither a variable nor a constant nor a setter could have.
#[unsafe(no_mangle)]
pub extern "C" fn rb_is_junk_id(id: CId) -> c_int {
    let kinds = [rb_is_const_id, rb_is_local_id, rb_is_instance_id, rb_is_class_id, rb_is_global_id, rb_is_attrset_id];
    let name = id.get().name();
    let is_operator = match name.bytes() {
        [only] => only.is_ascii_punctuation(),
        bytes => bytes.iter().all(u8::is_ascii_punctuation) && balas_core::symbol::syntax::is_plain(id.get().symbol()),
    };
    (!is_operator && kinds.iter().all(|is_kind| is_kind(id) == 0)).into()
}
