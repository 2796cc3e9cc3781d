//! Reading elements and runs of elements by position.

use balas_vm::prelude::*;

use super::{count_of, position};
use crate::enumerator::Sequence;
use crate::range::described_by;

/// At most `count` elements from `start`; `None` if that lies past the end.
#[inline]
pub fn subsequence(array: RArray, start: usize, count: usize) -> Option<RArray> {
    array.len().checked_sub(start).map(|left| array.subsequence(start, count.min(left)))
}

/// `array[start, count]`.
#[primitive]
pub fn array_part(array: RArray, start: i64, count: i64) -> Option<RArray> {
    subsequence(array, position(start, array.len())?, usize::try_from(count).ok()?)
}

#[method(Array, "[]", "slice")]
#[inline]
pub fn slice(vm: &mut Vm, array: RArray, index: Value, count: Option<Value>) -> Result<Value> {
    if let Some(count) = count {
        return Ok(array_part(array, index.to(vm)?, count.to(vm)?).into());
    }
    if let Some(index) = index.as_fixnum() {
        return Ok(array.at(index));
    }
    if let Some(range) = described_by(vm, index)? {
        return Ok(range.span(vm, array.len())?.and_then(|(start, count)| subsequence(array, start, count)).into());
    }
    match Sequence::of(index) {
        Some(sequence) => stepped_slice(vm, array, index, sequence).map(Value::from),
        None => Ok(array.at(index.to(vm)?)),
    }
}

fn stepped_slice(vm: &mut Vm, array: RArray, shown: Value, sequence: Sequence) -> Result<Option<RArray>> {
    let Sequence { mut first, mut last, mut is_exclusive, step } = sequence;
    let step: i64 = step.to(vm)?;
    if step < 0 {
        if is_exclusive && !last.is_nil() {
            (last, is_exclusive) = (last.to::<i64>(vm)?.saturating_add(1).into(), false);
        }
        (first, last) = (last, first);
    }
    let (range, len) = (RRange::unchecked(first, last, is_exclusive), array.len());
    let span = if step.unsigned_abs() > 1 {
        match range.unclamped_span(vm, len)? {
            Some((start, count)) if start <= len && count <= len => Some((start, count)),
            _ => raise!(RangeError, "{} out of range", vm.inspect(shown)?),
        }
    } else {
        range.span(vm, len)?
    };
    let Some(part) = span.and_then(|(start, count)| subsequence(array, start, count)) else { return Ok(None) };
    let (items, stride) = (part.as_slice(vm).iter().copied(), step.unsigned_abs() as usize);
    match step {
        0 => raise!(ArgumentError, "slice step cannot be zero"),
        1.. => RArray::gather_all(items.step_by(stride)).map(Some),
        _ => RArray::gather_all(items.rev().step_by(stride)).map(Some),
    }
}

#[method(Array)]
pub fn at(array: RArray, index: i64) -> Value {
    array.at(index)
}

#[method(Array)]
pub fn first(array: RArray, count: Option<i64>) -> Result<Value> {
    let Some(count) = count else { return Ok(array.at(0)) };
    Ok(subsequence(array, 0, count_of(count, "negative array size")?).into())
}

#[method(Array)]
pub fn last(array: RArray, count: Option<i64>) -> Result<Value> {
    let Some(count) = count else { return Ok(array.at(-1)) };
    let count = count_of(count, "negative array size")?;
    Ok(subsequence(array, array.len().saturating_sub(count), count).into())
}

#[method(Array)]
pub fn take(array: RArray, count: i64) -> Result<RArray> {
    Ok(array.subsequence(0, count_of(count, "attempt to take negative size")?.min(array.len())))
}

#[method(Array)]
pub fn drop(array: RArray, count: i64) -> Result<RArray> {
    Ok(subsequence(array, count_of(count, "attempt to drop negative size")?, usize::MAX).unwrap_or_default())
}

/// The element at `index`; undefined if there is none.
#[primitive]
fn array_fetch(array: RArray, index: i64) -> Value {
    position(index, array.len()).and_then(|at| array.get(at)).unwrap_or(Value::UNDEF)
}

#[primitive]
fn array_raise_outside(array: RArray, index: i64) -> Result<()> {
    raise!(IndexError, "index {index} outside of array bounds: {}...{}", -(array.len() as i64), array.len())
}

/// The start and length that `range` picks, which may reach past the end; a RangeError if it starts before 0.
pub fn reaching_span(vm: &mut Vm, range: RRange, len: usize) -> Result<(usize, usize)> {
    match range.unclamped_span(vm, len)? {
        Some(span) => Ok(span),
        None => raise!(RangeError, "{} out of range", vm.inspect(range)?),
    }
}

/// What `values_at` picks from `items`. `single` reads a selector that is not a Range.
pub fn select_positions(
    vm: &mut Vm,
    items: RArray,
    selectors: &[Value],
    single: impl Fn(&mut Vm, Value) -> Result<Value>,
) -> Result<RArray> {
    let picked = RArray::with_capacity(selectors.len())?.builder();
    for selector in selectors {
        let Some(range) = described_by(vm, *selector)? else {
            picked.push(single(vm, *selector)?)?;
            continue;
        };
        let (start, count) = reaching_span(vm, range, items.len())?;
        let padded_len = picked.array().len().saturating_add(count);
        picked.concat(subsequence(items, start, count).unwrap_or_default())?;
        picked.resize(padded_len, Value::NIL)?;
    }
    Ok(picked.array())
}

#[method(Array)]
pub fn values_at(vm: &mut Vm, array: RArray, selectors: &[Value]) -> Result<RArray> {
    select_positions(vm, array, selectors, |vm, index| Ok(array.at(index.to(vm)?)))
}

/// Carries on a `dig` from `value`.
pub fn dig(vm: &mut Vm, mut value: Value, mut path: &[Value]) -> Result<Value> {
    while let [key, rest @ ..] = path
        && !value.is_nil()
    {
        let is_builtin = value.dispatch_class().has_builtin(id!("dig"));
        value = match (value.cast::<RArray>(), value.cast::<RHash>()) {
            (Some(array), _) if is_builtin => array.at(key.to(vm)?),
            (_, Some(hash)) if is_builtin => hash.fetch_or_default(vm, *key)?,
            _ => {
                vm.check_stack(0)?;
                let found = vm.try_call(value, id!("dig"), path)?;
                return found.ok_or_else(|| err!(TypeError, "{} does not have #dig method", value.class()));
            }
        };
        path = rest;
    }
    Ok(value)
}

#[method(Array, "dig")]
fn dig_from(vm: &mut Vm, array: RArray, index: i64, path: &[Value]) -> Result<Value> {
    dig(vm, array.at(index), path)
}
