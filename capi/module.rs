//! Classes and modules.

use balas_core::module::class::expect_superclass;
use balas_vm::class::builtin::{Class, Module, Object};
use balas_vm::class::constant::Reach;
use balas_vm::error::wrong_type;

use crate::gc::rb_gc_register_mark_object;
use crate::prelude::*;

#[inline]
pub(crate) fn to_class(value: Value) -> Result<RClass> {
    value.cast().filter(|class: &RClass| class.is_class()).ok_or_else(|| wrong_type(value, "Class"))
}

#[inline]
pub(crate) fn to_module(value: Value) -> Result<RClass> {
    value.cast().ok_or_else(|| err!(TypeError, "class or module required"))
}

/// A class or a module to change.
pub(crate) fn to_owner(value: Value) -> Result<RClass> {
    value.cast().ok_or_else(|| wrong_type(value, "Class"))
}

/// A module that is not a class.
pub(crate) fn to_mixin(value: Value) -> Result<RClass> {
    value.cast().filter(|module: &RClass| !module.is_class()).ok_or_else(|| wrong_type(value, "Module"))
}

fn to_superclass(value: Value) -> Result<RClass> {
    expect_superclass(to_class(value)?.value())
}

fn path_of(outer: RClass, name: Id) -> String {
    if outer == Object.get() { name.symbol().to_string() } else { format!("{outer}::{}", name.symbol()) }
}

/// What `class outer::Name` would reopen, after any autoload.
fn existing(vm: &mut Vm, outer: RClass, name: Id) -> Result<Option<Value>> {
    let reach = if outer == Object.get() { Reach::Everywhere } else { Reach::Own };
    Ok(outer.find_constant(vm, name, reach, true)?.and_then(|(_, constant)| constant.value.defined()))
}

/// C keeps these in statics that it never registers, so they must outlive their constants.
fn immortal(module: RClass) -> RClass {
    rb_gc_register_mark_object(module.value());
    module
}

fn define_class(vm: &mut Vm, outer: RClass, name: Id, superclass: Value) -> Result<RClass> {
    let path = || path_of(outer, name);
    if let Some(found) = existing(vm, outer, name)? {
        let Ok(class) = to_class(found) else { raise!(TypeError, "{} is not a class ({})", path(), found.class()) };
        return match class.superclass() {
            actual if actual.map_or(Value::FALSE, RClass::value) == superclass => Ok(class),
            Some(actual) if outer != Object.get() => raise!(
                TypeError,
                "superclass mismatch for class {} ({actual} is given but was {})",
                path(),
                vm.inspect(superclass)?
            ),
            _ => raise!(TypeError, "superclass mismatch for class {}", path()),
        };
    }
    if superclass == Value::FALSE {
        raise!(ArgumentError, "no super class for '{}'", path());
    }
    let class = RClass::new_class(Some(to_superclass(superclass)?));
    outer.set_constant(vm, name, class.value())?;
    vm.call(superclass, id!("inherited"), &[class.value()]).map(|_| class)
}

