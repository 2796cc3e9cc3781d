//! Array: making, converting and combining arrays. The methods that yield are in `builtins/array.rb`.

mod access;
mod edit;
mod nesting;
mod random;
mod search;
mod sets;
pub mod sort;
pub mod text;

use balas_vm::object::array::MAX_LEN;
use balas_vm::prelude::*;

pub use self::{access::*, edit::*, nesting::*, random::*, search::*, sets::*, text::*};

#[init]
fn init(_: &mut Vm) -> Result<()> {
    classes::Array.get().set_allocator(Allocator::Native(|_, class| Ok(RArray::new().with_class(class).value())));
    Ok(())
}

#[method(Array, "[]", singleton)]
pub fn of(class: RClass, values: &[Value]) -> RArray {
    RArray::from_slice(values).with_class(class)
}

#[method(Array, singleton)]
pub fn try_convert(vm: &mut Vm, _class: Value, value: Value) -> Result<Option<RArray>> {
    value.try_array(vm)
}

#[primitive]
fn array_try_convert(vm: &mut Vm, value: Value) -> Result<Option<RArray>> {
    value.try_array(vm)
}

/// `Array(value)`.
pub fn wrap(vm: &mut Vm, value: Value) -> Result<RArray> {
    match value.try_array(vm)? {
        Some(array) => Ok(array),
        None => Ok(value.try_convert(vm, "Array", id!("to_a"))?.unwrap_or_else(|| RArray::from_slice(&[value]))),
    }
}

#[method(Kernel, "Array", module_function)]
fn kernel_array(vm: &mut Vm, _receiver: Value, value: Value) -> Result<RArray> {
    wrap(vm, value)
}

/// Empties the array, or copies `size` if that is an array. Returns how many elements are still to be stored.
fn prepare(vm: &mut Vm, array: RArray, size: Value, filler: Value) -> Result<usize> {
    array.check_frozen(vm)?;
    if size.is_undef() {
        return clear(vm, array).map(|_| 0);
    }
    if filler.is_undef()
        && !size.is_fixnum()
        && let Some(source) = size.try_array(vm)?
    {
        return array.modify(vm)?.replace(source).map(|()| 0);
    }
    let size = count_of(size.to(vm)?, "negative array size")?;
    if size > MAX_LEN {
        raise!(ArgumentError, "array size too big");
    }
    clear(vm, array)?.builder().reserve(size).map(|()| size)
}

/// `initialize` without a block.
#[primitive]
fn array_initialize(vm: &mut Vm, array: RArray, size: Value, filler: Value) -> Result<RArray> {
    let size = prepare(vm, array, size, filler)?;
    array.builder().resize(array.len() + size, filler.defined().unwrap_or_default()).map(|()| array)
}

/// Starts `initialize` with a block, and returns how often to yield.
#[primitive]
fn array_prepare(vm: &mut Vm, array: RArray, size: Value, filler: Value) -> Result<usize> {
    let count = prepare(vm, array, size, filler)?;
    if size.is_undef() {
        vm.warn_verbose("given block not used")?;
    } else if !filler.is_undef() {
        vm.warn("block supersedes default value argument")?;
    }
    Ok(count)
}

/// A count that must not be negative.
#[inline]
pub fn count_of(count: i64, complaint: &str) -> Result<usize> {
    usize::try_from(count).map_err(|_| err!(ArgumentError, "{complaint}"))
}

/// The position of an index that counts from the end when negative. It may lie past the end.
#[inline]
pub fn position(index: i64, len: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + len as i64 } else { index }).ok()
}

#[method(Array, "length", "size")]
pub fn length(array: RArray) -> usize {
    array.len()
}

#[method(Array, "empty?")]
pub fn is_empty(array: RArray) -> bool {
    array.is_empty()
}

#[method(Array)]
pub fn freeze(array: RArray) -> Value {
    array.freeze()
}

#[method(Array)]
pub fn to_a(array: RArray) -> RArray {
    if array.class() == classes::Array.get() { array } else { array.dup() }
}

#[method(Array, "to_ary", "deconstruct")]
fn to_ary(array: RArray) -> RArray {
    array
}

#[primitive]
fn array_copy(array: RArray) -> RArray {
    array.dup()
}

#[method(Array, "+")]
pub fn plus(vm: &mut Vm, array: RArray, other: RArray) -> Result<RArray> {
    let sum = RArray::with_capacity(array.len() + other.len())?;
    sum.builder().extend(array.as_slice(vm))?;
    sum.builder().extend(other.as_slice(vm)).map(|()| sum)
}

#[method(Array, "*")]
pub fn times(vm: &mut Vm, array: RArray, factor: Value) -> Result<Value> {
    if !factor.is_fixnum()
        && let Some(separator) = factor.try_string(vm)?
    {
        return join(vm, array, Some(separator)).map(Value::from);
    }
    let len = count_of(factor.to(vm)?, "negative argument")?;
    let len = len.checked_mul(array.len()).filter(|len| *len <= MAX_LEN);
    let len = len.ok_or_else(|| err!(ArgumentError, "argument too big"))?;
    let result = RArray::with_capacity(len)?;
    if let [only] = array.as_slice(vm) {
        result.builder().resize(len, *only)?;
    }
    while result.len() < len {
        result.builder().concat(array)?;
    }
    Ok(result.value())
}

#[method(Array)]
pub fn compact(array: RArray) -> Result<RArray> {
    RArray::gather(array.len(), array.iter().filter(|item| !item.is_nil()))
}

#[method(Array, copies)]
pub fn reverse(vm: &mut Vm, array: RArray) -> Result<RArray> {
    let copy = RArray::from_slice(array.as_slice(vm));
    reverse_in_place(vm, copy)
}

#[method(Array, copies)]
pub fn rotate(vm: &mut Vm, array: RArray, count: Option<i64>) -> Result<RArray> {
    let copy = RArray::from_slice(array.as_slice(vm));
    rotate_in_place(vm, copy, count)
}
