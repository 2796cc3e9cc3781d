//! Changing an array in place.

use balas_vm::object::array::MAX_LEN;
use balas_vm::prelude::*;

use super::{first, last, position, reaching_span, subsequence};
use crate::range::described_by;

#[cold]
fn index_too_small(index: i64, minimum: usize) -> Error {
    err!(IndexError, "index {index} too small for array; minimum: -{minimum}")
}

/// `array[index] = value`.
#[inline]
pub fn store(vm: &mut Vm, array: RArray, index: i64, value: Value) -> Result<()> {
    let at = position(index, array.len()).ok_or_else(|| index_too_small(index, array.len()))?;
    array.modify(vm)?.store(at, value)
}

/// Replaces up to `count` elements at `start`, padding with nil if that is past the end.
pub fn splice(vm: &mut Vm, array: RArray, start: i64, count: i64, values: &[Value]) -> Result<()> {
    let count = usize::try_from(count).map_err(|_| err!(IndexError, "negative length ({count})"))?;
    let start = position(start, array.len()).ok_or_else(|| index_too_small(start, array.len()))?;
    let target = array.modify(vm)?;
    if start > array.len() {
        if start > MAX_LEN - values.len() {
            raise!(IndexError, "index {} too big", start + values.len());
        }
        target.resize(start, Value::NIL)?;
    }
    target.splice(start, count.min(array.len() - start), values)
}

#[method(Array, "[]=")]
pub fn assign(vm: &mut Vm, array: RArray, index: Value, count: Option<Value>, value: Value) -> Result<Value> {
    array.check_frozen(vm)?;
    let (start, count) = match count {
        Some(count) => (index.to(vm)?, count.to(vm)?),
        None if let Some(range) = described_by(vm, index)? => {
            reaching_span(vm, range, array.len()).map(|(at, count)| (at as i64, count as i64))?
        }
        None => {
            let index = index.to(vm)?;
            return store(vm, array, index, value).map(|()| value);
        }
    };
    match value.try_array(vm)? {
        Some(source) => splice(vm, array, start, count, &source.to_values()?)?,
        None => splice(vm, array, start, count, &[value])?,
    }
    Ok(value)
}

#[method(Array, "<<")]
pub fn append(vm: &mut Vm, array: RArray, value: Value) -> Result<RArray> {
    array.modify(vm)?.push(value).map(|()| array)
}

#[method(Array, "push", "append")]
pub fn push(vm: &mut Vm, array: RArray, values: &[Value]) -> Result<RArray> {
    match values {
        [only] => append(vm, array, *only),
        _ => array.modify(vm)?.extend(values).map(|()| array),
    }
}

#[method(Array, "unshift", "prepend")]
pub fn unshift(vm: &mut Vm, array: RArray, values: &[Value]) -> Result<RArray> {
    array.modify(vm)?.unshift(values).map(|()| array)
}

#[method(Array)]
pub fn pop(vm: &mut Vm, array: RArray, count: Option<i64>) -> Result<Value> {
    let target = array.modify(vm)?;
    let Some(wanted) = count else { return Ok(target.pop().into()) };
    last(array, count).inspect(|_| target.truncate(array.len().saturating_sub(wanted as usize)))
}

#[method(Array)]
pub fn shift(vm: &mut Vm, array: RArray, count: Option<i64>) -> Result<Value> {
    let target = array.modify(vm)?;
    let Some(wanted) = count else { return Ok(target.shift().into()) };
    first(array, count).inspect(|_| target.remove_prefix(wanted as usize))
}

#[method(Array)]
pub fn insert(vm: &mut Vm, array: RArray, index: Value, values: &[Value]) -> Result<RArray> {
    array.check_frozen(vm)?;
    let index: i64 = index.to(vm)?;
    if values.is_empty() {
        return Ok(array);
    }
    match position(index, array.len() + 1).ok_or_else(|| index_too_small(index, array.len() + 1))? {
        0 => unshift(vm, array, values),
        at => splice(vm, array, at as i64, 0, values).map(|()| array),
    }
}

#[method(Array)]
pub fn concat(vm: &mut Vm, array: RArray, others: &[Value]) -> Result<RArray> {
    array.check_frozen(vm)?;
    let added = match others {
        [only] => only.to(vm)?,
        _ => {
            let all = RArray::new();
            others.iter().try_for_each(|other| all.builder().concat(other.to(vm)?))?;
            all
        }
    };
    array.modify(vm)?.concat(added).map(|()| array)
}

#[method(Array, "initialize_copy", private)]
#[method(Array)]
pub fn replace(vm: &mut Vm, array: RArray, source: Value) -> Result<RArray> {
    array.check_frozen(vm)?;
    let source = source.to(vm)?;
    array_replace(vm, array, source)
}

#[primitive]
pub fn array_replace(vm: &mut Vm, array: RArray, source: RArray) -> Result<RArray> {
    let target = array.modify(vm)?;
    if array != source {
        target.truncate(0);
        target.replace(source)?;
    }
    Ok(array)
}

#[method(Array)]
pub fn clear(vm: &mut Vm, array: RArray) -> Result<RArray> {
    array.modify(vm)?.truncate(0);
    Ok(array)
}

