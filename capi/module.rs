//! Classes, modules and their constants.

use balas_core::module::class::expect_superclass;
use balas_vm::class::builtin::{Class, Module, Object};
use balas_vm::class::constant::{Constant, Reach};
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
fn to_owner(value: Value) -> Result<RClass> {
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
            actual if Value::from(actual) == superclass => Ok(class),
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
        let module = found.cast().filter(|module: &RClass| !module.is_class());
        return module.ok_or_else(|| err!(TypeError, "{} is not a module ({})", path_of(outer, name), found.class()));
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
        let (text, mut module, mut end) = (path.to_string(), Object.get(), 0);
        if text.is_empty() || text.starts_with('#') {
            raise!(ArgumentError, "can't retrieve anonymous class {text}");
        }
        for name in text.split("::") {
            end = text.len().min(end + name.len() + 2);
            let Some(value) = existing(vm, module, balas_vm::symbol::intern(name))? else {
                raise!(ArgumentError, "undefined class/module {}", &text[..end]);
            };
            module = value.cast().ok_or_else(|| err!(TypeError, "{text} does not refer to class/module"))?;
        }
        Ok(module)
    })
}

fn get_constant(module: RClass, name: CId, reach: Reach) -> Value {
    from_c(|vm| {
        let found = module.find_constant(vm, name.get(), reach, true)?;
        Ok(module.use_constant(vm, name.get(), found)?.0)
    })
}

fn has_constant(module: RClass, name: CId, reach: Reach) -> c_int {
    Value::from(from_c(|vm| module.find_constant(vm, name.get(), reach, false)).is_some()).bits() as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_get(module: RClass, name: CId) -> Value {
    get_constant(module, name, Reach::Everywhere)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_get_from(module: RClass, name: CId) -> Value {
    get_constant(module, name, Reach::Qualified)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_get_at(module: RClass, name: CId) -> Value {
    get_constant(module, name, Reach::Own)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_defined(module: RClass, name: CId) -> c_int {
    has_constant(module, name, Reach::Everywhere)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_defined_from(module: RClass, name: CId) -> c_int {
    has_constant(module, name, Reach::Qualified)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_defined_at(module: RClass, name: CId) -> c_int {
    has_constant(module, name, Reach::Own)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_set(module: Value, name: CId, value: Value) {
    from_c(|vm| match module.cast::<RClass>() {
        Some(module) => module.set_constant(vm, name.get(), value),
        None => raise!(TypeError, "no class/module to define constant {}", name.get().symbol()),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_const(module: RClass, name: Text, value: Value) {
    if crate::symbol::rb_is_const_id(name.id().into()) == 0 {
        from_c(|vm| vm.warn(&format!("rb_define_const: invalid name '{}' for constant", name.lossy())));
    }
    if !value.is_immediate() {
        rb_gc_register_mark_object(value);
    }
    rb_const_set(module.value(), name.id().into(), value);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_global_const(name: Text, value: Value) {
    rb_define_const(Object.get(), name, value)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_deprecate_constant(module: Value, name: Text) {
    from_c(|vm| {
        let module = to_owner(module)?;
        module.check_modifiable(vm)?;
        let Some(constant) = module.own_constant(name.id()) else {
            raise!(NameError, "constant {module}::{} not defined", name.lossy())
        };
        module.store_constant(name.id(), Constant { is_deprecated: true, ..constant });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_const_remove(module: RClass, name: CId) -> Value {
    from_c(|vm| balas_core::module::constants::remove(vm, module, name.get().symbol()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_remove_const(module: RClass, name: Value) -> Value {
    forward(&Module, id!("remove_const"), module, &[name])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_constants(argc: c_int, argv: Items<Value>, module: RClass) -> Value {
    forward(&Module, id!("constants"), module, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_autoload_p(module: RClass, name: CId) -> Value {
    forward(&Module, id!("autoload?"), module, &[name.value()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_autoload_load(module: RClass, name: CId) -> Value {
    let is_pending = rb_autoload_p(module, name).is_truthy();
    (is_pending && from_c(|vm| module.find_constant(vm, name.get(), Reach::Own, true)).is_some()).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_clear_constant_cache_for_id(name: CId) {
    balas_vm::class::constant::changed(name.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_init_copy(copy: RClass, original: Value) -> RClass {
    from_c(|vm| original.to(vm).and_then(|original| balas_core::module::copy::initialize_copy(vm, copy, original)))
}
