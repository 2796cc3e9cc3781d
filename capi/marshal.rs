//! Marshal.

use crate::prelude::*;

#[unsafe(no_mangle)]
pub extern "C" fn rb_marshal_load(source: Value) -> Value {
    forward_to_class(&classes::Marshal, id!("load"), &[source])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_marshal_dump(object: Value, io: Value) -> Value {
    // The depth limit comes along so that `io` cannot be taken for one.
    let values: &[Value] = if io.is_nil() { &[object] } else { &[object, io, Value::fixnum(-1)] };
    forward_to_class(&classes::Marshal, id!("dump"), values)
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
