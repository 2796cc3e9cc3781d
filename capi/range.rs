//! Range and Enumerator::ArithmeticSequence.

use crate::prelude::*;

/// `rb_arithmetic_sequence_components_t`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sequence {
    first: Value,
    last: Value,
    step: Value,
    is_exclusive: c_int,
}

/// A Range, or anything that answers as one.
fn range_ends(vm: &mut Vm, value: Value) -> Result<Option<Sequence>> {
    Ok(balas_core::range::described_by(vm, value)?.map(|range| Sequence {
        first: range.first(),
        last: range.last(),
        step: Value::fixnum(1),
        is_exclusive: range.is_exclusive().into(),
    }))
}

fn sequence_of(vm: &mut Vm, value: Value) -> Result<Option<Sequence>> {
    let Some(terms) = balas_core::enumerator::Sequence::of(value) else { return range_ends(vm, value) };
    let is_exclusive = terms.is_exclusive.into();
    Ok(Some(Sequence { first: terms.first, last: terms.last, step: terms.step, is_exclusive }))
}

/// The start and length that `ends` pick from `total` items. In `mode` 1 they may lie past the end.
fn span(vm: &mut Vm, ends: Sequence, total: c_long, mode: c_int) -> Result<Option<(c_long, c_long)>> {
    let start = ends.first.non_nil().map_or(Ok(0), |first| first.to::<i64>(vm))?;
    let last = ends.last.non_nil().map_or(Ok(-1), |last| last.to::<i64>(vm))?;
    let from_back = |index: c_long| if index < 0 { index + total } else { index };
    let (start, end) =
        (from_back(start), from_back(last).saturating_add((ends.is_exclusive == 0 || ends.last.is_nil()).into()));
    let end = if mode == 1 { end } else { end.min(total) };
    Ok((start >= 0 && (mode == 1 || start <= total)).then(|| (start, end.saturating_sub(start).max(0))))
}

fn out_of_range<T>(vm: &mut Vm, range: Value) -> Result<T> {
    raise!(RangeError, "{} out of range", vm.inspect(range)?)
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_range_new(first: Value, last: Value, is_exclusive: c_int) -> Value {
    value_from_c(|vm| RRange::new(vm, first, last, is_exclusive != 0))
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_range_values(
    range: Value,
    first: Out<Value>,
    last: Out<Value>,
    is_exclusive: Out<c_int>,
) -> c_int {
    let Some(ends) = from_c(|vm| range_ends(vm, range)) else { return 0 };
    first.set(ends.first);
    last.set(ends.last);
    is_exclusive.set(ends.is_exclusive);
    Value::TRUE.bits() as c_int
}

/// False if it is no range. If it is out of range: nil in `mode` 0, and otherwise a RangeError.
#[unsafe(no_mangle)]
pub extern "C" fn rb_range_beg_len(
    range: Value,
    start: &mut c_long,
    length: &mut c_long,
    total: c_long,
    mode: c_int,
) -> Value {
    from_c(|vm| {
        let Some(ends) = range_ends(vm, range)? else { return Ok(Value::FALSE) };
        match span(vm, ends, total, mode)? {
            Some(span) => (*start, *length) = span,
            None if mode == 0 => return Ok(Value::NIL),
            None => return out_of_range(vm, range),
        }
        Ok(Value::TRUE)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_arithmetic_sequence_extract(value: Value, components: Out<Sequence>) -> c_int {
    from_c(|vm| sequence_of(vm, value)).map(|sequence| components.set(sequence)).is_some().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn rb_arithmetic_sequence_beg_len_step(
    value: Value,
    start: &mut c_long,
    length: &mut c_long,
    step: &mut c_long,
    total: c_long,
    mode: c_int,
) -> Value {
    from_c(|vm| {
        let Some(mut sequence) = sequence_of(vm, value)? else { return Ok(Value::FALSE) };
        *step = sequence.step.to(vm)?;
        if *step < 0 {
            if sequence.is_exclusive != 0 && !sequence.last.is_nil() {
                (sequence.last, sequence.is_exclusive) = (sequence.last.to::<i64>(vm)?.saturating_add(1).into(), 0);
            }
            (sequence.first, sequence.last) = (sequence.last, sequence.first);
        }
        let is_strict = mode == 0 && step.unsigned_abs() > 1;
        match span(vm, sequence, total, if is_strict { 1 } else { mode })? {
            Some(span) if !is_strict || span.0.max(span.1) <= total => (*start, *length) = span,
            _ if is_strict => return out_of_range(vm, value),
            _ => return Ok(Value::NIL),
        }
        Ok(Value::TRUE)
    })
}