/// Removes up to `count` elements from `start`.
#[primitive]
pub fn array_remove(vm: &mut Vm, array: RArray, start: i64, count: i64) -> Result<()> {
    let (start, len) = (start as usize, array.len());
    match len.saturating_sub(start).min(count as usize) {
        0 => {}
        count if start == 0 => array.modify(vm)?.remove_prefix(count),
        count if start + count == len => array.modify(vm)?.truncate(start),
        count => array.modify(vm)?.splice(start, count, &[])?,
    }
    Ok(())
}

#[method(Array)]
pub fn delete_at(vm: &mut Vm, array: RArray, index: i64) -> Result<Option<Value>> {
    let Some(at) = position(index, array.len()) else { return Ok(None) };
    let removed = array.get(at);
    array_remove(vm, array, at as i64, 1).map(|()| removed)
}

#[method(Array, "slice!")]
pub fn slice_out(vm: &mut Vm, array: RArray, index: Value, count: Option<Value>) -> Result<Value> {
    array.check_frozen(vm)?;
    let span = match count {
        Some(count) => {
            let (start, count) = (index.to(vm)?, count.to::<i64>(vm)?);
            position(start, array.len()).zip(usize::try_from(count).ok())
        }
        None if let Some(range) = described_by(vm, index)? => range.span(vm, array.len())?,
        None => {
            let index = index.to(vm)?;
            return delete_at(vm, array, index).map(Value::from);
        }
    };
    let Some((start, count)) = span else { return Ok(Value::NIL) };
    let removed = subsequence(array, start, count);
    array_remove(vm, array, start as i64, count as i64).map(|()| removed.into())
}

/// Keeps the elements that pass `keep`, and says whether any did not.
pub fn retain(vm: &mut Vm, array: RArray, mut keep: impl FnMut(&mut Vm, Value) -> Result<bool>) -> Result<bool> {
    let (mut kept, mut read) = (0, 0);
    while let Some(item) = array.get(read) {
        if keep(vm, item)? {
            if kept != read {
                array.modify(vm)?.store(kept, item)?;
            }
            kept += 1;
        }
        read += 1;
    }
    array_remove(vm, array, kept as i64, i64::MAX).map(|()| kept != read)
}

/// Removes every element equal to `unwanted`, and returns the last; undefined if there was none.
#[primitive]
pub fn array_delete(vm: &mut Vm, array: RArray, unwanted: Value) -> Result<Value> {
    let mut found = Value::UNDEF;
    retain(vm, array, |vm, item| {
        let is_equal = vm.equal(item, unwanted)?;
        found = if is_equal { item } else { found };
        Ok(!is_equal)
    })?;
    Ok(found)
}

#[method(Array, "compact!")]
pub fn compact_in_place(vm: &mut Vm, array: RArray) -> Result<Option<RArray>> {
    array.check_frozen(vm)?;
    Ok(retain(vm, array, |_, item| Ok(!item.is_nil()))?.then_some(array))
}

#[method(Array, "reverse!")]
pub fn reverse_in_place(vm: &mut Vm, array: RArray) -> Result<RArray> {
    array.modify(vm)?.as_mut_slice(vm)?.reverse();
    Ok(array)
}

#[method(Array, "rotate!")]
pub fn rotate_in_place(vm: &mut Vm, array: RArray, count: Option<i64>) -> Result<RArray> {
    let items = array.modify(vm)?.as_mut_slice(vm)?;
    items.rotate_left(count.unwrap_or(1).checked_rem_euclid(items.len() as i64).unwrap_or(0) as usize);
    Ok(array)
}

/// Lengthens the array for `fill`, and returns the positions to write.
fn fill_span(vm: &mut Vm, array: RArray, start: Value, count: Value) -> Result<(usize, usize)> {
    let [start, count] = [start, count].map(|argument| argument.defined().and_then(Value::non_nil));
    let (start, count) = match (start, count) {
        (Some(start), None) if let Some(range) = described_by(vm, start)? => {
            let (start, count) = reaching_span(vm, range, array.len())?;
            (start, Some(count))
        }
        _ => {
            let start = position(start.map_or(Ok(0), |start| start.to(vm))?, array.len()).unwrap_or(0);
            let count = count.map(|count| count.to::<i64>(vm)).transpose()?;
            (start, count.map_or(array.len().checked_sub(start), |count| usize::try_from(count).ok()))
        }
    };
    let target = array.modify(vm)?;
    let Some(count) = count else { return Ok((0, 0)) };
    let end = start + count;
    if end > MAX_LEN {
        raise!(ArgumentError, "argument too big");
    }
    target.resize(end.max(array.len()), Value::NIL).map(|()| (start, end))
}

/// `fill` without a block.
#[primitive]
fn array_fill(vm: &mut Vm, array: RArray, value: Value, start: Value, count: Value) -> Result<RArray> {
    if value.is_undef() {
        return Err(balas_vm::error::arity_error(0, 1, 3));
    }
    let (start, end) = fill_span(vm, array, start, count)?;
    array.builder().as_mut_slice(vm)?[start..end].fill(value);
    Ok(array)
}

/// Starts `fill` with a block, and returns its first position and the one after its last.
#[primitive]
fn array_fill_span(vm: &mut Vm, array: RArray, start: Value, count: Value, extra: Value) -> Result<(usize, usize)> {
    if extra.is_undef() { fill_span(vm, array, start, count) } else { Err(balas_vm::error::arity_error(3, 0, 2)) }
}
