//! Range: its ends, and what lies between them. The methods that walk it are in `builtins/range.rb`.

mod cover;

use balas_vm::object::hash::mix;
use balas_vm::prelude::*;

pub use self::cover::*;
use crate::enumerator::Sequence;
use crate::hash::recursive_hash;
use crate::integer::Int;

/// A Range, or the one that `value` stands for by answering `begin`, `end` and `exclude_end?`.
#[inline]
pub fn described_by(vm: &mut Vm, value: Value) -> Result<Option<RRange>> {
    match value.cast() {
        None if !value.is_immediate() && Sequence::of(value).is_none() => from_answers(vm, value),
        range => Ok(range),
    }
}

fn from_answers(vm: &mut Vm, value: Value) -> Result<Option<RRange>> {
    let Some(first) = vm.try_call(value, id!("begin"), &[])? else { return Ok(None) };
    let Some(last) = vm.try_call(value, id!("end"), &[])? else { return Ok(None) };
    let is_exclusive = vm.try_call(value, id!("exclude_end?"), &[])?;
    Ok(is_exclusive.map(|is_exclusive| RRange::unchecked(first, last, is_exclusive.is_truthy())))
}

#[init]
fn init(_: &mut Vm) -> Result<()> {
    classes::Range.get().set_allocator(Allocator::Native(|_, class| Ok(RRange::uninitialized(class).value())));
    Ok(())
}

fn check_fresh(vm: &mut Vm, range: RRange) -> Result<()> {
    range.check_frozen(vm)?;
    if range.is_initialized() {
        return Err(err!(NameError, "'initialize' called twice").about(range, id!("initialize")));
    }
    Ok(())
}

#[method(Range, private)]
fn initialize(vm: &mut Vm, range: RRange, first: Value, last: Value, is_exclusive: Option<bool>) -> Result<()> {
    check_fresh(vm, range)?;
    range.initialize(vm, first, last, is_exclusive.unwrap_or(false))
}

#[method(Range, private)]
fn initialize_copy(vm: &mut Vm, range: RRange, source: RRange) -> Result<RRange> {
    check_fresh(vm, range)?;
    range.fill(source.first(), source.last(), source.is_exclusive());
    range.set_flag(balas_vm::value::flags::FROZEN, false);
    Ok(range)
}

#[method(Range)]
fn begin(range: RRange) -> Value {
    range.first()
}

#[method(Range)]
fn end(range: RRange) -> Value {
    range.last()
}

#[method(Range, "exclude_end?")]
fn excludes_end(range: RRange) -> bool {
    range.is_exclusive()
}

fn is_same(
    vm: &mut Vm,
    kind: Id,
    range: RRange,
    other: Value,
    same: fn(&mut Vm, Value, Value) -> Result<bool>,
) -> Result<bool> {
    let Some(other) = other.cast::<RRange>() else { return Ok(false) };
    let ends = vm.guard_recursion(kind, range.value(), other.value(), |vm| {
        Ok(same(vm, range.first(), other.first())? && same(vm, range.last(), other.last())?)
    })?;
    Ok(ends != Some(false) && range.is_exclusive() == other.is_exclusive())
}

#[method(Range, "==")]
pub fn equal(vm: &mut Vm, range: RRange, other: Value) -> Result<bool> {
    is_same(vm, id!("=="), range, other, Vm::equal)
}

#[method(Range, "eql?")]
pub fn eql(vm: &mut Vm, range: RRange, other: Value) -> Result<bool> {
    is_same(vm, id!("eql?"), range, other, Vm::eql)
}

#[method(Range)]
pub fn hash(vm: &mut Vm, range: RRange) -> Result<Value> {
    recursive_hash(vm, range.value(), |vm| {
        Ok(mix(mix(range.is_exclusive().into(), vm.hash_of(range.first())?), vm.hash_of(range.last())?))
    })
}

fn joined(range: RRange, first: Option<RString>, last: Option<RString>) -> Result<RString> {
    let text = first.map_or_else(|| RString::ascii(""), RString::dup);
    text.builder().concat(RString::ascii(if range.is_exclusive() { "..." } else { ".." }))?;
    last.map_or(Ok(()), |last| text.builder().concat(last)).map(|()| text)
}

#[method(Range)]
pub fn to_s(vm: &mut Vm, range: RRange) -> Result<RString> {
    joined(range, Some(vm.to_s(range.first())?), Some(vm.to_s(range.last())?))
}

