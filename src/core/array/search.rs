//! Comparing arrays, and finding elements by equality.

use balas_vm::object::hash::{flat_array_hash, hash_code, hash_word, mix};
use balas_vm::prelude::*;

use crate::comparable::{known_order, spaceship};
use crate::hash::{element_hash, recursive_hash};

/// The first position at which the values are not identical. Whole blocks are compared without a branch.
#[inline]
fn first_difference(a: &[Value], b: &[Value]) -> Option<usize> {
    if a.as_ptr() == b.as_ptr() {
        return None;
    }
    let blocks = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let same = blocks.take_while(|(x, y)| x.iter().zip(*y).fold(0, |bits, (x, y)| bits | (x.bits() ^ y.bits())) == 0);
    let skipped = 8 * same.count();
    a[skipped..].iter().zip(&b[skipped..]).position(|(x, y)| x != y).map(|at| skipped + at)
}

/// Whether the elements are pairwise the same by `same`. A pair of arrays met again inside itself counts as the same.
#[inline]
fn all_same(
    vm: &mut Vm,
    kind: Id,
    a: RArray,
    b: RArray,
    same: fn(&mut Vm, Value, Value) -> Result<bool>,
) -> Result<bool> {
    if a.len() != b.len() {
        return Ok(false);
    }
    let Some(start) = first_difference(a.as_slice(vm), b.as_slice(vm)) else { return Ok(true) };
    let answer = vm.guard_recursion(kind, a.value(), b.value(), |vm| {
        for (x, y) in (start..).map_while(|index| a.get(index).zip(b.get(index))) {
            if !same(vm, x, y)? {
                return Ok(false);
            }
        }
        Ok(a.len() == b.len())
    })?;
    Ok(answer.unwrap_or(true))
}

#[method(Array, "==")]
pub fn equal(vm: &mut Vm, array: RArray, other: Value) -> Result<bool> {
    match other.cast() {
        Some(other) => all_same(vm, id!("=="), array, other, Vm::equal),
        None => Ok(vm.responds_to(other, id!("to_ary"), false)? && vm.equal(other, array.value())?),
    }
}

#[method(Array, "eql?")]
pub fn eql(vm: &mut Vm, array: RArray, other: Value) -> Result<bool> {
    other.cast().map_or(Ok(false), |other| all_same(vm, id!("eql?"), array, other, Vm::eql))
}

#[method(Array)]
pub fn hash(vm: &mut Vm, array: RArray) -> Result<Value> {
    flat_array_hash(array).map(hash_code).map(Ok).unwrap_or_else(|| {
        recursive_hash(vm, array.value(), |vm| {
            array.iter().try_fold(hash_word(array.len() as u64), |state, item| Ok(mix(state, element_hash(vm, item)?)))
        })
    })
}

#[method(Array, "<=>")]
pub fn compare(vm: &mut Vm, array: RArray, other: Value) -> Result<Value> {
    let Some(other) = other.try_array(vm)? else { return Ok(Value::NIL) };
    if array == other {
        return Ok(Value::fixnum(0));
    }
    let difference = vm.guard_recursion(id!("<=>"), array.value(), other.value(), |vm| {
        let mut orders = array.iter().zip(other.iter()).map(|(a, b)| spaceship(vm, a, b));
        orders.find(|order| *order != Ok(Value::fixnum(0))).transpose()
    })?;
    Ok(difference.flatten().unwrap_or_else(|| array.len().cmp(&other.len()).into()))
}

/// `a <=> b` for two plain Arrays, if no call is needed. The caller has checked that `Array#<=>` is this one.
#[inline]
pub(super) fn known_array_order(a: Value, b: Value) -> Option<std::cmp::Ordering> {
    let (a, b) = (a.cast::<RArray>().filter(|_| a.dispatch_class() == classes::Array.get())?, b.cast::<RArray>()?);
    let mut orders = a.iter().zip(b.iter()).map(|(x, y)| known_order(x, y));
    orders.find(|order| order.is_none_or(|order| order.is_ne())).unwrap_or(Some(a.len().cmp(&b.len())))
}

/// The first position whose element equals `wanted`.
#[primitive]
pub fn array_index(vm: &mut Vm, array: RArray, wanted: Value) -> Result<Option<usize>> {
    // A Fixnum or Symbol equals another one only when they are identical.
    let is_simple = |value: Value| value.is_fixnum() || value.is::<Symbol>();
    let by_identity = is_simple(wanted) && balas_vm::class::method::REDEFINED_OPERATORS.get() == 0;
    let is_candidate = |item: &Value| *item == wanted || !by_identity || !is_simple(*item);
    let mut next = 0;
    while let Some(skipped) = array.as_slice(vm).get(next..).and_then(|rest| rest.iter().position(is_candidate)) {
        next += skipped + 1;
        if vm.equal(array.at(next as i64 - 1), wanted)? {
            return Ok(Some(next - 1));
        }
    }
    Ok(None)
}

#[primitive]
pub fn array_rindex(vm: &mut Vm, array: RArray, wanted: Value) -> Result<Option<usize>> {
    let mut end = array.len();
    while let Some(index) = end.min(array.len()).checked_sub(1) {
        if vm.equal(array.at(index as i64), wanted)? {
            return Ok(Some(index));
        }
        end = index;
    }
    Ok(None)
}

#[primitive]
pub fn array_count(vm: &mut Vm, array: RArray, wanted: Value) -> Result<usize> {
    array.iter().try_fold(0, |count, item| Ok(count + usize::from(vm.equal(item, wanted)?)))
}

#[method(Array, "include?")]
pub fn includes(vm: &mut Vm, array: RArray, wanted: Value) -> Result<bool> {
    Ok(array_index(vm, array, wanted)?.is_some())
}

fn find_row(vm: &mut Vm, array: RArray, column: usize, wanted: Value) -> Result<Option<RArray>> {
    for item in array.iter() {
        if let Some(row) = item.try_array(vm)?
            && let Some(cell) = row.get(column)
            && vm.equal(cell, wanted)?
        {
            return Ok(Some(row));
        }
    }
    Ok(None)
}

#[method(Array)]
pub fn assoc(vm: &mut Vm, array: RArray, key: Value) -> Result<Option<RArray>> {
    find_row(vm, array, 0, key)
}

#[method(Array)]
pub fn rassoc(vm: &mut Vm, array: RArray, value: Value) -> Result<Option<RArray>> {
    find_row(vm, array, 1, value)
}
