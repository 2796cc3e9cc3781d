//! The Encoding class: one frozen object for each encoding, lookup by name, and the process's defaults.

pub mod converter;
pub mod transcode;

use std::cell::Cell;
use std::ffi::CStr;

use balas_vm::convert::Nilable;
pub use balas_vm::object::string::{require_ascii_compatible, shown};
use balas_vm::prelude::*;
use balas_vm::symbol::intern;

#[derive(Trace)]
pub struct Described {
    index: u8,
    name: RString,
}

data_type!(Described, "encoding");

static OBJECTS: Root<[Value; Encoding::LIMIT]> = Root::new([Value::NIL; Encoding::LIMIT]);
static EXTERNAL: Locked<Cell<Option<Encoding>>> = Locked::new(Cell::new(None));
static INTERNAL: Locked<Cell<Option<Encoding>>> = Locked::new(Cell::new(None));
static LOCALE: Locked<Cell<Option<Encoding>>> = Locked::new(Cell::new(None));

#[init]
fn define_encodings(_: &mut Vm) -> Result<()> {
    let class = classes::Encoding.get();
    class.set_allocator(Allocator::None);
    class.singleton_class()?.undefine(id!("new"));
    class.insert_constant(id!("UNICODE_VERSION"), frozen_name(balas_encoding::UNICODE_VERSION));
    Encoding::all().for_each(publish);
    Ok(())
}

/// Makes the Encoding object and its constants.
pub fn publish(encoding: Encoding) {
    let name = RString::interned(encoding.name().as_bytes(), Encoding::US_ASCII);
    let object = Data::new(classes::Encoding.get(), Described { index: encoding.index(), name }).value().freeze();
    object.set_flag(balas_vm::value::flags::SHAREABLE, true);
    OBJECTS.with(|objects| objects[usize::from(encoding.index())] = object);
    fixed_names(encoding).for_each(|name| define_constants(name, object));
}

/// A name gives a constant in upper case, and a capitalized one if it has a capital. One that starts with a digit gives none.
pub fn define_constants(name: &str, object: Value) {
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        return;
    }
    let mut constant = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    constant[..1].make_ascii_uppercase();
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        classes::Encoding.get().insert_constant(intern(&constant), object);
    }
    if constant.bytes().any(|byte| byte.is_ascii_lowercase()) {
        constant.make_ascii_uppercase();
        classes::Encoding.get().insert_constant(intern(&constant), object);
    }
}

fn fixed_names(encoding: Encoding) -> impl Iterator<Item = &'static str> {
    [encoding.name()].into_iter().chain(encoding.aliases().iter().copied())
}

/// The names that follow the process's settings, with what each stands for now.
fn moving_names() -> [(&'static str, Option<Encoding>); 4] {
    let external = Some(default_external());
    [("locale", Some(locale())), ("external", external), ("filesystem", external), ("internal", default_internal())]
}

/// The Encoding object.
#[inline]
pub fn object(encoding: Encoding) -> Value {
    OBJECTS.with(|objects| objects[usize::from(encoding.index())])
}

/// The encoding that an Encoding object stands for.
#[inline]
pub fn from_object(value: Value) -> Option<Encoding> {
    Encoding::from_index(value.cast::<Data<Described>>()?.index)
}

/// The encoding of a String, a Symbol or a Regexp, or the one that an Encoding object stands for.
pub fn of(value: Value) -> Option<Encoding> {
    use balas_vm::object::string::{ENCODING, ENCODING_SHIFT};
    match value.value_type() {
        Type::String | Type::Regexp => Encoding::from_index(((value.flags() & ENCODING) >> ENCODING_SHIFT) as u8),
        Type::Symbol => value.cast::<Symbol>().map(|symbol| symbol.name().encoding()),
        _ => from_object(value),
    }
}

/// Looks up a name, an alias, or one of "locale", "external", "filesystem" and "internal".
pub fn named(name: &[u8]) -> Option<Encoding> {
    Encoding::find(name)
        .or_else(|| moving_names().into_iter().find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(name))?.1)
}

/// The encoding that an Encoding object or a name stands for; otherwise the name.
pub fn try_find(vm: &mut Vm, value: Value) -> Result<Result<Encoding, RString>> {
    if let Some(encoding) = from_object(value) {
        return Ok(Ok(encoding));
    }
    let name: RString = value.to(vm)?;
    if !name.encoding().is_ascii_compatible() {
        raise!(ArgumentError, "invalid encoding name (non ASCII)");
    }
    if name.bytes().contains(&0) {
        raise!(ArgumentError, "invalid encoding name (NUL byte)");
    }
    Ok(named(name.bytes()).ok_or(name))
}

/// The encoding that an Encoding object or a name stands for, or an ArgumentError.
pub fn find(vm: &mut Vm, value: Value) -> Result<Encoding> {
    try_find(vm, value)?.or_else(|name| {
        if is_internal(name) {
            return Ok(Encoding::BINARY);
        }
        raise!(ArgumentError, "unknown encoding name - {name}")
    })
}

fn is_internal(name: RString) -> bool {
    name.bytes().eq_ignore_ascii_case(b"internal")
}

pub fn default_external() -> Encoding {
    EXTERNAL.get().unwrap_or_else(locale)
}

pub fn default_internal() -> Option<Encoding> {
    INTERNAL.get()
}

pub fn set_default_external(encoding: Encoding) {
    EXTERNAL.set(Some(encoding));
}

pub fn set_default_internal(encoding: Option<Encoding>) {
    INTERNAL.set(encoding);
}

/// The encoding of `inspect`'s results.
pub fn for_inspect() -> Encoding {
    Some(default_internal().unwrap_or_else(default_external))
        .filter(|encoding| encoding.is_ascii_compatible())
        .unwrap_or(Encoding::US_ASCII)
}

