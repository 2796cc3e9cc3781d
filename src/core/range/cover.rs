//! Whether a value or another Range lies within a Range.

use std::cmp::Ordering;

use balas_vm::convert::Integer;
use balas_vm::prelude::*;

use crate::comparable::try_compare;

/// What [`range_order`] gives for values that cannot be compared.
const UNORDERED: i64 = 2;

#[primitive]
#[inline]
fn range_order(vm: &mut Vm, a: Value, b: Value) -> Result<i64> {
    Ok(try_compare(vm, a, b)?.map_or(UNORDERED, |order| order as i64))
}

/// Whether `value` comes no later than `last`, or before it if `is_exclusive`.
#[inline]
fn reaches(vm: &mut Vm, value: Value, last: Value, is_exclusive: bool) -> Result<bool> {
    Ok(range_order(vm, value, last)? <= -i64::from(is_exclusive))
}

/// `===`.
#[primitive]
fn range_covers_value(vm: &mut Vm, range: RRange, value: Value) -> Result<bool> {
    Ok((range.first().is_nil() || reaches(vm, range.first(), value, false)?)
        && (range.last().is_nil() || reaches(vm, value, range.last(), range.is_exclusive())?))
}

/// `cover?`.
#[primitive]
fn range_covers(vm: &mut Vm, range: RRange, value: Value) -> Result<bool> {
    let Some(inner) = value.cast::<RRange>() else { return range_covers_value(vm, range, value) };
    let (first, last) = (inner.first(), inner.last());
    if (last.is_nil() && !range.last().is_nil())
        || (first.is_nil() && !range.first().is_nil())
        || is_void(vm, first, last, inner.is_exclusive())?
        || (!first.is_nil() && !range_covers_value(vm, range, first)?)
    {
        return Ok(false);
    }
    let ends = match (range.last().is_nil(), last.is_nil()) {
        (true, false) => Some(Ordering::Greater),
        _ => try_compare(vm, range.last(), last)?,
    };
    match ends {
        None => Ok(false),
        Some(order) if range.is_exclusive() && !inner.is_exclusive() => Ok(order.is_gt()),
        Some(order) if order.is_ge() || range.is_exclusive() == inner.is_exclusive() => Ok(order.is_ge()),
        Some(_) => match vm.call(inner, id!("max"), &[]) {
            Err(error) if error.is_a(classes::TypeError.get()) => Ok(false),
            Ok(Value::NIL) => Ok(false),
            max => Ok(range_order(vm, range.last(), max?)? >= 0),
        },
    }
}

/// Whether nothing lies between these ends.
fn is_void(vm: &mut Vm, first: Value, last: Value, is_exclusive: bool) -> Result<bool> {
    Ok(!first.is_nil() && !last.is_nil() && !reaches(vm, first, last, is_exclusive)?)
}

#[method(Range, "overlap?")]
pub fn overlaps(vm: &mut Vm, range: RRange, other: Value) -> Result<bool> {
    let other = other
        .cast::<RRange>()
        .ok_or_else(|| err!(TypeError, "wrong argument type {} (expected Range)", other.class()))?;
    for (starting, ending) in [(range, other), (other, range), (range, range), (other, other)] {
        if is_void(vm, starting.first(), ending.last(), ending.is_exclusive())? {
            return Ok(false);
        }
    }
    let comparable = match [range.first(), other.first(), range.last(), other.last()].map(Value::non_nil) {
        [Some(a), Some(b), ..] | [None, None, Some(a), Some(b)] => Some((a, b)),
        _ => None,
    };
    comparable.map_or(Ok(true), |(a, b)| Ok(!vm.call(a, id!("<=>"), &[b])?.is_nil()))
}

fn is_linear(vm: &mut Vm, value: Value) -> Result<bool> {
    Ok(value.is_fixnum()
        || value.is_a(classes::Numeric.get())
        || value.is_a(classes::Time.get())
        || (!value.is_nil() && vm.try_call(value, id!("to_int"), &[])?.is_some_and(Value::is::<Integer>)))
}

/// `include?`, or nil if only walking the Range can tell.
#[primitive]
fn range_includes(vm: &mut Vm, range: RRange, value: Value) -> Result<Option<bool>> {
    let (first, last) = (range.first(), range.last());
    let is_unbounded = first.is_nil() && last.is_nil();
    if is_linear(vm, first)? || is_linear(vm, last)? || (is_unbounded && is_linear(vm, value)?) {
        return range_covers_value(vm, range, value).map(Some);
    }
    if first.is_nil() || last.is_nil() {
        raise!(TypeError, "cannot determine inclusion in beginless/endless ranges");
    }
    let (Some(first), Some(last)) = (first.cast::<RString>(), last.cast::<RString>()) else { return Ok(None) };
    let Some(wanted) = value.try_string(vm)? else { return Ok(Some(false)) };
    if let ([low @ ..128], [high @ ..128]) = (first.bytes(), last.bytes())
        && wanted.is_ascii_only()
    {
        let is_within = |byte: &u8| low <= byte && (byte < high || (byte == high && !range.is_exclusive()));
        return Ok(Some(matches!(wanted.bytes(), [byte] if is_within(byte))));
    }
    let mut is_found = false;
    crate::string::succ::upto(vm, first, last, range.is_exclusive(), |_, text| {
        is_found = text.equals(wanted);
        Ok(!is_found)
    })?;
    Ok(Some(is_found))
}
