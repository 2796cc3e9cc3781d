//! Parts of CRuby's object model that its headers expose: setting up cells, copying singleton classes, listing constants.

use std::cell::Cell;

use balas_core::module::{constants, copy};
use balas_vm::value::flags;

use crate::prelude::*;
use crate::st::{self, Table};

/// The class of the messages that CRuby formats late. Ours are Strings from the start.
#[unsafe(export_name = "rb_cNameErrorMesg")]
static NAME_ERROR_MESSAGE: Locked<Cell<Option<RClass>>> = Locked::new(Cell::new(None));

#[init]
fn define_classes(_: &mut Vm) -> Result<()> {
    let class = RClass::new_class(Some(classes::Object.get()));
    class.set_name(Some(RString::ascii("NameError::message")), true);
    crate::gc::rb_gc_register_mark_object(class.value());
    NAME_ERROR_MESSAGE.set(Some(class));
    Ok(())
}

/// The type cannot change. Of the other flags, these are C's to set: frozen, and the user bits of its own data.
#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_setup(object: Value, class: Value, wanted: Opaque) -> Value {
    const USER_BITS: u64 = 0xffff_f000;
    let settable = flags::FROZEN | if object.has_type(Type::Data) { USER_BITS } else { 0 };
    object.set_flag(settable & !flags::FROZEN, false);
    object.set_flag(settable & wanted.0 as u64, true);
    object.set_class(class.cast());
    object
}

/// The class for a clone of `object`: its own, or a copy if that is a singleton class.
#[unsafe(no_mangle)]
pub extern "C" fn rb_singleton_class_clone(object: Value) -> RClass {
    object.existing_singleton_class().map_or(object.dispatch_class(), copy::detached_copy)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_singleton_class_attached(class: RClass, object: Value) {
    if class.is_singleton() {
        class.set_attached(object)
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_refinement_new() -> RClass {
    RClass::new_module(classes::Refinement.get())
}

/// `void *`: null, or the names gathered so far.
type NameList = Option<Box<Table>>;

fn gather(module: RClass, names: NameList, inherits: bool) -> NameList {
    let mut names = names.unwrap_or_else(|| st::rb_st_init_numtable());
    for name in constants::constants(module, Some(inherits)).iter().filter_map(Value::cast::<Symbol>) {
        st::rb_st_insert(&mut names, name.id().0 as usize, 0);
    }
    Some(names)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_const_at(module: RClass, names: NameList) -> NameList {
    gather(module, names, false)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_const_of(module: RClass, names: NameList) -> NameList {
    gather(module, names, true)
}

/// Frees the list.
#[unsafe(no_mangle)]
pub extern "C" fn rb_const_list(names: NameList) -> RArray {
    names.iter().flat_map(|names| names.pairs()).map(|(name, _)| Id(name as u32)).collect()
}

/// A name that is no operator, and that neither a variable nor a constant nor a setter could have.
#[unsafe(no_mangle)]
pub extern "C" fn rb_is_junk_id(id: CId) -> c_int {
    use crate::symbol::*;
    let kinds = [rb_is_const_id, rb_is_local_id, rb_is_instance_id, rb_is_class_id, rb_is_global_id, rb_is_attrset_id];
    let name = id.get().name();
    let is_operator = match name.bytes() {
        [only] => only.is_ascii_punctuation(),
        bytes => bytes.iter().all(u8::is_ascii_punctuation) && balas_core::symbol::syntax::is_plain(id.get().symbol()),
    };
    (!is_operator && kinds.iter().all(|is_kind| is_kind(id) == 0)).into()
}

/// Leaves the elements' storage to the collector.
#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_free(array: RArray) {
    from_c(|_| array.builder().replace(RArray::new()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_shared_with_p(array: RArray, other: RArray) -> Value {
    let is_same_storage = array.as_ptr() == other.as_ptr() && array.len() == other.len();
    (is_same_storage && array.has_flag(flags::SHARED) && other.has_flag(flags::SHARED)).into()
}

/// Reads a letter that may follow a regexp literal: its option, and the index of its encoding or -1.
#[unsafe(no_mangle)]
pub extern "C" fn rb_char_to_option_kcode(letter: c_int, option: Out<c_int>, encoding: Out<c_int>) -> c_int {
    use balas_core::regexp::options::{EXTENDED, FIXED_ENCODING, IGNORE_CASE, MULTILINE, NO_ENCODING};
    let (bit, name) = match u8::try_from(letter).unwrap_or(0) {
        b'n' => (NO_ENCODING, "BINARY"),
        b'e' => (FIXED_ENCODING, "EUC-JP"),
        b's' => (FIXED_ENCODING, "Windows-31J"),
        b'u' => (FIXED_ENCODING, "UTF-8"),
        b'i' => (IGNORE_CASE, ""),
        b'x' => (EXTENDED, ""),
        b'm' => (MULTILINE, ""),
        _ => (0, ""),
    };
    option.set(bit as c_int);
    encoding.set(crate::encoding::index_of(Encoding::find(name.as_bytes())));
    if bit == FIXED_ENCODING { 1 } else { bit as c_int }
}

/// From now on Marshal stores an instance of `class` as what `dumper` makes of it, an instance of `old_class`.
#[unsafe(no_mangle)]
pub extern "C" fn rb_marshal_define_compat(
    class: RClass,
    old_class: RClass,
    dumper: extern "C" fn(Value) -> Value,
    loader: extern "C" fn(Value, Value) -> Value,
) {
    from_c(|_| balas_core::marshal::compat::define(class, old_class, dumper, loader))
}
