//! The primitives and methods that the JIT also knows by name, so their meaning is fixed here.

use crate::call::{LAST_MISS, Miss};
use crate::prelude::*;

#[init]
fn define_frameless_methods(_: &mut Vm) -> Result<()> {
    let methods: [(_, &[&str], _); 6] = [
        (classes::Class.get(), &["new"], Body::New),
        (classes::Array.get().singleton_class()?, &["new"], Body::New),
        (classes::String.get().singleton_class()?, &["new"], Body::New),
        (classes::BasicObject.get(), &["__send__"], Body::Send),
        (classes::Kernel.get(), &["send"], Body::Send),
        (classes::Proc.get(), &["call", "[]", "===", "yield"], Body::CallProc),
    ];
    for (owner, names, body) in methods {
        for name in names {
            owner.insert_method(Method::create(owner, crate::symbol::intern(name), body, Visibility::Public, true));
        }
    }
    Ok(())
}

#[method(BasicObject, private)]
fn method_missing(vm: &mut Vm, receiver: Value, values: &[Value]) -> Result<Value> {
    let Some(name) = values.first().and_then(|name| name.cast::<Symbol>()) else {
        raise!(ArgumentError, "no method name given");
    };
    // The error belongs to the call that missed, not to this method.
    Err(vm.without_own_frame(|vm| {
        vm.missing_method_error(receiver, name.id(), &values[1..], LAST_MISS.replace(Miss::Undefined))
    }))
}

#[primitive]
fn splat(vm: &mut Vm, value: Value) -> Result<RArray> {
    if value.is_nil() {
        return Ok(RArray::new());
    }
    Ok(value.try_convert(vm, "Array", id!("to_a"))?.unwrap_or_else(|| RArray::from_slice(&[value])))
}

#[primitive]
fn array_length(array: RArray) -> usize {
    array.len()
}

/// `array[index]`.
#[primitive]
fn array_at(array: RArray, index: i64) -> Value {
    array.at(index)
}

/// `array[index] = value` for an index that is not negative; returns `value`.
#[primitive]
fn array_store(vm: &mut Vm, array: RArray, index: i64, value: Value) -> Result<Value> {
    array.modify(vm)?.store(index as usize, value).map(|()| value)
}

#[primitive]
fn array_push(vm: &mut Vm, array: RArray, value: Value) -> Result<RArray> {
    array.modify(vm)?.push(value).map(|()| array)
}

#[primitive]
fn array_concat(vm: &mut Vm, array: RArray, other: RArray) -> Result<RArray> {
    array.modify(vm)?.concat(other).map(|()| array)
}

/// An empty Array that can take this many elements without growing.
#[primitive]
fn array_with_capacity(capacity: i64) -> Result<RArray> {
    RArray::with_capacity(capacity.max(0) as usize)
}

#[primitive]
fn range_new(vm: &mut Vm, first: Value, last: Value, exclusive: bool) -> Result<RRange> {
    RRange::new(vm, first, last, exclusive)
}

#[primitive]
fn range_first(range: RRange) -> Value {
    range.first()
}

#[primitive]
fn range_last(range: RRange) -> Value {
    range.last()
}

#[primitive]
fn range_is_exclusive(range: RRange) -> bool {
    range.is_exclusive()
}

/// The default of a parameter that must be told from any argument: `def f(x = Primitive.undefined)`.
#[primitive]
fn undefined() -> Value {
    Value::UNDEF
}

#[primitive]
fn is_undefined(value: Value) -> bool {
    value.is_undef()
}

#[primitive]
fn is_nil(value: Value) -> bool {
    value.is_nil()
}

#[primitive]
fn is_fixnum(value: Value) -> bool {
    value.is_fixnum()
}

#[primitive]
fn is_float(value: Value) -> bool {
    value.is::<f64>()
}

#[primitive]
fn is_array(value: Value) -> bool {
    value.is::<RArray>()
}

#[primitive]
fn is_hash(value: Value) -> bool {
    value.is::<RHash>()
}

#[primitive]
fn is_string(value: Value) -> bool {
    value.is::<RString>()
}

#[primitive]
fn is_a(value: Value, module: RClass) -> bool {
    value.is_a(module)
}

#[primitive]
fn identical(a: Value, b: Value) -> bool {
    a == b
}

/// Whether `value` answers `name` with the core library's own method.
#[primitive]
fn has_builtin(value: Value, name: Id) -> bool {
    value.dispatch_class().has_builtin(name)
}

/// Raises FrozenError, or returns `value`.
#[primitive]
fn check_frozen(vm: &mut Vm, value: Value) -> Result<Value> {
    value.check_frozen(vm).map(|()| value)
}