/// The encoding of the C library's locale, which `setlocale` must have chosen before the first call.
pub fn locale() -> Encoding {
    LOCALE.get().unwrap_or_else(|| {
        let encoding = Encoding::find(charmap().bytes()).unwrap_or(Encoding::UTF_8);
        LOCALE.set(Some(encoding));
        encoding
    })
}

pub fn charmap() -> RString {
    // SAFETY: `nl_langinfo` always returns a C string, which is copied before the locale can change.
    RString::ascii(unsafe { CStr::from_ptr(libc::nl_langinfo(libc::CODESET)) }.to_bytes())
}

/// `Encoding.compatible?`.
pub fn compatible(first: Value, second: Value) -> Option<Encoding> {
    let (mine, theirs) = (of(first)?, of(second)?);
    let strings = (first.cast::<RString>(), second.cast::<RString>());
    match strings {
        (Some(first), Some(second)) => first.compatible_encoding(second),
        (_, Some(second)) if second.is_empty() => Some(mine),
        _ if mine == theirs => Some(mine),
        _ if !mine.is_ascii_compatible() || !theirs.is_ascii_compatible() => None,
        (_, None) if theirs == Encoding::US_ASCII => Some(mine),
        (None, _) if mine == Encoding::US_ASCII => Some(theirs),
        (Some(string), None) | (None, Some(string)) => string.is_ascii_only().then_some(theirs),
        (None, None) => None,
    }
}

/// A parameter that takes an Encoding object or a name.
#[derive(Clone, Copy)]
pub struct Chosen(pub Encoding);

impl FromValue for Chosen {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        find(vm, value).map(Self)
    }
}

fn frozen_name(name: &str) -> RString {
    RString::interned(name.as_bytes(), Encoding::US_ASCII)
}

#[primitive]
fn encoding_object(index: i32) -> Option<Value> {
    Encoding::from_index(index as u8).map(object)
}

#[method(Encoding, "name", "to_s")]
fn name(encoding: Data<Described>) -> RString {
    encoding.name
}

#[method(Encoding)]
fn names(Chosen(encoding): Chosen) -> RArray {
    let moving = moving_names().into_iter().filter(|(_, now)| *now == Some(encoding)).map(|(name, _)| name);
    fixed_names(encoding).chain(moving).map(frozen_name).collect()
}

#[method(Encoding)]
fn inspect(Chosen(encoding): Chosen) -> RString {
    RString::ascii(format!("#<Encoding:{}{}>", shown(encoding), if encoding.is_dummy() { " (dummy)" } else { "" }))
}

#[method(Encoding, "dummy?")]
fn is_dummy(Chosen(encoding): Chosen) -> bool {
    encoding.is_dummy()
}

#[method(Encoding, "ascii_compatible?")]
fn is_ascii_compatible(Chosen(encoding): Chosen) -> bool {
    encoding.is_ascii_compatible()
}

#[method(Encoding, "_dump")]
fn dump(encoding: Data<Described>, _depth: Option<Value>) -> RString {
    encoding.name
}

#[method(Encoding, "_load", singleton)]
fn load(_: Value, name: Value) -> Value {
    name
}

#[method(Encoding, singleton)]
fn list(_: Value) -> RArray {
    Encoding::all().map(object).collect()
}

#[method(Encoding, singleton)]
fn name_list(_: Value) -> RArray {
    Encoding::all().flat_map(fixed_names).chain(moving_names().map(|(name, _)| name)).map(frozen_name).collect()
}

#[method(Encoding, singleton)]
fn aliases(vm: &mut Vm, _: Value) -> Result<RHash> {
    let fixed = Encoding::all().flat_map(|encoding| encoding.aliases().iter().map(move |alias| (*alias, encoding)));
    let aliases = RHash::new();
    for (alias, encoding) in fixed.chain(moving_names().into_iter().filter_map(|(name, now)| Some((name, now?)))) {
        aliases.insert(vm, frozen_name(alias).value(), frozen_name(encoding.name()).value())?;
    }
    Ok(aliases)
}

#[method(Encoding, "find", singleton)]
fn find_object(vm: &mut Vm, _: Value, name: Value) -> Result<Option<Value>> {
    match try_find(vm, name)? {
        Ok(encoding) => Ok(Some(object(encoding))),
        Err(name) if is_internal(name) => Ok(None),
        Err(name) => raise!(ArgumentError, "unknown encoding name - {name}"),
    }
}

#[method(Encoding, "compatible?", singleton)]
fn compatible_object(_: Value, first: Value, second: Value) -> Option<Value> {
    compatible(first, second).map(object)
}

#[method(Encoding, "default_external", singleton)]
fn default_external_object(_: Value) -> Value {
    object(default_external())
}

#[method(Encoding, "default_internal", singleton)]
fn default_internal_object(_: Value) -> Option<Value> {
    default_internal().map(object)
}

#[method(Encoding, "default_external=", singleton)]
fn assign_default_external(vm: &mut Vm, _: Value, encoding: Value) -> Result<Value> {
    vm.warn_verbose("setting Encoding.default_external")?;
    if encoding.is_nil() {
        raise!(ArgumentError, "default external can not be nil");
    }
    set_default_external(find(vm, encoding)?);
    Ok(encoding)
}

#[method(Encoding, "default_internal=", singleton)]
fn assign_default_internal(vm: &mut Vm, _: Value, encoding: Value) -> Result<Value> {
    vm.warn_verbose("setting Encoding.default_internal")?;
    set_default_internal(encoding.to::<Nilable<Chosen>>(vm)?.0.map(|chosen| chosen.0));
    Ok(encoding)
}

#[method(Encoding, singleton)]
fn locale_charmap(_: Value) -> RString {
    charmap()
}
