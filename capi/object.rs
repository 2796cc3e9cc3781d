//! Any object: its class and type, copying, freezing, comparing and converting it.

use balas_vm::class::builtin::{BasicObject, Kernel};
use balas_vm::convert::{no_conversion, wrong_result};
use balas_vm::error::{frozen_error, wrong_type};
use balas_vm::value::flags;

use crate::call::arguments;
use crate::module::{to_class, to_mixin, to_module};
use crate::prelude::*;

/// The class name of each `T_` constant.
const TYPE_NAMES: [&str; 0x17] = [
    "",
    "Object",
    "Class",
    "Module",
    "Float",
    "String",
    "Regexp",
    "Array",
    "Hash",
    "Struct",
    "Integer",
    "File",
    "Data",
    "MatchData",
    "Complex",
    "Rational",
    "",
    "nil",
    "true",
    "false",
    "Symbol",
    "Integer",
    "undef",
];

fn has_type(value: Value, wanted: c_int) -> bool {
    value.value_type() as c_int == wanted
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_type(value: Value, wanted: c_int) {
    if !has_type(value, wanted) || (value.has_type(Type::Data) && value.has_flag(flags::TYPED_DATA)) {
        rb_unexpected_type(value, wanted);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_unexpected_type(value: Value, wanted: c_int) -> ! {
    fail(|_| Ok(wrong_type(value, TYPE_NAMES.get(wanted as usize).unwrap_or(&"unknown"))))
}

/// `None` if there is no such method.
fn convert(
    vm: &mut Vm,
    value: Value,
    wanted: c_int,
    target: Text,
    method: Text,
    allow_nil: bool,
) -> Result<Option<Value>> {
    if has_type(value, wanted) && !(allow_nil && value.has_type(Type::Data)) {
        return Ok(Some(value));
    }
    match vm.try_call(value, method.id(), &[])? {
        Some(result) if !(has_type(result, wanted) || allow_nil && result.is_nil()) => {
            Err(wrong_result(value, result, &target.lossy(), method.id()))
        }
        result => Ok(result),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_convert_type(value: Value, wanted: c_int, target: Text, method: Text) -> Value {
    from_c(|vm| {
        convert(vm, value, wanted, target, method, false)?
            .ok_or_else(|| no_conversion(value, &target.lossy(), method.id()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_convert_type(value: Value, wanted: c_int, target: Text, method: Text) -> Value {
    value_from_c(|vm| convert(vm, value, wanted, target, method, true))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_class(object: Value) -> Value {
    if object.is_hidden() { Value::FALSE } else { object.class().value() }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_classname(object: Value) -> *const c_char {
    crate::module::rb_class2name(object.class())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_singleton_class(object: Value) -> RClass {
    from_c(|_| object.singleton_class())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_is_kind_of(object: Value, module: Value) -> Value {
    object.is_a(from_c(|_| to_module(module))).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_is_instance_of(object: Value, module: Value) -> Value {
    (object.class() == from_c(|_| to_module(module))).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_hide(object: Value) -> Value {
    object.set_class(None);
    object
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_reveal(object: Value, class: Value) -> Value {
    object.set_class(class.cast());
    object
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_alloc(class: Value) -> Value {
    from_c(|vm| to_class(class)?.allocate(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_new_instance(argc: c_int, argv: Items<Value>, class: Value) -> Value {
    rb_class_new_instance_kw(argc, argv, class, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_new_instance_pass_kw(argc: c_int, argv: Items<Value>, class: Value) -> Value {
    rb_class_new_instance_kw(argc, argv, class, crate::call::rb_keyword_given_p())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_new_instance_kw(
    argc: c_int,
    argv: Items<Value>,
    class: Value,
    has_keywords: c_int,
) -> Value {
    let object = rb_obj_alloc(class);
    rb_obj_call_init_kw(object, argc, argv, has_keywords);
    object
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_call_init(object: Value, argc: c_int, argv: Items<Value>) {
    rb_obj_call_init_kw(object, argc, argv, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_call_init_kw(object: Value, argc: c_int, argv: Items<Value>, has_keywords: c_int) {
    from_c(|vm| {
        let args = arguments(vm, argv.first(argc), has_keywords)?.with_block(crate::block::current(vm));
        vm.call_with(object, id!("initialize"), &args)
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_clone(object: Value) -> Value {
    forward(&Kernel, id!("clone"), object, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_dup(object: Value) -> Value {
    forward(&Kernel, id!("dup"), object, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_init_copy(copy: Value, original: Value) -> Value {
    forward(&Kernel, id!("initialize_copy"), copy, &[original])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_freeze(object: Value) -> Value {
    object.freeze()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_freeze_inline(object: Value) {
    object.freeze();
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_freeze_singleton_class(object: Value) {
    object.existing_singleton_class().iter().for_each(|class| class.set_flag(flags::FROZEN, true));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_frozen_p(object: Value) -> Value {
    object.is_frozen().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_frozen(object: Value) {
    from_c(|vm| match object.cast::<RString>() {
        // Being locked is not being frozen.
        Some(string) if !string.has_flag(balas_vm::object::string::LOCKED) => string.check_modifiable(vm),
        _ => object.check_frozen(vm),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_copyable(copy: Value, _original: Value) {
    if !copy.is_immediate() {
        rb_check_frozen(copy)
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_error_frozen_object(object: Value) -> ! {
    fail(|vm| Ok(frozen_error(vm, object)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_error_frozen(what: Text) -> ! {
    fail(|_| Ok(err!(FrozenError, "can't modify frozen {}", what.lossy())))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_id(object: Value) -> Value {
    forward(&BasicObject, id!("__id__"), object, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_memory_id(object: Value) -> Value {
    rb_obj_id(object)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_equal(left: Value, right: Value) -> Value {
    value_from_c(|vm| vm.equal(left, right))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_eql(left: Value, right: Value) -> c_int {
    from_c(|vm| vm.eql(left, right)).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_inspect(object: Value) -> RString {
    from_c(|vm| balas_core::array::text::inspect_element(vm, object))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_any_to_s(object: Value) -> RString {
    object.default_string()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_p(object: Value) {
    from_c(|vm| call_kernel(vm, id!("p"), &[object]));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_extend_object(object: Value, module: Value) {
    from_c(|vm| object.singleton_class()?.mix_in(vm, to_mixin(module)?, false))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_instance_eval(argc: c_int, argv: Items<Value>, object: Value) -> Value {
    crate::block::forward_with_block(&BasicObject, id!("instance_eval"), object, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_instance_exec(argc: c_int, argv: Items<Value>, object: Value) -> Value {
    crate::block::forward_with_block(&BasicObject, id!("instance_exec"), object, argv.first(argc))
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
    object.existing_singleton_class().map_or(object.dispatch_class(), balas_core::module::copy::detached_copy)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_singleton_class_attached(class: RClass, object: Value) {
    if class.is_singleton() {
        class.set_attached(object)
    }
}