#[method(Range)]
pub fn inspect(vm: &mut Vm, range: RRange) -> Result<RString> {
    let text = crate::kernel::object::guard_inspect(vm, range.value(), |vm| {
        let mut shown =
            |end: Value, other: Value| (!end.is_nil() || other.is_nil()).then(|| vm.inspect(end)).transpose();
        joined(range, shown(range.first(), range.last())?, shown(range.last(), range.first())?)
    })?;
    Ok(text.unwrap_or_else(|| RString::ascii(if range.is_exclusive() { "(... ... ...)" } else { "(... .. ...)" })))
}

fn cannot_iterate(from: Value) -> Error {
    err!(TypeError, "can't iterate from {}", from.class())
}

/// A TypeError unless `value` has a successor.
#[primitive]
fn range_check_discrete(vm: &mut Vm, value: Value) -> Result<()> {
    if vm.responds_to(value, id!("succ"), false)? { Ok(()) } else { Err(cannot_iterate(value)) }
}

#[primitive]
#[method(Range, "size")]
pub fn range_size(vm: &mut Vm, range: RRange) -> Result<Value> {
    let (first, last) = (range.first(), range.last());
    match first.cast::<Int>() {
        Some(_) if last.is_nil() => Ok(f64::INFINITY.into()),
        Some(_) if last.is_a(classes::Numeric.get()) => {
            crate::enumerator::Sequence { first, last, step: Value::fixnum(1), is_exclusive: range.is_exclusive() }
                .size(vm)
        }
        _ => range_check_discrete(vm, first).map(Value::from),
    }
}

/// The size of `reverse_each`.
#[primitive]
fn range_reverse_size(vm: &mut Vm, range: RRange) -> Result<Value> {
    let (first, last) = (range.first(), range.last());
    match (first.is_nil(), last.is::<Int>()) {
        (true, true) => Ok(f64::INFINITY.into()),
        (true, false) => Err(cannot_iterate(last)),
        _ if last.is_nil() || (first.is::<Int>() && !last.is_a(classes::Numeric.get())) => Err(cannot_iterate(last)),
        (false, true) if !first.is::<Int>() => Err(cannot_iterate(last)),
        _ => range_size(vm, range),
    }
}

/// `to_a`, if that only counts through Integers.
#[primitive]
fn range_integers(range: RRange) -> Result<Option<RArray>> {
    let ends = range.first().cast::<Int>().zip(range.last().cast::<Int>());
    let Some((first, last)) = ends.filter(|_| range.dispatch_class().has_builtin(id!("each"))) else { return Ok(None) };
    let count = (last - first + Int::small((!range.is_exclusive()).into())).max(Int::ZERO).fixnum().unwrap_or(i64::MAX);
    let items = RArray::with_capacity(count as usize)?;
    (0..count).try_for_each(|offset| items.builder().push((first + offset.into()).value())).map(|()| Some(items))
}

/// `sum(initial)`, if `value` is a Range of Integers.
#[primitive]
fn range_sum(value: Value, initial: Value) -> Option<Value> {
    let range = value.cast::<RRange>()?;
    let (first, last, initial) = (range.first().cast::<Int>()?, range.last().cast::<Int>()?, initial.cast::<Int>()?);
    let last = if range.is_exclusive() { last - Int::ONE } else { last };
    let count = (last - first + Int::ONE).max(Int::ZERO);
    Some((initial + (count * (first + last)).div_floor(Int::small(2))).value())
}

/// An Integer that orders as the Float does, with neighbours adjacent.
fn float_rank(float: f64) -> i64 {
    float.abs().to_bits() as i64 * if float < 0.0 { -1 } else { 1 }
}

fn float_of_rank(rank: i64) -> f64 {
    f64::from_bits(rank.unsigned_abs()).copysign(rank as f64)
}

/// The Float that has as many others between it and each of these, rounded down.
#[primitive]
fn float_between(low: f64, high: f64) -> f64 {
    float_of_rank(((i128::from(float_rank(low)) + i128::from(float_rank(high))) >> 1) as i64)
}

/// The Float that is `steps` neighbours away; NaN beyond infinity.
#[primitive]
fn float_neighbour(float: f64, steps: i64) -> f64 {
    float_of_rank(float_rank(float).saturating_add(steps))
}
