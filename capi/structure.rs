//! Struct and Data.

use balas_vm::class::builtin::{Data as DataClass, Struct};

use crate::method::AllocFunction;
use crate::module::to_class;
use crate::prelude::*;

/// The C strings up to a null pointer, as Symbols.
fn member_names(names: &mut VaList) -> Values {
    std::iter::repeat_with(|| names.text()).take_while(|name| name.optional().is_some()).map(Text::id).collect()
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_define(name: Text, rest: Ellipsis) -> Value {
    variadic!(1, define_struct)
}

extern "C" fn define_struct(name: Text, members: &mut VaList) -> Value {
    let name = name.optional().map(|name| RString::utf8(name).value());
    let class =
        forward_to_class(&Struct, id!("new"), &from_c(|_| Values::joined(&[name.as_slice(), &member_names(members)])));
    crate::gc::rb_gc_register_mark_object(class);
    class
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_define_under(outer: RClass, name: Text, rest: Ellipsis) -> Value {
    variadic!(2, define_struct_under)
}

extern "C" fn define_struct_under(outer: RClass, name: Text, members: &mut VaList) -> Value {
    let members = member_names(members);
    if outer.own_constant(name.id()).is_some() {
        // This raises unless the constant is a Struct class already.
        return crate::module::rb_define_class_under(outer, name, Struct.get().value()).value();
    }
    let class = forward_to_class(&Struct, id!("new"), &members);
    crate::gc::rb_gc_register_mark_object(class);
    crate::constant::rb_const_set(outer.value(), name.id().into(), class);
    class
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_data_define(superclass: Value, rest: Ellipsis) -> Value {
    variadic!(1, define_data)
}

extern "C" fn define_data(superclass: Value, members: &mut VaList) -> Value {
    from_c(|vm| {
        let superclass = if superclass == Value::FALSE { DataClass.get() } else { to_class(superclass)? };
        match DataClass.get().dispatch_class().lookup(id!("define")) {
            Some(define) => vm.invoke(define, superclass.value(), &Args::new(&member_names(members))),
            None => vm.call(superclass, id!("define"), &member_names(members)),
        }
    })
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_new(class: Value, rest: Ellipsis) -> Value {
    variadic!(1, new_struct)
}

extern "C" fn new_struct(class: Value, values: &mut VaList) -> Value {
    from_c(|vm| {
        values.with_values(rb_struct_s_members(class).len(), |values| {
            to_class(class)?.new_instance(vm, &Args::new(values))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_alloc(class: Value, values: RArray) -> Value {
    from_c(|vm| to_class(class)?.new_instance(vm, &Args::new(&values.to_values()?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_alloc_noinit(class: Value) -> Value {
    crate::object::rb_obj_alloc(class)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_initialize(object: RStruct, values: RArray) -> Value {
    from_c(|vm| {
        object.check_frozen(vm)?;
        if values.len() > object.member_count() {
            raise!(ArgumentError, "struct size differs");
        }
        (0..object.member_count()).for_each(|index| object.set(index, values.get(index).unwrap_or_default()));
        if object.is_a(DataClass.get()) {
            object.freeze();
        }
        Ok(Value::NIL)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_s_members(class: Value) -> RArray {
    from_c(|_| balas_core::structure::members(to_class(class)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_members(object: Value) -> RArray {
    rb_struct_s_members(object.class().value())
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_size(object: RStruct) -> Value {
    object.member_count().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_aref(object: RStruct, key: Value) -> Value {
    let direct = key.as_fixnum().and_then(|index| object.get(usize::try_from(index).ok()?));
    direct.unwrap_or_else(|| forward(&Struct, id!("[]"), object, &[key]))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_aset(object: RStruct, key: Value, value: Value) -> Value {
    forward(&Struct, id!("[]="), object, &[key, value])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_getmember(object: RStruct, name: CId) -> Value {
    let index = rb_struct_members(object.value()).iter().position(|member| member == name.value());
    let missing = || err!(NameError, "'{}' is not a struct member", name.get().symbol()).about(object, name.get());
    from_c(|_| index.and_then(|index| object.get(index)).ok_or_else(missing))
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_define_without_accessor(
    name: Text,
    superclass: Value,
    allocate: AllocFunction,
    rest: Ellipsis,
) -> RClass {
    variadic!(3, define_bare)
}

extern "C" fn define_bare(name: Text, superclass: Value, allocate: AllocFunction, members: &mut VaList) -> RClass {
    define_bare_under(classes::Object.get(), name, superclass, allocate, members)
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_struct_define_without_accessor_under(
    outer: RClass,
    name: Text,
    superclass: Value,
    allocate: AllocFunction,
    rest: Ellipsis,
) -> RClass {
    variadic!(4, define_bare_under)
}

/// A class whose instances are rows of these members, which only C can reach.
extern "C" fn define_bare_under(
    outer: RClass,
    name: Text,
    superclass: Value,
    allocate: AllocFunction,
    members: &mut VaList,
) -> RClass {
    let class = if name.optional().is_some() {
        crate::module::rb_define_class_under(outer, name, superclass)
    } else {
        crate::module::rb_class_new(superclass)
    };
    from_c(|vm| balas_core::structure::set_layout(vm, class, &member_names(members), Value::NIL));
    if allocate.is_some() {
        crate::method::rb_define_alloc_func(class.value(), allocate);
    }
    class
}
