//! The arguments of `Numeric#step`, whose loops are in Ruby.

use balas_vm::prelude::*;

use super::{ZERO, coerce, ops};
use crate::integer::Int;

/// Merges the positional arguments, undefined when omitted, with `to:` and `by:`. Returns the limit and the step.
#[primitive]
fn step_arguments(vm: &mut Vm, limit: Value, step: Value, options: RHash) -> Result<(Value, Value)> {
    let [to, by] = Keywords(Some(options)).only(vm, [id!("to"), id!("by")])?;
    if to.is_some() && !limit.is_undef() {
        raise!(ArgumentError, "to is given twice");
    }
    if by.is_some() && !step.is_undef() {
        raise!(ArgumentError, "step is given twice");
    }
    let step = by.or(step.defined()).unwrap_or(super::ONE);
    if !step.is_nil() && vm.equal(step, ZERO)? {
        raise!(ArgumentError, "step can't be 0");
    }
    Ok((to.or(limit.defined()).into(), step))
}

#[primitive]
fn step_descends(vm: &mut Vm, step: Value) -> Result<bool> {
    if let Some(step) = step.cast::<Int>() {
        return Ok(step.is_negative());
    }
    let ascends = vm.try_call(step, id!(">"), &[ZERO])?;
    Ok(!ascends.ok_or_else(|| coerce::coercion_failed(vm, step, ZERO))?.is_truthy())
}

/// How many values `first.step(limit, step)` yields.
#[primitive]
fn step_count(vm: &mut Vm, first: Value, limit: Value, step: Value) -> Result<Value> {
    let descends = step_descends(vm, step)?;
    if limit.is_nil() {
        return Ok(f64::INFINITY.into());
    }
    if [first, limit, step].iter().any(|number| number.is::<f64>()) {
        return crate::float::step::float_step_count(first.to(vm)?, limit.to(vm)?, step.to(vm)?, false);
    }
    if if descends { ops::is_less(vm, first, limit)? } else { ops::is_greater(vm, first, limit)? } {
        return Ok(ZERO);
    }
    let distance = ops::sub(vm, limit, first)?;
    let steps = vm.call(distance, id!("div"), &[step])?;
    ops::add(vm, steps, super::ONE)
}

/// The size of the enumerators of `upto` and `downto`.
#[primitive]
fn unit_step_count(vm: &mut Vm, first: Value, limit: Value, step: Value) -> Result<Value> {
    if !super::is_numeric(limit) {
        return Err(coerce::comparison_failed(vm, first, limit));
    }
    step_count(vm, first, limit, step)
}
