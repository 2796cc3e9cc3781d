//! Defining methods, and asking about them.

use balas_core::language::methods;
use balas_core::module::visibility::defining_scope;
use balas_vm::c::CMethod;
use balas_vm::class::builtin::{Kernel, Module};
use balas_vm::error::arity_error;

use crate::prelude::*;

/// A C function that takes the parameters which the arity beside it stands for.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct MethodFunction(*const ());

pub type AllocFunction = Option<unsafe extern "C" fn(RClass) -> Value>;

fn define(owner: RClass, name: Id, function: MethodFunction, arity: c_int, visibility: Visibility) {
    from_c(|vm| {
        if !(-2..=15).contains(&arity) {
            raise!(ArgumentError, "arity out of range: {arity} for -2..15");
        }
        // Whatever it is declared as, it takes any arguments.
        let arity = if function.0 == rb_f_notimplement as *const () { -1 } else { arity };
        // SAFETY: C vouches for the signature, and an extension is never unloaded.
        let body = Body::C(unsafe { CMethod::new(function.0, arity as i8) });
        owner.add_method(vm, Method::create(owner, name, body, visibility, false))
    })
}

pub(crate) fn define_without_parameters(owner: RClass, name: Id, function: extern "C" fn(Value) -> Value) {
    define(owner, name, MethodFunction(function as _), 0, Visibility::Public)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_method(owner: RClass, name: Text, function: MethodFunction, arity: c_int) {
    define(owner, name.id(), function, arity, Visibility::Public)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_method_id(owner: RClass, name: CId, function: MethodFunction, arity: c_int) {
    define(owner, name.get(), function, arity, Visibility::Public)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_protected_method(owner: RClass, name: Text, function: MethodFunction, arity: c_int) {
    define(owner, name.id(), function, arity, Visibility::Protected)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_private_method(owner: RClass, name: Text, function: MethodFunction, arity: c_int) {
    define(owner, name.id(), function, arity, Visibility::Private)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_singleton_method(object: Value, name: Text, function: MethodFunction, arity: c_int) {
    rb_define_method(crate::object::rb_singleton_class(object), name, function, arity)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_module_function(module: RClass, name: Text, function: MethodFunction, arity: c_int) {
    rb_define_private_method(module, name, function, arity);
    rb_define_singleton_method(module.value(), name, function, arity);
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_global_function(name: Text, function: MethodFunction, arity: c_int) {
    rb_define_module_function(Kernel.get(), name, function, arity)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_f_notimplement(_argc: c_int, _argv: Items<Value>, _receiver: Value, _marker: Opaque) -> Value {
    rb_notimplement()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_notimplement() -> ! {
    let name = crate::call::rb_frame_this_func().get().symbol();
    fail(|_| Ok(err!(NotImplementedError, "{name}() function is unimplemented on this machine")))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_error_arity(given: c_int, min: c_int, max: c_int) -> ! {
    fail(|_| Ok(arity_error(given as usize, min as usize, max as usize)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_attr(owner: RClass, name: Text, has_reader: c_int, has_writer: c_int) {
    rb_attr(owner, name.id().into(), has_reader, has_writer, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_attr(owner: RClass, name: CId, has_reader: c_int, has_writer: c_int, obeys_scope: c_int) {
    let scope = from_c(|vm| Ok(defining_scope(vm, owner))).filter(|_| obeys_scope != 0);
    let visibility = scope.map_or(Visibility::Public, |scope| scope.visibility.get());
    let text = name.get().name();
    let variable = Symbol::new(&[b"@", text.bytes()].concat(), text.encoding()).id();
    let add = |name, body| from_c(|vm| owner.add_method(vm, Method::create(owner, name, body, visibility, false)));
    if has_reader != 0 {
        add(name.get(), Body::IvarReader(variable));
    }
    if has_writer != 0 {
        add(crate::symbol::rb_id_attrset(name).get(), Body::IvarWriter(variable));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_alias(owner: Value, alias: CId, original: CId) {
    let owner = from_c(|_| owner.cast::<RClass>().ok_or_else(|| err!(TypeError, "no class to make alias")));
    from_c(|vm| methods::alias(vm, owner, alias.get(), original.get()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_alias(owner: Value, alias: Text, original: Text) {
    rb_alias(owner, alias.id().into(), original.id().into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_undef_method(owner: RClass, name: Text) {
    from_c(|vm| owner.check_modifiable(vm));
    owner.undefine(name.id());
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_undef(owner: Value, name: CId) {
    let owner = from_c(|_| owner.cast::<RClass>().ok_or_else(|| err!(TypeError, "no class to undef method")));
    from_c(|vm| methods::undefine(vm, owner, name.get()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_remove_method(owner: RClass, name: Text) {
    rb_remove_method_id(owner, name.id().into())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_remove_method_id(owner: RClass, name: CId) {
    forward(&Module, id!("remove_method"), owner, &[name.value()]);
}

/// Stands for a built-in allocator in C.
extern "C" fn allocate_builtin(class: RClass) -> Value {
    from_c(|vm| match class.chain().map(RClass::allocator).find(|allocator| !matches!(allocator, Allocator::C(_))) {
        Some(Allocator::Native(allocate)) => allocate(vm, class),
        Some(Allocator::Row { len, .. }) => RStruct::new(class, len).map(Value::from),
        _ => Ok(balas_vm::object::new_object(class)),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_define_alloc_func(class: Value, allocate: AllocFunction) {
    from_c(|_| crate::module::to_class(class)).set_allocator(allocate.map_or(Allocator::Inherited, Allocator::C))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_undef_alloc_func(class: Value) {
    from_c(|_| crate::module::to_class(class)).set_allocator(Allocator::None)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_get_alloc_func(class: RClass) -> AllocFunction {
    match class.allocator() {
        Allocator::C(allocate) => Some(allocate),
        Allocator::None => None,
        _ => Some(allocate_builtin),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_respond_to(object: Value, name: CId) -> c_int {
    rb_obj_respond_to(object, name, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_respond_to(object: Value, name: CId, include_private: c_int) -> c_int {
    from_c(|vm| vm.responds_to(object, name.get(), include_private != 0)).into()
}

/// Any nonzero flag but `AS_RESPOND_TO` leaves out private methods.
#[unsafe(no_mangle)]
pub extern "C" fn rb_method_boundp(owner: RClass, name: CId, flags: c_int) -> c_int {
    /// Protected methods count as private ones, and a method that is not implemented gives 2.
    const AS_RESPOND_TO: c_int = 2;
    let Some(method) = owner.lookup(name.get()).map(Context::method) else { return 0 };
    let is_hidden = match method.visibility {
        Visibility::Public => false,
        Visibility::Protected => flags & AS_RESPOND_TO != 0,
        Visibility::Private => true,
    };
    match method.body {
        _ if is_hidden && flags & !AS_RESPOND_TO != 0 => 0,
        Body::C(body) if body.function() == rb_f_notimplement as *const () => flags & AS_RESPOND_TO,
        _ => 1,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_method_basic_definition_p(owner: RClass, name: CId) -> c_int {
    owner.has_builtin(name.get()).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_method(object: Value, name: Value) -> Value {
    forward(&Kernel, id!("method"), object, &[name])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_is_method(value: Value) -> Value {
    (value.is_a(classes::Method.get()) || value.is_a(classes::UnboundMethod.get())).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mod_method_arity(owner: RClass, name: CId) -> c_int {
    if owner.lookup(name.get()).is_none() {
        return 0;
    }
    let method = forward(&Module, id!("instance_method"), owner, &[name.value()]);
    send(method, id!("arity"), &[]).as_fixnum().unwrap_or(-1) as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_method_arity(object: Value, name: CId) -> c_int {
    rb_mod_method_arity(object.dispatch_class(), name)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_obj_singleton_methods(argc: c_int, argv: Items<Value>, object: Value) -> Value {
    forward(&Kernel, id!("singleton_methods"), object, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_instance_methods(argc: c_int, argv: Items<Value>, module: RClass) -> Value {
    forward(&Module, id!("instance_methods"), module, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_public_instance_methods(argc: c_int, argv: Items<Value>, module: RClass) -> Value {
    forward(&Module, id!("public_instance_methods"), module, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_protected_instance_methods(argc: c_int, argv: Items<Value>, module: RClass) -> Value {
    forward(&Module, id!("protected_instance_methods"), module, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_class_private_instance_methods(argc: c_int, argv: Items<Value>, module: RClass) -> Value {
    forward(&Module, id!("private_instance_methods"), module, argv.first(argc))
}

#[init]
fn announce_not_implemented(_: &mut Vm) -> Result<()> {
    balas_vm::c::NOT_IMPLEMENTED.set(rb_f_notimplement as *const ());
    Ok(())
}
