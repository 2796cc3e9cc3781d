//! The terms of an `Enumerator::ArithmeticSequence`.

use balas_vm::ivar;
use balas_vm::prelude::*;

use crate::float::step::float_step_count;
use crate::numeric::ops;

static CLASS: Root<Option<RClass>> = Root::new(None);

#[init]
fn init(_: &mut Vm) -> Result<()> {
    let class = classes::Enumerator.get().define_class("ArithmeticSequence", classes::Enumerator.get());
    CLASS.set(Some(class));
    crate::kernel::forbid_new(class)
}

#[derive(Clone, Copy)]
pub struct Sequence {
    pub first: Value,
    pub last: Value,
    pub step: Value,
    pub is_exclusive: bool,
}

impl Sequence {
    /// The terms, if `value` is an ArithmeticSequence.
    pub fn of(value: Value) -> Option<Self> {
        CLASS.get().filter(|class| value.is_a(*class))?;
        let [first, last, step, excludes] =
            [id!("%begin"), id!("%end"), id!("%step"), id!("%exclude_end")].map(|name| value.ivar(name));
        Some(Self { first, last, step, is_exclusive: excludes.is_truthy() })
    }

    /// An Integer, or infinity.
    pub fn size(self, vm: &mut Vm) -> Result<Value> {
        let (Self { first, last, step, is_exclusive }, zero) = (self, Value::fixnum(0));
        if let [Some(first), Some(last), Some(step @ (..=-1 | 1..))] = [first, last, step].map(Value::as_fixnum) {
            let distance = (last - first) * step.signum() - i64::from(is_exclusive);
            let steps = if step == 1 { distance } else { distance.div_euclid(step.abs()) };
            return Ok((i128::from(steps) + 1).max(0).into());
        }
        if [first, last, step].into_iter().any(Value::is::<f64>) {
            let step: f64 = step.to(vm)?;
            let last = last.non_nil().map_or(Ok(f64::INFINITY.copysign(step)), |last| last.to(vm))?;
            return float_step_count(first.to(vm)?, last, step, is_exclusive);
        }
        if last.is_nil() || vm.equal(step, zero)? {
            return Ok(f64::INFINITY.into());
        }
        let distance = ops::sub(vm, last, first)?;
        let steps = vm.call(distance, id!("div"), &[step])?;
        if ops::is_less(vm, steps, zero)? {
            return Ok(zero);
        }
        let covered = ops::mul(vm, steps, step)?;
        if is_exclusive && vm.equal(covered, distance)? { Ok(steps) } else { ops::add(vm, steps, Value::fixnum(1)) }
    }
}

/// The sequence that `receiver.name(*arguments)` stands for.
#[primitive]
fn arithmetic_sequence(
    receiver: Value,
    name: Id,
    arguments: RArray,
    first: Value,
    last: Value,
    step: Value,
    is_exclusive: bool,
) -> Value {
    let class = CLASS.get().unwrap_or_else(|| classes::Enumerator.get());
    let sequence = super::build(class, receiver, name, arguments, None, Value::NIL);
    let terms =
        [(id!("%begin"), first), (id!("%end"), last), (id!("%step"), step), (id!("%exclude_end"), is_exclusive.into())];
    ivar::add_all(sequence, &terms);
    sequence
}

#[primitive]
fn sequence_terms(sequence: Value) -> Option<RArray> {
    Sequence::of(sequence)
        .map(|terms| RArray::from_slice(&[terms.first, terms.last, terms.step, terms.is_exclusive.into()]))
}

#[primitive]
#[method(Enumerator::ArithmeticSequence, "size")]
fn sequence_size(vm: &mut Vm, sequence: Value) -> Result<Option<Value>> {
    Sequence::of(sequence).map(|terms| terms.size(vm)).transpose()
}
