//! Array.

use balas_vm::class::builtin::Array;
use balas_vm::object::array::{ArrayMut, MAX_LEN};
use balas_vm::value::flags::SHARED;

use crate::prelude::*;

fn with_capacity(capacity: c_long) -> Result<RArray> {
    match usize::try_from(capacity) {
        Ok(capacity) if capacity > MAX_LEN => raise!(ArgumentError, "array size too big"),
        Ok(capacity) => RArray::with_capacity(capacity),
        Err(_) => raise!(ArgumentError, "negative array size (or size too big)"),
    }
}

/// CRuby does not check the type here, and some extensions get away with passing another object.
#[inline(always)]
fn writable(vm: &mut Vm, array: RArray) -> Result<ArrayMut> {
    let value = array.value();
    value.cast::<RArray>().ok_or_else(|| balas_vm::error::wrong_type(value, "Array"))?.modify(vm)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_new() -> RArray {
    RArray::new()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_new_capa(capacity: c_long) -> RArray {
    from_c(|_| with_capacity(capacity))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_hidden_new(capacity: c_long) -> RArray {
    let array = rb_ary_new_capa(capacity);
    array.set_class(None);
    array
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_new_from_values(count: c_long, values: Items<Value>) -> RArray {
    if count <= 0 || values.is_null() {
        rb_ary_new_capa(count)
    } else {
        from_c(|_| RArray::try_from_slice(values.first(count)))
    }
}

#[unsafe(naked)]
#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_new_from_args(count: c_long, rest: Ellipsis) -> RArray {
    variadic!(1, new_from_args)
}

extern "C" fn new_from_args(count: c_long, rest: &mut VaList) -> RArray {
    if count < 0 { rb_ary_new_capa(count) } else { rest.with_values(count, RArray::from_slice) }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_assoc_new(first: Value, second: Value) -> RArray {
    RArray::from_slice(&[first, second])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_dup(array: RArray) -> RArray {
    array.dup()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_resurrect(array: RArray) -> RArray {
    array.dup()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_check_array_type(value: Value) -> Value {
    value_from_c(|vm| value.try_array(vm))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_to_ary(value: Value) -> RArray {
    from_c(|vm| Ok(value.try_array(vm)?.unwrap_or_else(|| RArray::from_slice(&[value]))))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_Array(value: Value) -> Value {
    value_from_c(|vm| balas_core::array::wrap(vm, value))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_entry(array: RArray, index: c_long) -> Value {
    array.at(index)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_subseq(array: RArray, start: c_long, length: c_long) -> Value {
    let (Ok(start), Ok(length)) = (usize::try_from(start), usize::try_from(length)) else { return Value::NIL };
    array.len().checked_sub(start).map(|rest| array.subsequence(start, length.min(rest))).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_modify(array: RArray) {
    from_c(|vm| writable(vm, array)?.reserve(0))
}

/// C writes through this pointer without asking, so it must not be another array's storage too.
#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_ptr_use_start(array: RArray) -> *mut Value {
    from_c(|_| array.builder().reserve(0));
    array.as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_ptr_use_end(array: RArray) {
    array.remember();
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_store(array: RArray, index: c_long, value: Value) {
    from_c(|vm| {
        let length = array.len() as c_long;
        let Ok(at) = usize::try_from(if index < 0 { index + length } else { index }) else {
            raise!(IndexError, "index {index} too small for array; minimum: {}", -length);
        };
        if at >= MAX_LEN {
            raise!(IndexError, "index {index} too big");
        }
        writable(vm, array)?.store(at, value)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_push(array: RArray, value: Value) -> RArray {
    from_c(|vm| writable(vm, array)?.push(value));
    array
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_cat(array: RArray, values: Items<Value>, count: c_long) -> RArray {
    from_c(|vm| writable(vm, array)?.extend(values.first(count)));
    array
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_concat(array: RArray, other: Value) -> RArray {
    from_c(|vm| {
        let other: RArray = other.to(vm)?;
        if other.is_empty() { Ok(()) } else { writable(vm, array)?.concat(other) }
    });
    array
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_unshift(array: RArray, value: Value) -> RArray {
    from_c(|vm| writable(vm, array)?.unshift(&[value]));
    array
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_pop(array: RArray) -> Value {
    value_from_c(|vm| Ok(writable(vm, array)?.pop()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_shift(array: RArray) -> Value {
    value_from_c(|vm| Ok(writable(vm, array)?.shift()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_clear(array: RArray) -> RArray {
    rb_ary_resize(array, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_resize(array: RArray, length: c_long) -> RArray {
    from_c(|vm| match length.max(0) as usize {
        length if length > MAX_LEN => raise!(IndexError, "index {length} too big"),
        length => writable(vm, array)?.resize(length, Value::NIL),
    });
    array
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_freeze(array: RArray) -> Value {
    array.freeze()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_each(array: RArray) -> Value {
    crate::enumerator::enumerator_unless_block(array.value()).unwrap_or_else(|| {
        from_c(|vm| array.iter().try_for_each(|item| crate::block::yielded_to(vm)?.call(vm, &[item]).map(drop)));
        array.value()
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_mem_clear(values: Out<Value>, count: c_long) {
    values.fill((0..count).map(|_| Value::NIL));
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_aref(argc: c_int, argv: Items<Value>, array: RArray) -> Value {
    forward(&Array, id!("[]"), array, argv.first(argc))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_to_s(array: RArray) -> Value {
    forward(&Array, id!("inspect"), array, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_join(array: RArray, separator: Value) -> Value {
    // `Array#join` would read `$,` for nil.
    forward(&Array, id!("join"), array, &[separator.non_nil().unwrap_or_else(|| RString::ascii("").into())])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_reverse(array: RArray) -> Value {
    forward(&Array, id!("reverse!"), array, &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_rotate(array: RArray, count: c_long) -> Value {
    let rotated = forward(&Array, id!("rotate!"), array, &[count.into()]);
    (array.len() > 1 && count % array.len() as c_long != 0).then_some(rotated).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_sort(array: RArray) -> Value {
    crate::block::forward_with_block(&Array, id!("sort"), array.value(), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_sort_bang(array: RArray) -> Value {
    crate::block::forward_with_block(&Array, id!("sort!"), array.value(), &[])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_delete(array: RArray, item: Value) -> Value {
    crate::block::forward_with_block(&Array, id!("delete"), array.value(), &[item])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_delete_at(array: RArray, index: c_long) -> Value {
    forward(&Array, id!("delete_at"), array, &[index.into()])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_plus(array: RArray, other: Value) -> Value {
    forward(&Array, id!("+"), array, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_assoc(array: RArray, key: Value) -> Value {
    forward(&Array, id!("assoc"), array, &[key])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_rassoc(array: RArray, value: Value) -> Value {
    forward(&Array, id!("rassoc"), array, &[value])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_includes(array: RArray, item: Value) -> Value {
    forward(&Array, id!("include?"), array, &[item])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_cmp(array: RArray, other: Value) -> Value {
    forward(&Array, id!("<=>"), array, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_replace(array: RArray, other: Value) -> Value {
    forward(&Array, id!("replace"), array, &[other])
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_enum_values_pack(argc: c_int, argv: Items<Value>) -> Value {
    match argv.first(argc) {
        [] => Value::NIL,
        [only] => *only,
        several => RArray::from_slice(several).value(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_get_values_at(
    object: Value,
    length: c_long,
    argc: c_int,
    argv: Items<Value>,
    fetch: extern "C" fn(Value, c_long) -> Value,
) -> RArray {
    let values = RArray::new();
    let append = |index| from_c(|vm| values.builder().push(fetch.run(vm, (object, index))?));
    for &selector in argv.first(argc) {
        let (mut start, mut count) = (0, 0);
        if selector.is_fixnum()
            || !crate::range::rb_range_beg_len(selector, &mut start, &mut count, length, 1).is_truthy()
        {
            append(crate::numeric::rb_num2long(selector));
            continue;
        }
        let end = (values.len() as c_long).saturating_add(count);
        (start..length.min(start.saturating_add(count))).for_each(append);
        rb_ary_resize(values, end);
    }
    values
}

/// Leaves the elements' storage to the collector.
#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_free(array: RArray) {
    from_c(|_| array.builder().replace(RArray::new()))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_ary_shared_with_p(array: RArray, other: RArray) -> Value {
    let is_same_storage = array.as_ptr() == other.as_ptr() && array.len() == other.len();
    (is_same_storage && array.has_flag(SHARED) && other.has_flag(SHARED)).into()
}