fn define_module(vm: &mut Vm, outer: RClass, name: Id) -> Result<RClass> {
    if let Some(found) = existing(vm, outer, name)? {
        return to_mixin(found)
            .map_err(|_| err!(TypeError, "{} is not a module ({})", path_of(outer, name), found.class()));
    }
    let module = rb_module_new();
    outer.set_constant(vm, name, module.value()).map(|()| module)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_class(name: Text, superclass: Value) -> RClass {
    rb_define_class_under(Object.get(), name, superclass)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_class_under(outer: RClass, name: Text, superclass: Value) -> RClass {
    rb_define_class_id_under(outer, name.id().into(), superclass)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_class_id_under(outer: RClass, name: CId, superclass: Value) -> RClass {
    immortal(from_c(|vm| define_class(vm, outer, name.get(), superclass)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_class_id(_name: CId, superclass: Value) -> RClass {
    rb_class_new(if superclass == Value::FALSE { Object.get().value() } else { superclass })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_new(superclass: Value) -> RClass {
    RClass::new_class(Some(from_c(|_| to_superclass(superclass))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_inheritable(superclass: Value) {
    from_c(|_| expect_superclass(superclass));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_module(name: Text) -> RClass {
    rb_define_module_under(Object.get(), name)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_module_under(outer: RClass, name: Text) -> RClass {
    rb_define_module_id_under(outer, name.id().into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_module_id_under(outer: RClass, name: CId) -> RClass {
    immortal(from_c(|vm| define_module(vm, outer, name.get())))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_module_id(_name: CId) -> RClass {
    rb_module_new()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_module_new() -> RClass {
    RClass::new_module(Module.get())
}

fn mix_in(target: Value, module: Value, prepend: bool) {
    from_c(|vm| to_owner(target)?.mix_in(vm, to_mixin(module)?, prepend))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_include_module(target: Value, module: Value) {
    mix_in(target, module, false)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_prepend_module(target: Value, module: Value) {
    mix_in(target, module, true)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_real(class: Value) -> Value {
    class.cast().map_or(class, |class: RClass| class.real().value())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_superclass(class: Value) -> Value {
    value_from_c(|vm| call_builtin(vm, &Class, id!("superclass"), to_class(class)?, &[]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_get_superclass(class: Value) -> Value {
    class.cast().and_then(RClass::superclass).map_or(Value::FALSE, RClass::value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_inherited_p(module: RClass, other: Value) -> Value {
    forward(&Module, id!("<="), module, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_subclasses(class: RClass) -> Value {
    forward(&Class, id!("subclasses"), class, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_attached_object(class: RClass) -> Value {
    forward(&Class, id!("attached_object"), class, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_ancestors(module: RClass) -> Value {
    forward(&Module, id!("ancestors"), module, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_included_modules(module: RClass) -> Value {
    forward(&Module, id!("included_modules"), module, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_include_p(module: RClass, other: Value) -> Value {
    forward(&Module, id!("include?"), module, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_module_eval(argc: c_int, argv: Items<Value>, module: Value) -> Value {
    crate::block::forward_with_block(&Module, id!("module_eval"), module, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_module_exec(argc: c_int, argv: Items<Value>, module: Value) -> Value {
    crate::block::forward_with_block(&Module, id!("module_exec"), module, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_name(module: RClass) -> Value {
    module.name().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_path_cached(module: RClass) -> Value {
    rb_mod_name(module)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_path(module: RClass) -> RString {
    let kind = if module.is_class() { Class.get() } else { module.class() };
    module.name().map_or_else(|| RString::binary(format!("#<{kind}:{:#018x}>", module.bits())), RString::dup)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_name(module: RClass) -> RString {
    rb_class_path(module.real())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class2name(module: RClass) -> *const c_char {
    let module = module.real();
    // The pointer stays valid for as long as the class.
    let name = module.name().or_else(|| module.ivar(id!("%c_name")).cast()).unwrap_or_else(|| {
        let name = rb_class_path(module);
        balas_vm::ivar::store(module.value(), id!("%c_name"), name.value());
        name
    });
    name.as_ptr().cast()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_class_path(module: RClass, outer: RClass, name: Text) {
    rb_set_class_path_string(module, outer, name.id().name())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_set_class_path_string(module: RClass, outer: RClass, name: RString) {
    let path = RString::utf8(path_of(outer, crate::symbol::rb_intern_str(name).get()));
    module.set_name(Some(path.frozen_copy()), outer.has_permanent_name());
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_path2class(path: Text) -> RClass {
    rb_path_to_class(RString::utf8(path.bytes()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_path_to_class(path: RString) -> RClass {
    from_c(|vm| {
        if !path.encoding().is_ascii_compatible() {
            raise!(ArgumentError, "invalid class path encoding (non ASCII)");
        }
        let (bytes, mut module, mut start) = (path.bytes(), Object.get(), 0);
        if bytes.is_empty() || bytes.starts_with(b"#") {
            raise!(ArgumentError, "can't retrieve anonymous class {path}");
        }
        while start < bytes.len() {
            let end = memchr::memmem::find(&bytes[start..], b"::").map_or(bytes.len(), |length| start + length);
            let name = Symbol::find(&bytes[start..end], path.encoding()).and_then(Symbol::existing_id);
            start = bytes.len().min(end + "::".len());
            let Some(value) = name.map_or(Ok(None), |name| existing(vm, module, name))? else {
                raise!(ArgumentError, "undefined class/module {}", String::from_utf8_lossy(&bytes[..start]));
            };
            module = value.cast().ok_or_else(|| err!(TypeError, "{path} does not refer to class/module"))?;
        }
        Ok(module)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_init_copy(copy: RClass, original: Value) -> RClass {
    from_c(|vm| original.to(vm).and_then(|original| balas_core::module::copy::initialize_copy(vm, copy, original)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_refinement_new() -> RClass {
    RClass::new_module(classes::Refinement.get())
}
